//! The part of reading that any thread can do: one block's records, parsed.

use std::borrow::Cow;
use std::ops::Range;

use anyhow::Result;
use concept_analysis::ContextBuilder;
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use suite_records::{Block, Kind, Line, Row, Text, rank};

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
}

impl Head {
    pub fn new(id: &str, requests: usize, seed: u64) -> Self {
        Self {
            id: id.into(),
            rank: rank(seed, id),
            requests: requests as u32,
        }
    }
}

/// A session or a row.
pub struct Named {
    pub head: Head,
    /// The bytes of an earlier reduction's `why`, with its key and one comma.
    why: Option<Range<usize>>,
}

impl Named {
    /// Its line without `why`.
    pub fn record<'a>(&self, line: &'a str) -> Cow<'a, str> {
        match &self.why {
            None => line.into(),
            Some(why) => [&line[..why.start], &line[why.end..]].concat().into(),
        }
    }
}

#[derive(Deserialize)]
struct SessionFields<'a> {
    #[serde(borrow)]
    id: Text<'a>,
    requests: Vec<IgnoredAny>,
    #[serde(borrow, default, deserialize_with = "even_null")]
    why: Option<&'a RawValue>,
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
    pub fn new(block: Block, seed: u64) -> Result<Self> {
        let mut rows = ContextBuilder::default();
        let mut items = Vec::new();
        let mut fields = Row::default();
        for line in block.lines() {
            let named = |id: &str, requests, why: Option<&RawValue>| Named {
                head: Head::new(id, requests, seed),
                why: why.and_then(|why| field_around(&line, why.get())),
            };
            match line.kind {
                Kind::Session => items.push(Item::Session(match line.plain_session(drop) {
                    Some(plain) => named(plain.id, plain.requests, None),
                    None => {
                        let SessionFields { id, requests, why } = line.parse()?;
                        named(&id, requests.len(), why)
                    }
                })),
                Kind::Row => {
                    let mut why = None;
                    if !line.plain_row(&mut fields) {
                        RowFields {
                            session: fields.session,
                            attrs: fields.attrs,
                            why,
                        } = line.parse()?;
                    }
                    let row = rows.add(fields.attrs.iter().map(|attribute| &**attribute));
                    let is_its_session = |last: &mut Item| matches!(last, Item::Session(last) if *last.head.id == *fields.session);
                    if let Some(Item::Session(session)) = items.pop_if(is_its_session) {
                        items.extend([Item::Pair { session, row }, Item::Done]);
                    } else {
                        let named = named(&fields.session, rows.rows()[row].len(), why);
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
