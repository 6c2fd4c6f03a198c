//! What a reduction says of itself.

use std::cmp::Reverse;

use serde::Serialize;
use suite_cli::{counted, grouped};
use suite_records::is_base_attribute;

use crate::{Cost, Input, Needs, Plan, Selection, Suite};

/// An attribute of the traffic that the suite lacks.
#[derive(Serialize)]
#[serde(tag = "type", rename = "uncovered")]
pub struct Uncovered<'a> {
    attr: &'a str,
    sessions: u64,
}

/// A suite against the traffic that it came from.
pub struct Reach<'a> {
    /// Base requests first, and the most used before the rest.
    pub uncovered: Vec<Uncovered<'a>>,
    /// How often sessions used a base request, and a richer attribute.
    base_uses: f64,
    richer_uses: f64,
}

impl<'a> Reach<'a> {
    pub fn new(input: &'a Input, suite: &Suite) -> Self {
        let mut reach = Self {
            uncovered: Vec::new(),
            base_uses: 0.0,
            richer_uses: 0.0,
        };
        let attributes = input.table.context.attributes().iter();
        for (attribute, (attr, sessions)) in (0..).zip(attributes.zip(input.traffic())) {
            match is_base_attribute(attr) {
                true => reach.base_uses += sessions as f64,
                false => reach.richer_uses += sessions as f64,
            }
            if sessions > 0 && !suite.covers(attribute) {
                reach.uncovered.push(Uncovered { attr, sessions });
            }
        }
        reach.uncovered.sort_by_cached_key(|left| {
            (
                !is_base_attribute(left.attr),
                Reverse(left.sessions),
                left.attr,
            )
        });
        reach
    }

    fn describe(&self) -> Option<String> {
        let base_count = (self.uncovered).partition_point(|left| is_base_attribute(left.attr));
        let (base, richer) = self.uncovered.split_at(base_count);
        let kinds = [
            (base, self.base_uses, "base request"),
            (richer, self.richer_uses, "richer attribute"),
        ];
        let kinds = kinds.into_iter().filter(|(left, ..)| !left.is_empty());
        let describe = |(left, uses, noun): (&[Uncovered], f64, &str)| {
            let lost: f64 = left.iter().map(|left| left.sessions as f64).sum();
            let count = counted(left.len() as u64, noun);
            format!("{count} ({} of the traffic)", percent(lost / uses))
        };
        let kinds: Vec<String> = kinds.map(describe).collect();
        let names = first_few(self.uncovered.iter().map(|left| left.attr.to_owned()));
        (!kinds.is_empty()).then(|| format!("left uncovered: {}: {names}", kinds.join(" and ")))
    }
}

pub fn summary(input: &Input, plan: &Plan, selection: &Selection, reach: &Reach) -> String {
    let (table, suite) = (&input.table, &selection.suite);
    let (kept, all) = (suite.totals(), table.totals);
    let of = |part, whole, noun| format!("{} of {}", grouped(part), counted(whole, noun));
    let mut text = format!("kept {}", of(kept.sessions, all.sessions, table.noun()));
    if !table.bare {
        text += &format!(" and {}", of(kept.requests, all.requests, "request"));
    }
    let covered = suite.attributes_covered();
    let attributes = covered + reach.uncovered.len() as u64;
    text += &format!(", covering {}", of(covered, attributes, "attribute"));
    if let Some(bound) = selection.lower_bound {
        let cost = plan
            .cost
            .of_all(suite.members().iter().map(|member| member.entry));
        let verdict = if cost == bound {
            ", so this is optimal"
        } else {
            ""
        };
        let noun = match plan.cost {
            Cost::Sessions => table.noun(),
            cost => cost.noun(),
        };
        text += &format!("; the lower bound is {}{verdict}", counted(bound, noun));
    }
    text += &describe_needs(&selection.needs, suite);
    if let Some(gaps) = reach.describe() {
        text += &format!("\n  {gaps}");
    }
    text
}

/// Further lines of a summary, if the suite needs anything.
pub fn describe_needs(needs: &Needs, suite: &Suite) -> String {
    let (mut text, added) = (String::new(), needs.added_to(suite));
    if added.sessions > 0 {
        let (sessions, requests) = (
            counted(added.sessions, "needed session"),
            counted(added.requests, "request"),
        );
        text += &format!("\n  added {sessions}, cut down to {requests}");
        if needs.awaited() > 0 {
            text += ", also for sessions that are not in this input, as in other shards";
        }
    }
    if needs.missing() > 0 {
        let sessions = counted(needs.missing() as u64, "needed session");
        text +=
            &format!("\n  the input lacks {sessions}: the application must have that data already");
    }
    text
}

/// Never `0.0%` for something, nor `100.0%` for less than all.
fn percent(share: f64) -> String {
    match share * 100.0 {
        percent if percent < 0.1 => "under 0.1%".to_owned(),
        percent if percent > 99.9 && share < 1.0 => "over 99.9%".to_owned(),
        percent => format!("{percent:.1}%"),
    }
}

/// `a, b, c and 4 more`.
pub fn first_few(mut items: impl ExactSizeIterator<Item = String>) -> String {
    let shown = items.by_ref().take(3).collect::<Vec<_>>().join(", ");
    match items.len() {
        0 => shown,
        more => format!("{shown} and {} more", grouped(more as u64)),
    }
}
