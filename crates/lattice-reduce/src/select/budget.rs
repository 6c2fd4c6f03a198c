//! The best suite of a size: base requests first, then richer attributes, then use cases.

use anyhow::Result;
use concept_analysis::levels_up_to;
use foldhash::HashMap;
use set_cover::{Problem, best_within, cheapest_cover, heaviest_first};
use suite_records::is_base_attribute;

use super::Chooser;
use super::candidates::Candidates;
use crate::suite::{Worth, by_variety};
use crate::{Cost, Entry, Heuristic, Member, Reason};

/// Use cases above this level fill a budget in no order of level.
const HIGHEST_FILL_LEVEL: u32 = 3;
/// How often the search goes on with what shared needs have saved.
const MAX_ROUNDS: usize = 8;

impl<'a> Chooser<'a, '_> {
    pub(super) fn spend_budget(&mut self, mut pool: Vec<&'a Entry>) -> Result<()> {
        let levels = levels_up_to(&self.table.context, 1);
        let mut useful = pool.clone();
        if self.plan.cost == Cost::Sessions && self.needs.is_idle() {
            // Any other session lies within one of these, which costs the same.
            useful.retain(|entry| levels[entry.row as usize].is_some());
        }
        // The search takes each session at its price alone, though several may need the same.
        for _ in 0..if self.needs.is_idle() { 1 } else { MAX_ROUNDS } {
            let covering = self.most_coverage(&useful)?;
            let is_done = covering.is_empty();
            self.take_those_that_fit(Member::all(covering, Reason::Coverage))?;
            self.drop_taken_rows(&mut useful);
            if is_done || self.room == 0 {
                break;
            }
        }
        if self.plan.heuristic == Heuristic::Cover || self.room == 0 {
            return Ok(());
        }
        self.drop_taken_rows(&mut pool);
        self.take_those_that_fit(self.use_cases(pool, levels))
    }

    fn most_coverage(&mut self, pool: &[&'a Entry]) -> Result<Vec<&'a Entry>> {
        let mut prices: HashMap<u32, u32> = HashMap::default();
        for entry in if self.needs.is_idle() { &[] } else { pool } {
            let price = self.needs.cost_of(entry, self.plan.cost, self.room)?;
            prices.insert(entry.row, price.clamp(1, u32::MAX.into()) as u32);
        }
        let price = |entry: &Entry| {
            prices
                .get(&entry.row)
                .copied()
                .unwrap_or_else(|| self.plan.cost.of(entry))
        };
        Ok(self.most_coverage_at(pool, price))
    }

    fn most_coverage_at(
        &self,
        pool: &[&'a Entry],
        price: impl Fn(&Entry) -> u32,
    ) -> Vec<&'a Entry> {
        let context = &self.table.context;
        let all = Candidates::new(self, pool.to_vec(), &price, |_| true);
        if let Some(cover) = self.cover_that_fits(&all.problem) {
            return all.entries(&cover);
        }
        let has_richer = !context.attributes().iter().all(is_base_attribute);
        let base =
            has_richer.then(|| Candidates::new(self, pool.to_vec(), &price, is_base_attribute));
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

    /// The other distinct rows, the lowest levels first.
    fn use_cases(&self, pool: Vec<&'a Entry>, mut levels: Vec<Option<u32>>) -> Vec<Member<'a>> {
        let lowest = pool.iter().filter(|e| levels[e.row as usize].is_some());
        if self.plan.cost.of_all(lowest.copied()) < self.room {
            levels = levels_up_to(&self.table.context, HIGHEST_FILL_LEVEL);
        }
        let members = Member::all(pool, Reason::UseCase).map(|member| Member {
            level: levels[member.entry.row as usize],
            ..member
        });
        by_variety(&self.table.context, members.collect())
    }
}
