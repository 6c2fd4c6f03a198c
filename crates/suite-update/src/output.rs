//! A store's suite, written as `reduce` would write it or as a context for `reduce` to read.

use std::io::Write;

use anyhow::Result;
use concept_analysis::levels_up_to;
use lattice_reduce::{
    CONTEXT_TOOL, Line, Member, Needs, Reason, Suite, Traffic, append_needed, sorted_names,
    told_levels,
};
use suite_records::{Close, Open, Row, Text, append_record};

use crate::Depth;
use crate::settings::Settings;
use crate::store::{Contents, Records};

/// The suite at `depth`, which is no deeper than the store's.
pub fn suite<'a>(contents: &'a Contents, settings: &Settings, depth: Depth) -> Suite<'a> {
    let context = &contents.context;
    let levels = match (settings.depth, depth) {
        (Depth::Levels(_), _) => contents.levels.clone(),
        (Depth::OnePerNode, Depth::Levels(k)) => levels_up_to(context, k),
        (Depth::OnePerNode, Depth::OnePerNode) => {
            told_levels(context, &Vec::from_iter(0..context.rows().len() as u32))
        }
    };
    let members = (contents.entries.iter().zip(levels))
        .filter(|(_, level)| depth.admits(*level))
        .map(|(entry, level)| Member {
            entry,
            reason: Reason::UseCase,
            level,
        });
    Suite::new(context, members.collect())
}

/// What `ctx` would write for the suite, after the counts of all the traffic fed.
pub fn write_context(
    contents: &Contents,
    settings: &Settings,
    suite: &Suite,
    needs: &mut Needs,
    records: &mut Records,
    out: &mut impl Write,
) -> Result<()> {
    let context = &contents.context;
    let mut lines = Vec::new();
    if let Some(settings) = settings.attributes.clone() {
        let open = Open::new(CONTEXT_TOOL);
        append_record(&mut lines, &Open { settings, ..open })?;
    }
    for (name, &sessions) in context.attributes().iter().zip(&contents.traffic) {
        let attr = name.into();
        append_record(&mut lines, &Traffic { attr, sessions })?;
    }
    needs.each_line(suite, |next| {
        out.write_all(&lines)?;
        lines.clear();
        let entry = match next {
            Line::Member(index) => suite.members()[index].entry,
            Line::Needed(record) => return append_needed(record, &mut lines),
        };
        records.read(entry.place, &mut lines)?;
        lines.push(b'\n');
        if !settings.bare {
            let names = sorted_names(context, &context.rows()[entry.row]);
            let row = Row {
                session: Text::from(&*entry.id),
                attrs: names.into_iter().map(Text::from).collect(),
            };
            append_record(&mut lines, &row)?;
        }
        Ok(())
    })?;
    if settings.attributes.is_some() {
        let totals = suite.totals();
        let close = Close::new(CONTEXT_TOOL).with("sessions", totals.sessions);
        append_record(&mut lines, &close.with("requests", totals.requests))?;
    }
    Ok(out.write_all(&lines)?)
}
