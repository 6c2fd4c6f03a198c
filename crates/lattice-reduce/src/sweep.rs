//! The size of each suite, for choosing k.

use std::io::Write;

use anyhow::Result;
use concept_analysis::levels_up_to;
use serde::Serialize;
use suite_cli::Output;

use crate::{Entry, Heuristic, Input, Plan, Table, Totals};

#[derive(Serialize)]
#[serde(tag = "type", rename = "size")]
struct Size {
    heuristic: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    k: Option<u32>,
    sessions: u64,
    requests: u64,
    attributes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    lower_bound: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    optimal: Option<bool>,
}

impl Size {
    fn of<'a>(
        heuristic: &'static str,
        table: &Table,
        entries: impl Iterator<Item = &'a Entry> + Clone,
    ) -> Self {
        let mut covered = vec![false; table.context.attributes().len()];
        for &attribute in (entries.clone()).flat_map(|entry| &table.context.rows()[entry.row]) {
            covered[attribute as usize] = true;
        }
        let totals = Totals::of(entries);
        Self {
            heuristic,
            k: None,
            sessions: totals.sessions,
            requests: totals.requests,
            attributes: covered.into_iter().map(u64::from).sum(),
            lower_bound: None,
            optimal: None,
        }
    }
}

/// Writes each size as soon as it is known, up to the plan's k or until every row is in.
pub fn sweep(input: &Input, plan: &Plan, out: &mut Output) -> Result<()> {
    let table = &input.table;
    let mut print = |size: Size| out.record(&size).and_then(|()| out.flush());
    let distinct = || Size::of("one-per-node", table, table.representatives.iter());
    print(Size {
        heuristic: "original",
        sessions: table.totals.sessions,
        requests: table.totals.requests,
        ..distinct()
    })?;
    print(distinct())?;
    print(cover_size(input, plan.seed)?)?;

    let Heuristic::KLimited { k: last, rule } = plan.heuristic else {
        return Ok(());
    };
    let (mut levels, mut known) = (Vec::new(), None);
    if plan.reading().concepts {
        let all = input.concepts.levels(&table.context, rule)?;
        (levels, known) = (all.into_iter().map(Some).collect(), Some(last));
    }
    for k in 0..=last {
        if known < Some(k) {
            // One search gives every lower k too, and costs more the further it goes.
            let reach = (k + k / 3).min(last);
            (levels, known) = (levels_up_to(&table.context, reach), Some(reach));
        }
        let is_low = |entry: &&Entry| levels[entry.row as usize].is_some_and(|level| level <= k);
        let size = Size::of(
            "k-limited",
            table,
            table.representatives.iter().filter(is_low),
        );
        let has_all = size.sessions == table.representatives.len() as u64;
        print(Size { k: Some(k), ..size })?;
        if has_all {
            break;
        }
    }
    Ok(())
}

fn cover_size(input: &Input, seed: u64) -> Result<Size> {
    let plan = Plan {
        seed,
        ..Plan::new(Heuristic::Cover)
    };
    let cover = plan.select(input)?;
    let entries = cover.suite.members().iter().map(|member| member.entry);
    let size = Size::of("cover", &input.table, entries);
    Ok(Size {
        lower_bound: cover.lower_bound,
        optimal: cover.lower_bound.map(|bound| bound == size.sessions),
        ..size
    })
}
