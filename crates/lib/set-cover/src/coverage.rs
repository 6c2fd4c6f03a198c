//! A changing choice of sets, with what each further change would gain or lose.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use concept_analysis::Sets;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use crate::Problem;
use crate::problem::Ratio;

/// What one entry in the queue of drops costs, in units of work.
const QUEUE_WORK: u64 = 8;

/// A chosen set as it once stood: what dropping it lost, and when it had been added.
type DropOffer = Reverse<(Ratio, u64, u32)>;

pub(crate) struct Coverage<'a> {
    problem: &'a Problem,
    coverers: &'a Sets,
    weights: Vec<u64>,
    /// For each element, how many chosen sets have it and the XOR of their numbers,
    /// which names the set when there is only one.
    holders: Vec<(u32, u32)>,
    sets: Vec<SetState>,
    /// Every chosen set, with no more loss than it has now. Stale entries are weeded out when met.
    drops: BinaryHeap<DropOffer>,
    pub chosen: Bag,
    pub uncovered: Bag,
    pub cost: u64,
    pub uncovered_weight: u64,
    /// Entries visited so far: the clock of a search.
    pub work: u64,
}

#[derive(Clone, Copy)]
struct SetState {
    /// The weight that adding the set gains, or that dropping it loses.
    stake: u64,
    changed_at: u64,
    cost: u32,
    /// Whether anything has changed around the set since it was dropped.
    may_return: bool,
}

impl SetState {
    fn ratio(&self) -> Ratio {
        Ratio {
            weight: self.stake,
            cost: self.cost,
        }
    }
}

impl<'a> Coverage<'a> {
    pub fn new(problem: &'a Problem, weights: Vec<u64>, chosen: &[u32]) -> Self {
        let state = |set: u32| SetState {
            stake: problem.sets[set].iter().map(|&e| weights[e as usize]).sum(),
            changed_at: 0,
            cost: problem.cost(set),
            may_return: true,
        };
        let mut coverage = Self {
            problem,
            coverers: problem.coverers(),
            holders: vec![(0, 0); problem.elements],
            sets: problem.set_numbers().map(state).collect(),
            drops: BinaryHeap::new(),
            chosen: Bag::new(problem.sets.len()),
            uncovered: Bag::new(problem.elements),
            cost: 0,
            uncovered_weight: weights.iter().sum(),
            weights,
            work: 0,
        };
        (0..problem.elements as u32).for_each(|element| coverage.uncovered.insert(element));
        chosen.iter().for_each(|&set| coverage.add(set));
        coverage
    }

    pub fn add(&mut self, set: u32) {
        let stake = self.sets[set as usize].stake;
        for &element in &self.problem.sets[set] {
            let (count, holder) = self.holders[element as usize];
            self.holders[element as usize] = (count + 1, holder ^ set);
            let weight = self.weights[element as usize];
            if count == 0 {
                self.uncovered.remove(element);
                self.restake(element, |stake| stake - weight);
            } else if count == 1 {
                self.sets[holder as usize].stake -= weight;
                self.offer(holder);
            }
        }
        self.chosen.insert(set);
        self.cost += u64::from(self.problem.cost(set));
        self.uncovered_weight -= stake;
        self.note_change(set, stake);
        self.offer(set);
    }

    pub fn drop(&mut self, set: u32) {
        let stake = self.sets[set as usize].stake;
        for &element in &self.problem.sets[set] {
            let (count, holders) = &mut self.holders[element as usize];
            (*count, *holders) = (*count - 1, *holders ^ set);
            let weight = self.weights[element as usize];
            if *count == 0 {
                self.uncovered.insert(element);
                self.restake(element, |stake| stake + weight);
            } else if *count == 1 {
                self.sets[*holders as usize].stake += weight;
            }
        }
        self.chosen.remove(set);
        self.cost -= u64::from(self.problem.cost(set));
        self.uncovered_weight += stake;
        self.note_change(set, stake);
    }

    /// Makes each uncovered element weigh more, which pushes a search out of its rut.
    pub fn raise_uncovered(&mut self) {
        for index in 0..self.uncovered.members.len() {
            let element = self.uncovered.members[index];
            self.weights[element as usize] += 1;
            self.uncovered_weight += 1;
            let coverers = &self.coverers[element];
            for &set in coverers {
                self.sets[set as usize].stake += 1;
            }
            self.work += coverers.len() as u64;
        }
    }

    /// The coverer of an uncovered element that gains the most for a cost up to `most`.
    /// Sets that were just dropped come last, and ties go to the one left alone longest.
    pub fn best_to_add(&mut self, element: u32, most: u64) -> Option<u32> {
        let coverers = &self.coverers[element];
        self.work += 1 + coverers.len() as u64;
        let states = coverers.iter().map(|&set| (set, &self.sets[set as usize]));
        let best = states
            .filter(|(_, state)| u64::from(state.cost) <= most)
            .max_by_key(|(_, state)| (state.may_return, state.ratio(), Reverse(state.changed_at)));
        best.map(|(set, _)| set)
    }

    /// The chosen set, other than `spared`, that loses the least for its cost.
    /// It must be dropped next.
    pub fn best_to_drop(&mut self, spared: Option<u32>) -> Option<u32> {
        if self.drops.len() > 4 * self.chosen.members.len() + 32 {
            let chosen = self.chosen.members.iter();
            self.drops = chosen.map(|&set| self.drop_offer(set)).collect();
        }
        let mut passed_over = None;
        let mut best = None;
        while best.is_none()
            && let Some(Reverse((loss, added_at, set))) = self.drops.pop()
        {
            let state = &self.sets[set as usize];
            if added_at != state.changed_at {
                continue;
            } else if Some(set) == spared {
                passed_over = spared;
            } else if loss.weight == state.stake {
                best = Some(set);
            } else {
                self.offer(set);
            }
        }
        passed_over.into_iter().for_each(|set| self.offer(set));
        best
    }

    fn drop_offer(&self, set: u32) -> DropOffer {
        let state = &self.sets[set as usize];
        Reverse((state.ratio(), state.changed_at, set))
    }

    fn offer(&mut self, set: u32) {
        self.drops.push(self.drop_offer(set));
        self.work += QUEUE_WORK;
    }

    fn restake(&mut self, element: u32, change: impl Fn(u64) -> u64) {
        let coverers = &self.coverers[element];
        for &set in coverers {
            let state = &mut self.sets[set as usize];
            state.stake = change(state.stake);
            state.may_return = true;
        }
        self.work += coverers.len() as u64;
    }

    /// What adding a set gained is what dropping it loses, and the other way round.
    fn note_change(&mut self, set: u32, stake: u64) {
        self.work += 1 + self.problem.sets[set].len() as u64;
        let state = &mut self.sets[set as usize];
        state.stake = stake;
        state.changed_at = self.work;
        state.may_return = false;
    }
}

/// Numbers below a bound, in no order, any of which is added, removed or drawn at once.
pub(crate) struct Bag {
    pub members: Vec<u32>,
    places: Vec<u32>,
}

impl Bag {
    fn new(bound: usize) -> Self {
        Self {
            members: Vec::new(),
            places: vec![0; bound],
        }
    }

    pub fn draw(&self, random: &mut ChaCha8Rng) -> Option<u32> {
        let count = self.members.len();
        (count > 0).then(|| self.members[random.random_range(0..count)])
    }

    fn insert(&mut self, member: u32) {
        self.places[member as usize] = self.members.len() as u32;
        self.members.push(member);
    }

    fn remove(&mut self, member: u32) {
        let place = self.places[member as usize];
        self.members.swap_remove(place as usize);
        if let Some(&moved) = self.members.get(place as usize) {
            self.places[moved as usize] = place;
        }
    }
}
