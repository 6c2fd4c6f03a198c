//! What the whole recording shows of each action. It is learnt in the first reading.

use foldhash::HashMap;

use crate::{Key, Outcome, Step};

/// No application has more. Past this, nothing is learnt of further ones.
const MAX_ACTIONS: usize = 100_000;
/// With more pages than this for each redirect, the pages are the successes.
const MAX_REFUSALS_A_SUCCESS: u32 = 3;

#[derive(Clone, Copy, Default)]
struct Habit {
    redirects: u32,
    pages: u32,
    repeats: bool,
    comes_first: bool,
}

#[derive(Default)]
pub(super) struct Habits {
    known: HashMap<Key, Habit>,
    is_settled: bool,
}

impl Habits {
    pub fn settle(&mut self) {
        self.is_settled = true;
    }

    fn of(&self, action: Key) -> Habit {
        self.known.get(&action).copied().unwrap_or_default()
    }

    fn learn(&mut self, action: Key, learn: impl FnOnce(&mut Habit)) {
        if !self.is_settled && self.known.len() < MAX_ACTIONS {
            learn(self.known.entry(action).or_default());
        }
    }

    /// A form that often redirects was refused where it gave a page.
    pub fn is_accepted(&mut self, step: &Step) -> bool {
        match step.outcome {
            Outcome::Page if step.change.is_some() => {
                self.learn(step.action, |habit| {
                    habit.pages = habit.pages.saturating_add(1)
                });
                let Habit {
                    redirects, pages, ..
                } = self.of(step.action);
                redirects == 0 || redirects.saturating_mul(MAX_REFUSALS_A_SUCCESS) < pages
            }
            Outcome::Redirect if step.change.is_some() => {
                self.learn(step.action, |habit| {
                    habit.redirects = habit.redirects.saturating_add(1)
                });
                true
            }
            Outcome::Served | Outcome::Page | Outcome::Redirect => true,
            Outcome::Missing | Outcome::Refused => false,
        }
    }

    pub fn note_change(&mut self, action: Key, action_before: Option<Key>, is_of_old_thing: bool) {
        self.learn(action, |habit| {
            habit.repeats |= action_before == Some(action);
            habit.comes_first |= action_before.is_none() && is_of_old_thing;
        });
    }

    /// Whether it was ever done to one thing twice in a row, as an edit is and an approval is not.
    pub fn repeats(&self, action: Key) -> bool {
        self.of(action).repeats
    }

    /// Whether it was ever done to a thing that nothing in the recording had made or changed.
    pub fn may_come_first(&self, action: Key) -> bool {
        self.of(action).comes_first
    }
}
