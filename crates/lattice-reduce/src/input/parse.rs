//! The part of reading that any thread can do: one block's records, parsed.

use std::borrow::Cow;
use std::ops::Range;

use anyhow::Result;
use concept_analysis::ContextBuilder;
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use suite_records::{Block, Kind, Line, NEEDED, Row, Text, is_only_needed, rank};

pub struct Parsed {
    pub block: Block,
    pub rows: ContextBuilder,
    /// One for each line.
    pub items: Vec<Item>,
}

pub enum Item {
    /// A session whose row comes next.
    Pair {
        session: Named,
        row: u32,
    },
    /// The row of a pair.
    Done,
    Session(Named),
    /// A session that an earlier reduction kept only because others need it. It stands for no row.
    Needed(Named),
    Row {
        named: Named,
        row: u32,
    },
    Other,
}

/// What choosing needs to know of a session.
#[derive(Clone)]
pub struct Head {
    pub id: Box<str>,
    pub rank: u64,
    pub requests: u32,
    pub needs: u32,
}

impl Head {
    pub fn new(id: &str, requests: usize, seed: u64) -> Self {
        Self {
            id: id.into(),
            rank: rank(seed, id),
            requests: requests as u32,
            needs: 0,
        }
    }
}

/// Of a session that writes, needs or is needed.
pub struct Ties {
    pub needs: Vec<String>,
    pub needed_by: u64,
    pub is_only_needed: bool,
    /// Whether it was passed on for others' sake, with or without a row.
    pub is_linked: bool,
}

/// A session or a row.
pub struct Named {
    pub head: Head,
    pub ties: Option<Box<Ties>>,
    /// The bytes of an earlier reduction's `why` and of `needed_by`, each with its key and one comma.
    dropped: [Option<Range<usize>>; 2],
}

impl Named {
    /// Its line without `why` and `needed_by`.
    pub fn record<'a>(&self, line: &'a str) -> Cow<'a, str> {
        let mut dropped: Vec<_> = self.dropped.iter().flatten().collect();
        if dropped.is_empty() {
            return line.into();
        }
        dropped.sort_by_key(|field| field.start);
        let (mut record, mut copied) = (String::with_capacity(line.len()), 0);
        for field in dropped {
            record.push_str(&line[copied..field.start.max(copied)]);
            // Two fields at the start have both taken the comma between them.
            copied = field.end
                + usize::from(field.start < copied)
                    * line[field.end..].find(',').map_or(0, |at| at + 1);
        }
        (record + &line[copied..]).into()
    }

    fn new(head: Head) -> Self {
        Self {
            head,
            ties: None,
            dropped: [None, None],
        }
    }

    fn of_session(line: &Line, seed: u64) -> Result<Self> {
        let fields: SessionFields = line.parse()?;
        let needed_by = fields
            .needed_by
            .map(|count| serde_json::from_str(count.get()))
            .transpose();
        let needed_by: Option<u64> =
            needed_by.map_err(|_| line.error("broken record: `needed_by` is no count"))?;
        let is_only_needed = fields.kept.is_some() || fields.why.is_some_and(is_only_needed);
        let is_linked = is_only_needed
            || !fields.needs.is_empty()
            || needed_by.is_some()
            || fields.setup.is_some();
        let head = Head {
            needs: fields.needs.len() as u32,
            ..Head::new(&fields.id, fields.requests.len(), seed)
        };
        // A script may add a need to any session that writes.
        let may_be_needed =
            is_linked || fields.requests.iter().any(|request| request.body.is_some());
        Ok(Self {
            head,
            ties: may_be_needed.then(|| {
                Box::new(Ties {
                    needs: fields.needs,
                    needed_by: needed_by.unwrap_or(0),
                    is_only_needed,
                    is_linked,
                })
            }),
            dropped: [fields.why, fields.needed_by].map(|value| field_around(line, value?.get())),
        })
    }
}

#[derive(Deserialize)]
struct SessionFields<'a> {
    #[serde(borrow)]
    id: Text<'a>,
    requests: Vec<RequestFields>,
    #[serde(default)]
    needs: Vec<String>,
    setup: Option<IgnoredAny>,
    kept: Option<IgnoredAny>,
    #[serde(borrow)]
    needed_by: Option<&'a RawValue>,
    #[serde(borrow, default, deserialize_with = "even_null")]
    why: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct RequestFields {
    body: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct RowFields<'a> {
    #[serde(borrow)]
    session: Text<'a>,
    #[serde(borrow)]
    attrs: Vec<Text<'a>>,
    #[serde(borrow, default, deserialize_with = "even_null")]
    why: Option<&'a RawValue>,
}

fn even_null<'a, D: Deserializer<'a>>(value: D) -> Result<Option<&'a RawValue>, D::Error> {
    Deserialize::deserialize(value).map(Some)
}

impl Parsed {
    /// `needed_before` is the id of a needed session that ends the block before.
    pub fn new(block: Block, seed: u64, needed_before: Option<Box<str>>) -> Result<Self> {
        let mut rows = ContextBuilder::default();
        let mut items = Vec::new();
        let mut fields = Row::default();
        for line in block.lines() {
            match line.kind {
                Kind::Session => {
                    let session = match line.plain_session(drop) {
                        Some(plain) => Named::new(Head::new(plain.id, plain.requests, seed)),
                        None => Named::of_session(&line, seed)?,
                    };
                    let is_needed = session
                        .ties
                        .as_ref()
                        .is_some_and(|ties| ties.is_only_needed);
                    items.push(if is_needed {
                        Item::Needed(session)
                    } else {
                        Item::Session(session)
                    });
                }
                Kind::Row => {
                    let mut why = None;
                    if !line.plain_row(&mut fields) {
                        RowFields {
                            session: fields.session,
                            attrs: fields.attrs,
                            why,
                        } = line.parse()?;
                    }
                    // A script in place of `ctx` gives a row to a needed session too.
                    let needed = match items.last() {
                        Some(Item::Needed(last)) => Some(&*last.head.id),
                        Some(_) => None,
                        None => needed_before.as_deref(),
                    };
                    if needed == Some(&*fields.session) {
                        items.push(Item::Done);
                        continue;
                    }
                    let row = rows.add(fields.attrs.iter().map(|attribute| &**attribute));
                    let is_its_session = |last: &mut Item| matches!(last, Item::Session(last) if *last.head.id == *fields.session);
                    if let Some(Item::Session(session)) = items.pop_if(is_its_session) {
                        items.extend([Item::Pair { session, row }, Item::Done]);
                    } else {
                        let named = Named {
                            dropped: [why.and_then(|why| field_around(&line, why.get())), None],
                            ..Named::new(Head::new(&fields.session, rows.rows()[row].len(), seed))
                        };
                        items.push(Item::Row { named, row });
                    }
                }
                _ => {
                    line.check()?;
                    items.push(Item::Other);
                }
            }
        }
        Ok(Self { block, rows, items })
    }
}

/// The id of the block's last record, if that is a session which is only needed.
pub fn needed_at_end(block: &Block) -> Option<Box<str>> {
    let last = block
        .lines()
        .next_back()
        .filter(|line| line.kind == Kind::Session && line.text.contains(NEEDED))?;
    let session = Named::of_session(&last, 0).ok()?;
    session.ties?.is_only_needed.then_some(session.head.id)
}

/// From a value that is part of a line, its whole field and the comma that sets it off.
fn field_around(line: &Line, value: &str) -> Option<Range<usize>> {
    let text = line.text;
    let start = value.as_ptr().addr() - text.as_ptr().addr();
    let end = start + value.len();
    let key_end = text[..start].rfind('"')?;
    let key_start = text[..key_end].rfind('"')?;
    let before = text[..key_start].trim_ascii_end();
    Some(match before.strip_suffix(',') {
        Some(before) => before.len()..end,
        None => key_start..end + text[end..].find(',')? + 1,
    })
}
