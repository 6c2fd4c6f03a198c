//! Who runs when, so that sessions which depend on each other meet as they were recorded.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::ops::Range;

use foldhash::HashMap;

/// Some requests of one session. Turns run in their order, or side by side if none passes those in `after`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Turn {
    pub session: usize,
    pub requests: Range<usize>,
    pub is_last: bool,
    /// Earlier turns, by their place in the list.
    pub after: Vec<usize>,
}

pub(crate) struct Runner<'a> {
    pub session: usize,
    pub requests: usize,
    /// Without them, the session runs whole, in its place among the runners.
    pub times: Option<&'a [i64]>,
    /// What it shares with others: the data of a session, and whether it writes to that.
    pub claims: Vec<(usize, bool)>,
}

/// When a runner's next request is due, and which runner that is.
type Due = (i64, usize);

#[derive(Default)]
struct Shared {
    all: BTreeSet<Due>,
    writers: BTreeSet<Due>,
    last_write: Option<usize>,
    reads_since: Vec<usize>,
}

/// `runners` come after those that they need, as far as that can be.
pub(crate) fn turns(runners: Vec<Runner>) -> Vec<Turn> {
    let floors = floors(&runners);
    let due = |rank: usize, request: usize| {
        let time = runners[rank].times.and_then(|times| times.get(request));
        (time.map_or(i64::MIN, |time| floors[rank].max(*time)), rank)
    };
    let mut shared: HashMap<usize, Shared> = HashMap::default();
    let mut queue = BinaryHeap::new();
    for (rank, runner) in runners.iter().enumerate() {
        queue.push(Reverse((due(rank, 0), 0, None)));
        for &(data, writes) in &runner.claims {
            shared.entry(data).or_default().enter(due(rank, 0), writes);
        }
    }
    let mut turns = Vec::with_capacity(runners.len());
    while let Some(Reverse((now @ (_, rank), start, own_last))) = queue.pop() {
        let runner = &runners[rank];
        let mut after = Vec::from_iter(own_last);
        let mut limit = (i64::MAX, usize::MAX);
        for &(data, writes) in &runner.claims {
            let shared = shared.entry(data).or_default();
            limit = shared
                .take_turn(now, writes, turns.len(), &mut after)
                .map_or(limit, |next| next.min(limit));
        }
        let end = (start + 1..runner.requests).find(|&request| due(rank, request) > limit);
        if let Some(end) = end {
            queue.push(Reverse((due(rank, end), end, Some(turns.len()))));
            for &(data, writes) in &runner.claims {
                shared
                    .entry(data)
                    .or_default()
                    .enter(due(rank, end), writes);
            }
        }
        after.retain(|&turn| turn < turns.len());
        after.sort_unstable();
        after.dedup();
        turns.push(Turn {
            session: runner.session,
            requests: start..end.unwrap_or(runner.requests),
            is_last: end.is_none(),
            after,
        });
    }
    turns
}

/// The earliest time of each runner. A script may say that a session needs one which began after its end.
fn floors(runners: &[Runner]) -> Vec<i64> {
    let mut spans: HashMap<usize, (i64, i64)> = HashMap::default();
    let of_runner = |runner: &Runner| {
        let times = runner.times.unwrap_or_default();
        let (Some(&start), Some(&end), false) =
            (times.first(), times.last(), runner.claims.is_empty())
        else {
            return i64::MIN;
        };
        let needed = runner.claims.iter().filter_map(|(data, _)| spans.get(data));
        let too_late = needed.filter(|(other_start, _)| *other_start > end);
        let floor = too_late
            .map(|(_, other_end)| *other_end)
            .max()
            .unwrap_or(i64::MIN);
        spans.insert(runner.session, (start.max(floor), end.max(floor)));
        floor
    };
    runners.iter().map(of_runner).collect()
}

impl Shared {
    fn enter(&mut self, due: Due, writes: bool) {
        self.all.insert(due);
        self.writers.extend(writes.then_some(due));
    }

    /// Notes the turns that this one must follow, and gives the next that it must not pass.
    fn take_turn(
        &mut self,
        due: Due,
        writes: bool,
        turn: usize,
        after: &mut Vec<usize>,
    ) -> Option<Due> {
        self.all.remove(&due);
        self.writers.remove(&due);
        after.extend(self.last_write);
        if writes {
            after.append(&mut self.reads_since);
            self.last_write = Some(turn);
            self.all.first().copied()
        } else {
            self.reads_since.push(turn);
            self.writers.first().copied()
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn requests_that_share_data_keep_their_recorded_order_in_any_schedule() {
        let mut random = ChaCha8Rng::seed_from_u64(14);
        for _ in 0..300 {
            let mut times = vec![Vec::new(); 6];
            (0..30).for_each(|time| times[random.random_range(0..6)].push(time));
            times.retain(|times| !times.is_empty());
            times.sort();
            let claims: Vec<Vec<_>> = (times.iter())
                .map(|_| {
                    (100..103)
                        .filter_map(|data| {
                            let writes = random.random_bool(0.5);
                            random.random_bool(0.3).then_some((data, writes))
                        })
                        .collect()
                })
                .collect();
            let runners =
                times
                    .iter()
                    .zip(&claims)
                    .enumerate()
                    .map(|(session, (times, claims))| Runner {
                        session,
                        requests: times.len(),
                        times: Some(times),
                        claims: claims.clone(),
                    });
            let turns = turns(runners.collect());

            // Any turn may run once those in its `after` have.
            let (mut done, mut sent) = (Vec::new(), Vec::new());
            while done.len() < turns.len() {
                let next = random.random_range(0..turns.len());
                if !done.contains(&next) && turns[next].after.iter().all(|turn| done.contains(turn))
                {
                    let Turn {
                        session, requests, ..
                    } = &turns[next];
                    sent.extend(
                        times[*session][requests.clone()]
                            .iter()
                            .map(|time| (*session, *time)),
                    );
                    done.push(next);
                }
            }
            assert_eq!(sent.len(), 30);
            let conflict = |one: usize, other: usize| {
                let clashes = |&(data, writes): &(usize, bool)| {
                    claims[other]
                        .iter()
                        .any(|it| it.0 == data && (writes || it.1))
                };
                one == other || claims[one].iter().any(clashes)
            };
            for (at, &(one, earlier)) in sent.iter().enumerate() {
                assert!(
                    sent[at..]
                        .iter()
                        .all(|&(other, later)| earlier <= later || !conflict(one, other))
                );
            }
            let unclaimed = |turn: &&Turn| claims[turn.session].is_empty();
            assert!(
                turns
                    .iter()
                    .filter(unclaimed)
                    .all(|turn| turn.is_last && turn.after.is_empty())
            );
        }
    }
}
