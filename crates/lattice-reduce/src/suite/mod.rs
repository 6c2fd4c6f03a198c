//! Chosen sessions in their order, each with its reason.

mod needs;
mod order;
mod write;

use concept_analysis::{Context, Sets};
use serde::Serialize;

pub use self::needs::{Line, Needs};
pub(crate) use self::order::{Worth, by_variety, in_fixed_order};
pub use self::write::append_needed;
use crate::{Cost, Entry, Totals};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    /// It stands for a distinct set of attributes.
    UseCase,
    /// It was taken for attributes that the suite lacked.
    Coverage,
    Pinned,
    Random,
}

#[derive(Clone, Copy, Debug)]
pub struct Member<'a> {
    pub entry: &'a Entry,
    pub reason: Reason,
    pub level: Option<u32>,
}

impl<'a> Member<'a> {
    pub(crate) fn all(entries: Vec<&'a Entry>, reason: Reason) -> impl Iterator<Item = Self> {
        entries.into_iter().map(move |entry| Self {
            entry,
            reason,
            level: None,
        })
    }
}

pub struct Suite<'a> {
    context: &'a Context,
    members: Vec<Member<'a>>,
    /// For each attribute, how many members have it.
    holders: Vec<u32>,
    /// For each member up to the last that adds any, the attributes that no earlier one has.
    added: Sets,
}

impl<'a> Suite<'a> {
    /// Puts the most valuable first, by a rule that looks at nothing but the members.
    pub fn new(context: &'a Context, members: Vec<Member<'a>>) -> Self {
        Self::with_worth(context, members, Worth::by_count(context, Cost::Sessions))
    }

    pub(crate) fn with_worth(context: &'a Context, members: Vec<Member<'a>>, worth: Worth) -> Self {
        let holders = order::count_holders(context, &members);
        let members = order::most_valuable_first(context, members, worth);
        let mut unseen: Vec<bool> = holders.iter().map(|&count| count > 0).collect();
        let to_see = unseen.iter().filter(|&&unseen| unseen).count();
        let mut added = Sets::default();
        for member in &members {
            if added.total() == to_see {
                break;
            }
            let attributes = context.rows()[member.entry.row].iter().copied();
            added.push(attributes.filter(|&a| std::mem::take(&mut unseen[a as usize])));
        }
        Self {
            context,
            members,
            holders,
            added,
        }
    }

    pub fn members(&self) -> &[Member<'a>] {
        &self.members
    }

    pub fn totals(&self) -> Totals {
        Totals::of(self.members.iter().map(|member| member.entry))
    }

    pub fn covers(&self, attribute: u32) -> bool {
        self.holders[attribute as usize] > 0
    }

    pub fn attributes_covered(&self) -> u64 {
        self.added.total() as u64
    }
}
