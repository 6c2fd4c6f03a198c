//! The most valuable session first, so that a run cut short has done the best it could.

use std::cmp::Reverse;

use concept_analysis::Context;
use rayon::prelude::*;
use set_cover::{Problem, heaviest_first};
use suite_records::is_base_attribute;

use crate::table::{places_by_name, sorted_names};
use crate::{Cost, Entry, Member, Reason};

/// A base request outweighs all richer attributes together, whose weights stay below this.
const BASE_WEIGHT: u64 = 1 << 31;
/// Counts of sessions are scaled down if they sum to more than this.
const LARGEST_SUM: u64 = 1 << 30;

/// What makes a session valuable: the weight of the attributes that it adds, for its cost.
pub struct Worth {
    pub weights: Vec<u64>,
    cost: Cost,
}

impl Worth {
    pub fn by_count(context: &Context, cost: Cost) -> Self {
        Self::by_traffic(context, &vec![1; context.attributes().len()], cost)
    }

    pub fn by_traffic(context: &Context, sessions: &[u64], cost: Cost) -> Self {
        let sum: u128 = sessions.iter().map(|&count| u128::from(count)).sum();
        let divisor = (sum / u128::from(LARGEST_SUM) + 1) as u64;
        let weight = |(name, count): (&str, &u64)| {
            let scale = if is_base_attribute(name) {
                BASE_WEIGHT
            } else {
                1
            };
            (count / divisor).max(1) * scale
        };
        let attributes = context.attributes().iter();
        Self {
            weights: attributes.zip(sessions).map(weight).collect(),
            cost,
        }
    }
}

/// The pins, then the sessions that add attributes, and then the rest.
pub fn most_valuable_first<'a>(
    context: &Context,
    members: Vec<Member<'a>>,
    mut worth: Worth,
) -> Vec<Member<'a>> {
    let is_pinned = |member: &Member| member.reason == Reason::Pinned;
    let (pinned, others): (Vec<_>, Vec<_>) = members.into_iter().partition(is_pinned);
    let mut ordered = arrange(context, pinned, &worth);
    for pin in &ordered {
        for &attribute in &context.rows()[pin.entry.row] {
            worth.weights[attribute as usize] = 0;
        }
    }
    ordered.extend(arrange(context, others, &worth));
    ordered
}

fn arrange<'a>(context: &Context, members: Vec<Member<'a>>, worth: &Worth) -> Vec<Member<'a>> {
    if members.is_empty() {
        return members;
    }
    let lineup = Lineup::new(context, members, worth.cost);
    let (first, by_variety) = rayon::join(
        || heaviest_first(&lineup.problem, worth.weights.clone(), u64::MAX),
        || lineup.by_variety(context),
    );
    let mut placed = vec![false; lineup.members.len()];
    let is_new = |index: &u32| !std::mem::replace(&mut placed[*index as usize], true);
    lineup.pick(first.into_iter().chain(by_variety).filter(is_new))
}

/// Level by level, with the parts of the application taking turns.
pub fn by_variety<'a>(context: &Context, members: Vec<Member<'a>>) -> Vec<Member<'a>> {
    let lineup = Lineup::new(context, members, Cost::Sessions);
    lineup.pick(lineup.by_variety(context).into_iter())
}

/// Members in their fixed order, which settles every tie, and their rows as sets.
struct Lineup<'a> {
    members: Vec<Member<'a>>,
    problem: Problem,
}

impl<'a> Lineup<'a> {
    fn new(context: &Context, members: Vec<Member<'a>>, cost: Cost) -> Self {
        let members = in_fixed_order(context, members, |member| member.entry);
        let (rows, costs): (Vec<u32>, Vec<u32>) = (members.iter())
            .map(|member| (member.entry.row, cost.of(member.entry)))
            .unzip();
        let sets = rows.iter().map(|&row| context.rows()[row].iter().copied());
        Self {
            problem: Problem::new(sets.collect(), costs, context.attributes().len()),
            members,
        }
    }

    /// A session's part of the application is its rarest attribute. Within a level, each part's
    /// largest session comes before any part's second largest.
    fn by_variety(&self, context: &Context) -> Vec<u32> {
        let rows = self.problem.sets();
        let mut rarity: Vec<(u32, u32)> = (places_by_name(context.attributes()).into_iter())
            .map(|place| (0, place))
            .collect();
        for &attribute in rows.iter().flatten() {
            rarity[attribute as usize].0 += 1;
        }
        let standing = |((index, row), member): ((u32, &[u32]), &Member)| {
            let rarest = row.iter().map(|&a| rarity[a as usize]).min();
            let part = rarest.map_or(0, |(_, place)| place);
            let level = member.level.unwrap_or(u32::MAX);
            (level, Reverse(row.len() as u32), index, part)
        };
        let members = (0..).zip(rows.iter()).zip(&self.members);
        let mut standings: Vec<_> = members.map(standing).collect();
        standings.par_sort_unstable();

        let mut turns_taken = vec![0_u32; rarity.len() + 1];
        let take_turn = |(level, size, index, part): (u32, _, u32, u32)| {
            turns_taken[part as usize] += 1;
            (level, turns_taken[part as usize], size, index)
        };
        let mut turns: Vec<_> = standings.into_iter().map(take_turn).collect();
        turns.par_sort_unstable();
        turns.into_iter().map(|(.., index)| index).collect()
    }

    fn pick(&self, indices: impl Iterator<Item = u32>) -> Vec<Member<'a>> {
        indices.map(|index| self.members[index as usize]).collect()
    }
}

/// By rank: a random order that the order of the input cannot change.
pub fn in_fixed_order<T: Send + Sync>(
    context: &Context,
    items: Vec<T>,
    entry: impl Fn(&T) -> &Entry + Sync,
) -> Vec<T> {
    let mut ranked: Vec<_> = items
        .into_iter()
        .map(|item| (entry(&item).rank, item))
        .collect();
    let names = |entry: &Entry| sorted_names(context, &context.rows()[entry.row]);
    ranked.par_sort_unstable_by(|(rank, one), (other_rank, other)| {
        rank.cmp(other_rank).then_with(|| {
            let (one, other) = (entry(one), entry(other));
            (&one.id, names(one)).cmp(&(&other.id, names(other)))
        })
    });
    ranked.into_iter().map(|(_, item)| item).collect()
}

/// For each attribute, how many members have it.
pub fn count_holders(context: &Context, members: &[Member]) -> Vec<u32> {
    let mut holders = vec![0; context.attributes().len()];
    for member in members {
        for &attribute in &context.rows()[member.entry.row] {
            holders[attribute as usize] += 1;
        }
    }
    holders
}
