//! The heuristics: which sessions a suite takes.

mod budget;
mod candidates;
mod levels;
mod rivals;

use anyhow::{Context, Result, ensure};
use concept_analysis::{LevelRule, levels_up_to};
use foldhash::{HashMap, HashSet};
use set_cover::{cheapest_cover, greedy_cover, hgs_cover};
use suite_cli::counted;
use suite_records::rank;

use self::candidates::Candidates;
pub use self::levels::{levels_among, told_levels};
use crate::suite::{Worth, in_fixed_order};
use crate::{Entry, Heuristic, Input, Member, Needs, Plan, Reason, Suite, Table};

pub struct Selection<'a> {
    pub suite: Suite<'a>,
    pub needs: Needs<'a>,
    /// For `cover`: no cover with these pins costs less.
    pub lower_bound: Option<u64>,
}

impl Selection<'_> {
    /// Writes the suite. `table` is the one that it was chosen from.
    pub fn write(&mut self, table: &Table, out: &mut impl std::io::Write) -> Result<()> {
        self.suite.write(
            &mut self.needs,
            |place, line| table.spool.read(place, line),
            out,
        )
    }
}

/// A plan at work on one input.
struct Chooser<'a, 'p> {
    plan: &'p Plan,
    input: &'a Input,
    table: &'a Table,
    /// The session that stands for each row.
    representatives: Vec<&'a Entry>,
    /// The pins, and all that was chosen so far.
    taken: Vec<Member<'a>>,
    needs: Needs<'a>,
    /// What they leave of the budget.
    room: u64,
}

impl Plan {
    pub fn select<'a>(&self, input: &'a Input) -> Result<Selection<'a>> {
        let mut chooser = Chooser::new(self, input)?;
        let levels = chooser.k_limited_levels()?;
        let lower_bound = chooser.choose(levels.as_deref())?;
        let (mut members, mut needs) = (chooser.taken, chooser.needs);
        // Only these suites can be merged with those of other shards.
        if self.budget.is_none()
            && matches!(
                self.heuristic,
                Heuristic::KLimited { .. } | Heuristic::OnePerNode
            )
        {
            input
                .table
                .linked
                .awaited()
                .into_iter()
                .try_for_each(|id| needs.await_others(id))?;
        }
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
            needs,
            lower_bound,
        })
    }
}

impl<'a, 'p> Chooser<'a, 'p> {
    fn new(plan: &'p Plan, input: &'a Input) -> Result<Self> {
        let table = &input.table;
        let mut needs = Needs::in_table(table);
        let mut chooser = Self {
            plan,
            input,
            table,
            representatives: rivals::least_needing(table, plan.cost, &mut needs)?,
            taken: Vec::new(),
            needs,
            room: u64::MAX,
        };
        let pins = Member::all(named_entries(table, &plan.pins)?, Reason::Pinned);
        chooser.take_those_that_fit(pins)?;
        let (pins_cost, budget) = (u64::MAX - chooser.room, plan.budget.unwrap_or(u64::MAX));
        ensure!(
            pins_cost <= budget,
            "the pins alone take {}{}, which is more than the budget of {budget}",
            counted(pins_cost, plan.cost.noun()),
            if chooser.taken.iter().any(|pin| pin.entry.needs > 0) {
                " with what they need"
            } else {
                ""
            }
        );
        chooser.room = budget - pins_cost;
        Ok(chooser)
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

    /// Takes the sessions that join the pins, and gives a lower bound if there is one.
    fn choose(&mut self, levels: Option<&[Option<u32>]>) -> Result<Option<u64>> {
        let pool = self.pool(levels);
        let cost = self.plan.cost;
        let candidates = |pool| Candidates::new(self, pool, |entry| cost.of(entry), |_| true);
        let mut lower_bound = None;
        let (chosen, reason) = match (self.plan.heuristic, self.plan.budget) {
            (Heuristic::Random, _) => (self.at_random(), Reason::Random),
            (Heuristic::Greedy, _) => {
                let candidates = candidates(pool);
                (
                    candidates.entries(&greedy_cover(&candidates.problem)),
                    Reason::Coverage,
                )
            }
            (Heuristic::Hgs, _) => {
                let candidates = candidates(pool);
                let counts = candidates.renumbered(&self.table.sessions_by_attribute());
                (
                    candidates.entries(&hgs_cover(&candidates.problem, &counts)),
                    Reason::Coverage,
                )
            }
            (Heuristic::Cover, None) => {
                let candidates = candidates(pool);
                let cover = cheapest_cover(&candidates.problem, self.plan.seed);
                lower_bound =
                    Some(cost.of_all(self.taken.iter().map(|pin| pin.entry)) + cover.lower_bound);
                (candidates.entries(&cover.sets), Reason::Coverage)
            }
            (_, Some(_)) => return self.spend_budget(pool).map(|()| None),
            (_, None) => (pool, Reason::UseCase),
        };
        self.take_those_that_fit(Member::all(chosen, reason))?;
        Ok(lower_bound)
    }

    /// The representatives to choose among. A pin takes the place of its row's.
    fn pool(&self, levels: Option<&[Option<u32>]>) -> Vec<&'a Entry> {
        let is_low = |row: u32| levels.is_none_or(|levels| levels[row as usize].is_some());
        let mut pool: Vec<&Entry> = self
            .representatives
            .iter()
            .copied()
            .filter(|entry| is_low(entry.row))
            .collect();
        self.drop_taken_rows(&mut pool);
        pool
    }

    fn drop_taken_rows(&self, pool: &mut Vec<&Entry>) {
        let taken: HashSet<u32> = self.taken.iter().map(|member| member.entry.row).collect();
        pool.retain(|entry| !taken.contains(&entry.row));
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
        drawn.into_iter().map(|(_, entry)| entry).collect()
    }

    /// Each pays for itself, and for what it needs and the suite still lacks.
    fn take_those_that_fit(&mut self, members: impl IntoIterator<Item = Member<'a>>) -> Result<()> {
        for member in members {
            let cost = self
                .needs
                .cost_of(member.entry, self.plan.cost, self.room)?;
            if let Some(left) = self.room.checked_sub(cost) {
                self.room = left;
                self.needs.choose(member.entry)?;
                self.taken.push(member);
            }
        }
        Ok(())
    }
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
