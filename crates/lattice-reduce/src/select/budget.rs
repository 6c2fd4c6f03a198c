//! The best suite of a size: base requests first, then richer attributes, then use cases.

use concept_analysis::levels_up_to;
use foldhash::HashSet;
use set_cover::{Problem, best_within, cheapest_cover, heaviest_first};
use suite_records::is_base_attribute;

use super::candidates::Candidates;
use super::{Chooser, spend};
use crate::suite::{Worth, by_variety};
use crate::{Cost, Entry, Heuristic, Member, Reason};

/// Use cases above this level fill a budget in no order of level.
const HIGHEST_FILL_LEVEL: u32 = 3;

impl<'a> Chooser<'a, '_> {
    pub(super) fn within_budget(&self, pool: Vec<&'a Entry>) -> Vec<Member<'a>> {
        let levels = levels_up_to(&self.table.context, 1);
        let mut useful = pool.clone();
        if self.plan.cost == Cost::Sessions {
            // Any other session lies within one of these, which costs the same.
            useful.retain(|entry| levels[entry.row as usize].is_some());
        }
        let covering = self.most_coverage(useful);
        let mut members: Vec<_> = Member::all(covering, Reason::Coverage).collect();
        if self.plan.heuristic != Heuristic::Cover {
            members.extend(self.use_cases(pool, &members, levels));
        }
        members
    }

    fn most_coverage(&self, pool: Vec<&'a Entry>) -> Vec<&'a Entry> {
        let context = &self.table.context;
        let all = Candidates::new(self, pool.clone(), |_| true);
        if let Some(cover) = self.cover_that_fits(&all.problem) {
            return all.entries(&cover);
        }
        let has_richer = !context.attributes().iter().all(is_base_attribute);
        let base = has_richer.then(|| Candidates::new(self, pool, is_base_attribute));
        let start = base.and_then(|base| self.cover_that_fits(&base.problem));
        let worth = Worth::by_traffic(context, &self.input.traffic(), self.plan.cost);
        all.entries(&best_within(
            &all.problem,
            &all.renumbered(&worth.weights),
            self.room,
            &start.unwrap_or_default(),
            self.plan.seed,
        ))
    }

    fn cover_that_fits(&self, problem: &Problem) -> Option<Vec<u32>> {
        // A search is not worth its time where the greedy cover is twice too large.
        let generous = self.room.saturating_mul(2);
        let greedy = heaviest_first(problem, vec![1; problem.elements()], generous);
        if !problem.is_covered_by(&greedy) {
            return None;
        }
        let cover = cheapest_cover(problem, self.plan.seed).sets;
        (problem.total_cost(&cover) <= self.room).then_some(cover)
    }

    /// As many more distinct rows as fit, the lowest levels first.
    fn use_cases(
        &self,
        mut pool: Vec<&'a Entry>,
        taken: &[Member],
        mut levels: Vec<Option<u32>>,
    ) -> Vec<Member<'a>> {
        let cost = self.plan.cost;
        let mut room = self.room - cost.of_all(taken.iter().map(|member| member.entry));
        if room == 0 {
            return Vec::new();
        }
        let taken: HashSet<u32> = taken.iter().map(|member| member.entry.row).collect();
        pool.retain(|entry| !taken.contains(&entry.row));
        let lowest = pool.iter().filter(|e| levels[e.row as usize].is_some());
        if cost.of_all(lowest.copied()) < room {
            levels = levels_up_to(&self.table.context, HIGHEST_FILL_LEVEL);
        }
        let members = Member::all(pool, Reason::UseCase).map(|member| Member {
            level: levels[member.entry.row as usize],
            ..member
        });
        let mut members = by_variety(&self.table.context, members.collect());
        members.retain(|member| spend(&mut room, cost.of(member.entry)));
        members
    }
}
