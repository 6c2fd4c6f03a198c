//! The end of a lattice's stream: `concept` records and the `close` record.
//!
//! Records are put together from names that were escaped once, since a lattice repeats
//! each attribute many thousand times.

use std::io::Write;

use anyhow::Result;
use concept_analysis::Lattice;
use suite_cli::counted;
use suite_records::{Close, MAX_RECORD_BYTES, Writer};

use crate::NAME;
use crate::objects::{Relation, write_each};
use crate::quoted::{Quoted, write_list, write_number};

/// The type of the records that carry on a concept's list of sessions.
pub(crate) const MORE_LABELS: &str = "labels";

/// The bytes of session ids in one record. The rest of its limit is left to the intent.
const LABEL_BYTES: usize = MAX_RECORD_BYTES / 2;

/// Writes every concept, with its level and covers.
pub(crate) fn write_whole(
    relation: &Relation,
    lattice: &Lattice,
    out: &mut Writer<impl Write>,
) -> Result<()> {
    let (intents, lower) = (lattice.intents(), lattice.lower());
    let mut row_of_concept = vec![None; intents.len()];
    for (row, &concept) in (0..).zip(lattice.concept_of_row()) {
        row_of_concept[concept as usize] = Some(row);
    }
    let objects = |concept: u32| match row_of_concept[concept as usize] {
        Some(row) => &relation.objects_of_row[row],
        None => &[][..],
    };
    let format = ConceptFormat::new(relation);
    let write = |id, bytes: &mut Vec<u8>| {
        let place = (lattice.levels()[id as usize], &lower[id]);
        format.write(id, Some(place), objects(id), &intents[id], bytes);
    };
    let items = |id| intents[id].len() + lower[id].len() + objects(id).len();
    write_each(0..intents.len(), items, write, out)?;
    let close = close(relation, intents.len() as u64, true)
        .with("edges", lower.total() as u64)
        .with("height", height(lattice).into());
    Ok(out.record(&close)?)
}

/// Writes the labelled concepts alone, which are the distinct rows.
pub(crate) fn write_short(relation: &Relation, out: &mut Writer<impl Write>) -> Result<()> {
    let (rows, objects) = (relation.context.rows(), &relation.objects_of_row);
    let format = ConceptFormat::new(relation);
    let write = |id, bytes: &mut Vec<u8>| format.write(id, None, &objects[id], &rows[id], bytes);
    let items = |id| rows[id].len() + objects[id].len();
    write_each(0..rows.len(), items, write, out)?;
    Ok(out.record(&close(relation, relation.rows(), false))?)
}

/// A lattice's size, for a summary.
pub(crate) fn describe(lattice: &Lattice) -> String {
    let concepts = counted(lattice.intents().len() as u64, "concept");
    let edges = counted(lattice.lower().total() as u64, "cover edge");
    format!("{concepts}, {edges}, height {}", height(lattice))
}

fn height(lattice: &Lattice) -> u32 {
    lattice.levels().last().copied().unwrap_or(0)
}

fn close(relation: &Relation, concepts: u64, whole: bool) -> Close {
    Close::new(NAME)
        .with("objects", relation.objects())
        .with("rows", relation.rows())
        .with("attributes", relation.attributes())
        .with("concepts", concepts)
        .with("whole", whole.into())
}

struct ConceptFormat<'a> {
    objects: &'a Quoted,
    attributes: Quoted,
    label_bytes: usize,
}

impl<'a> ConceptFormat<'a> {
    fn new(relation: &'a Relation) -> Self {
        Self {
            objects: &relation.names,
            attributes: relation.context.attributes().iter().collect(),
            label_bytes: LABEL_BYTES,
        }
    }

    /// `place` is the concept's level and its lower covers.
    fn write(
        &self,
        id: u32,
        place: Option<(u32, &[u32])>,
        objects: &[u32],
        intent: &[u32],
        out: &mut Vec<u8>,
    ) {
        out.extend_from_slice(br#"{"type":"concept","id":"#);
        write_number(id, out);
        if let Some((level, lower)) = place {
            out.extend_from_slice(br#","level":"#);
            write_number(level, out);
            out.extend_from_slice(br#","lower":"#);
            write_list(lower, out, write_number);
        }
        let mut unwritten = self.write_labels(objects, out);
        out.extend_from_slice(br#","intent":"#);
        self.attributes.write_list(intent, out);
        out.extend_from_slice(b"}\n");
        while !unwritten.is_empty() {
            out.extend(format!(r#"{{"type":"{MORE_LABELS}","concept":{id}"#).bytes());
            unwritten = self.write_labels(unwritten, out);
            out.extend_from_slice(b"}\n");
        }
    }

    /// Writes as many objects as one record may hold, and gives the others.
    fn write_labels<'o>(&self, objects: &'o [u32], out: &mut Vec<u8>) -> &'o [u32] {
        let mut bytes = 0;
        let fitting = objects.iter().take_while(|&&object| {
            let fits = bytes < self.label_bytes;
            bytes += self.objects[object].len() + 1;
            fits
        });
        let (now, later) = objects.split_at(fitting.count());
        out.extend_from_slice(br#","sessions":"#);
        self.objects.write_list(now, out);
        later
    }
}

#[cfg(test)]
mod tests {
    use suite_records::{Concept, append_record};

    use super::*;

    fn written(objects: &[&str], label_bytes: usize, place: Option<(u32, &[u32])>) -> String {
        let format = ConceptFormat {
            objects: &objects.iter().collect(),
            attributes: ["GET /\"é\"\n"].iter().collect(),
            label_bytes,
        };
        let mut bytes = Vec::new();
        let numbers = Vec::from_iter(0..objects.len() as u32);
        format.write(7, place, &numbers, &[0], &mut bytes);
        String::from_utf8(bytes).unwrap()
    }

    #[test]
    fn records_are_those_that_the_record_type_gives() {
        for place in [None, Some((2, &[3, 4][..])), Some((0, &[][..]))] {
            let concept = Concept {
                id: 7,
                level: place.map(|(level, _)| level),
                lower: place.map(|(_, lower)| lower.iter().map(|&id| id.into()).collect()),
                sessions: vec!["a\\".into(), "b".into()],
                intent: vec!["GET /\"é\"\n".into()],
            };
            let mut expected = Vec::new();
            append_record(&mut expected, &concept).unwrap();
            assert_eq!(written(&["a\\", "b"], 100, place).as_bytes(), expected);
        }
    }

    #[test]
    fn sessions_past_a_records_size_go_on_in_further_records() {
        let text = written(&["a", "b", "c", "d", "e"], 8, None);
        let lines: Vec<&str> = text.lines().collect();
        assert!(lines[0].contains(r#""sessions":["a","b"],"#));
        let more = [
            r#"{"type":"labels","concept":7,"sessions":["c","d"]}"#,
            r#"{"type":"labels","concept":7,"sessions":["e"]}"#,
        ];
        assert_eq!(lines[1..], more);
    }
}
