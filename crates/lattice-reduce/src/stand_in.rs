//! Which kept session stands for a dropped one.

use std::cmp::Reverse;

use concept_analysis::Context;
use serde::Serialize;

use crate::table::sorted_names;
use crate::{Entry, Suite};

#[derive(Debug, Serialize)]
#[serde(tag = "type", rename = "stand-in")]
pub struct StandIn<'a> {
    session: &'a str,
    relation: Relation,
    /// The kept session that is most like it.
    #[serde(skip_serializing_if = "Option::is_none")]
    by: Option<&'a str>,
    /// Kept sessions that have the attributes which that one lacks.
    also: Vec<&'a str>,
    /// Its attributes that no kept session has.
    uncovered: Vec<&'a str>,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Relation {
    Kept,
    Same,
    Contained,
    Overlaps,
    None,
}

impl<'a> StandIn<'a> {
    pub fn find(context: &'a Context, suite: &Suite<'a>, asked: &'a Entry) -> Self {
        let row = |entry: &Entry| &context.rows()[entry.row];
        let kept = || suite.members().iter().map(|member| member.entry);
        // The one with the most of these attributes, and then with the fewest others.
        let closest = |wanted: &[u32]| {
            let shared = |entry: &Entry| {
                let attributes = row(entry).iter();
                attributes
                    .filter(|a| wanted.binary_search(a).is_ok())
                    .count()
            };
            let rated = kept().map(|entry| (shared(entry), entry));
            rated
                .filter(|(shared, _)| *shared > 0 || wanted.is_empty())
                .min_by_key(|(shared, entry)| {
                    (Reverse(*shared), row(entry).len(), entry.id != asked.id)
                })
                .map(|(_, entry)| entry)
        };

        let mut missing = row(asked).to_vec();
        let mut found: Vec<&Entry> = Vec::new();
        while (found.is_empty() || !missing.is_empty())
            && let Some(entry) = closest(&missing)
        {
            missing.retain(|attribute| row(entry).binary_search(attribute).is_err());
            found.push(entry);
        }
        let relation = match found[..] {
            [] => Relation::None,
            [by] if by.id == asked.id => Relation::Kept,
            [by] if by.row == asked.row => Relation::Same,
            [_] if missing.is_empty() => Relation::Contained,
            _ => Relation::Overlaps,
        };
        let mut ids = found.into_iter().map(|entry| &*entry.id);
        Self {
            session: &asked.id,
            relation,
            by: ids.next(),
            also: ids.collect(),
            uncovered: sorted_names(context, &missing),
        }
    }
}
