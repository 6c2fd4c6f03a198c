//! The heuristics: which sessions a suite takes.

mod budget;
mod candidates;
mod levels;

use anyhow::{Context, Result, ensure};
use concept_analysis::{LevelRule, levels_up_to};
use foldhash::{HashMap, HashSet};
use set_cover::{cheapest_cover, greedy_cover, hgs_cover};
use suite_cli::counted;
use suite_records::rank;

use self::candidates::Candidates;
pub use self::levels::{levels_among, told_levels};
use crate::suite::{Worth, in_fixed_order};
use crate::{Entry, Heuristic, Input, Member, Plan, Reason, Suite, Table};

pub struct Selection<'a> {
    pub suite: Suite<'a>,
    /// For `cover`: no cover with these pins costs less.
    pub lower_bound: Option<u64>,
}

/// A plan at work on one input.
struct Chooser<'a, 'p> {
    plan: &'p Plan,
    input: &'a Input,
    table: &'a Table,
    pinned: Vec<&'a Entry>,
    /// What the pins leave of the budget.
    room: u64,
}

impl Plan {
    pub fn select<'a>(&self, input: &'a Input) -> Result<Selection<'a>> {
        let chooser = Chooser::new(self, input)?;
        let levels = chooser.k_limited_levels()?;
        let (chosen, lower_bound) = chooser.choose(levels.as_deref());

        let pinned = Member::all(chooser.pinned, Reason::Pinned);
        let mut members: Vec<Member> = pinned.chain(chosen).collect();
        let context = &input.table.context;
        let levels = levels.unwrap_or_else(|| {
            let rows: Vec<u32> = members.iter().map(|member| member.entry.row).collect();
            told_levels(context, &rows)
        });
        for member in &mut members {
            member.level = levels[member.entry.row as usize];
        }
        let worth = match self.budget {
            Some(_) => Worth::by_traffic(context, &input.traffic(), self.cost),
            None => Worth::by_count(context, self.cost),
        };
        Ok(Selection {
            suite: Suite::with_worth(context, members, worth),
            lower_bound,
        })
    }
}

impl<'a, 'p> Chooser<'a, 'p> {
    fn new(plan: &'p Plan, input: &'a Input) -> Result<Self> {
        let table = &input.table;
        let pinned = named_entries(table, &plan.pins)?;
        let pins_cost = plan.cost.of_all(pinned.iter().copied());
        let budget = plan.budget.unwrap_or(u64::MAX);
        ensure!(
            pins_cost <= budget,
            "the pins alone take {}, which is more than the budget of {budget}",
            counted(pins_cost, plan.cost.noun())
        );
        Ok(Self {
            plan,
            input,
            table,
            pinned,
            room: budget - pins_cost,
        })
    }

    /// Each row's level as far as k, if the heuristic is k-limited.
    fn k_limited_levels(&self) -> Result<Option<Vec<Option<u32>>>> {
        let Heuristic::KLimited { k, rule } = self.plan.heuristic else {
            return Ok(None);
        };
        let context = &self.table.context;
        if rule == LevelRule::Highest {
            return Ok(Some(levels_up_to(context, k)));
        }
        let levels = self.input.concepts.levels(context, rule)?.into_iter();
        Ok(Some(
            levels.map(|level| (level <= k).then_some(level)).collect(),
        ))
    }

    /// The sessions that join the pins, and a lower bound if there is one.
    fn choose(&self, levels: Option<&[Option<u32>]>) -> (Vec<Member<'a>>, Option<u64>) {
        let pool = self.pool(levels);
        let covering = |entries| Member::all(entries, Reason::Coverage).collect();
        let chosen = match (self.plan.heuristic, self.plan.budget) {
            (Heuristic::Random, _) => Member::all(self.at_random(), Reason::Random).collect(),
            (Heuristic::Greedy, _) => {
                let candidates = Candidates::new(self, pool, |_| true);
                covering(
                    self.first_that_fit(candidates.entries(&greedy_cover(&candidates.problem))),
                )
            }
            (Heuristic::Hgs, _) => {
                let candidates = Candidates::new(self, pool, |_| true);
                let counts = candidates.renumbered(&self.table.sessions_by_attribute());
                let cover = hgs_cover(&candidates.problem, &counts);
                covering(self.first_that_fit(candidates.entries(&cover)))
            }
            (Heuristic::Cover, None) => {
                let candidates = Candidates::new(self, pool, |_| true);
                let cover = cheapest_cover(&candidates.problem, self.plan.seed);
                let pins_cost = self.plan.cost.of_all(self.pinned.iter().copied());
                let members = covering(candidates.entries(&cover.sets));
                return (members, Some(pins_cost + cover.lower_bound));
            }
            (_, Some(_)) => self.within_budget(pool),
            (_, None) => Member::all(pool, Reason::UseCase).collect(),
        };
        (chosen, None)
    }

    /// The representatives to choose among. A pin takes the place of its row's.
    fn pool(&self, levels: Option<&[Option<u32>]>) -> Vec<&'a Entry> {
        let pinned_rows: HashSet<u32> = self.pinned.iter().map(|entry| entry.row).collect();
        let is_low = |row: u32| levels.is_none_or(|levels| levels[row as usize].is_some());
        let entries = self.table.representatives.iter();
        entries
            .filter(|entry| is_low(entry.row) && !pinned_rows.contains(&entry.row))
            .collect()
    }

    /// Every session has the same chance, and so a row's is as large as its traffic.
    fn at_random(&self) -> Vec<&'a Entry> {
        let pins: HashSet<&str> = self.plan.pins.iter().map(String::as_str).collect();
        let sessions = self.table.singled_out.iter();
        let sessions = sessions.filter(|entry| !pins.contains(&*entry.id));
        let sessions = in_fixed_order(&self.table.context, sessions.collect(), |entry| entry);
        let mut drawn = Vec::with_capacity(sessions.len());
        for twins in sessions.chunk_by(|one, other| one.id == other.id) {
            for (occurrence, &entry) in (1..).zip(twins) {
                drawn.push((rank(entry.rank ^ occurrence, &entry.id), entry));
            }
        }
        drawn.sort_by_key(|(lot, _)| *lot);
        self.first_that_fit(drawn.into_iter().map(|(_, entry)| entry).collect())
    }

    fn first_that_fit(&self, mut entries: Vec<&'a Entry>) -> Vec<&'a Entry> {
        let mut room = self.room;
        entries.retain(|entry| spend(&mut room, self.plan.cost.of(entry)));
        entries
    }
}

/// Takes a cost out of what is left, if it fits.
fn spend(room: &mut u64, cost: u32) -> bool {
    let left = room.checked_sub(u64::from(cost));
    *room = left.unwrap_or(*room);
    left.is_some()
}

/// One entry for each distinct id, in the order asked.
pub(crate) fn named_entries<'a>(table: &'a Table, ids: &[String]) -> Result<Vec<&'a Entry>> {
    let mut asked = HashSet::default();
    let ids: Vec<&str> = (ids.iter().map(String::as_str))
        .filter(|id| asked.insert(*id))
        .collect();
    let entries = table.singled_out.iter();
    let entries = entries.filter(|entry| asked.contains(&*entry.id));
    let by_id: HashMap<&str, &Entry> = entries.map(|entry| (&*entry.id, entry)).collect();
    let find = |id: &str| {
        let entry = by_id.get(id).copied();
        entry.with_context(|| format!("the input has no {} with the id `{id}`", table.noun()))
    };
    ids.into_iter().map(find).collect()
}
