//! What all formats come down to.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use crate::normalize_path;

/// What a report counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unit {
    #[default]
    Line,
    /// Go counts statements, in blocks that may share lines.
    Statement,
}

impl Unit {
    pub fn name(self) -> &'static str {
        match self {
            Self::Line => "line",
            Self::Statement => "statement",
        }
    }
}

/// A stretch of source text. The columns of a whole line are 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub line: u32,
    pub column: u32,
    pub last_line: u32,
    pub last_column: u32,
}

impl Span {
    pub fn lines(self) -> RangeInclusive<u32> {
        self.line..=self.last_line
    }
}

/// A line or block that can be covered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Item {
    pub span: Span,
    /// How many of the report's [`Unit`] it stands for.
    pub weight: u32,
    pub covered: bool,
}

impl Item {
    pub(crate) fn line(line: u32, covered: bool) -> Self {
        let span = Span {
            line,
            column: 0,
            last_line: line,
            last_column: 0,
        };
        Self {
            span,
            weight: 1,
            covered,
        }
    }
}

/// One report, or several merged: what any of them covers is covered.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    unit: Unit,
    files: BTreeMap<String, Vec<Item>>,
}

impl Coverage {
    pub(crate) fn new(unit: Unit) -> Self {
        Self {
            unit,
            files: BTreeMap::new(),
        }
    }

    pub fn unit(&self) -> Unit {
        self.unit
    }

    /// Each file's items, in the order of their spans and without repeats.
    pub fn files(&self) -> &BTreeMap<String, Vec<Item>> {
        &self.files
    }

    /// Every covered line once, by file and number.
    pub fn covered_lines(&self) -> impl Iterator<Item = (&str, u32)> {
        self.files.iter().flat_map(|(file, items)| {
            let covered = lines_of(items).into_iter().filter(|item| item.covered);
            covered.map(move |item| (file.as_str(), item.span.line))
        })
    }

    pub fn merge(&mut self, mut other: Self) {
        self.agree_on_unit(&mut other);
        for (file, items) in other.files {
            let known = self.files.entry(file).or_default();
            known.extend(items);
            settle(known);
        }
    }

    /// Makes both count lines, unless they already count the same.
    pub fn agree_on_unit(&mut self, other: &mut Self) {
        if self.files.is_empty() {
            self.unit = other.unit;
        } else if other.files.is_empty() {
            other.unit = self.unit;
        } else if self.unit != other.unit {
            for side in [self, other] {
                side.unit = Unit::Line;
                for items in side.files.values_mut() {
                    *items = lines_of(items);
                }
            }
        }
    }

    /// Renames files, merges those that meet, and drops those that get no name.
    pub fn rename(self, new_name: impl Fn(&str) -> Option<&str>) -> Self {
        let mut renamed = Self::new(self.unit);
        for (file, items) in self.files {
            if let Some(name) = new_name(&file) {
                renamed.add(name, items);
            }
        }
        renamed.settled()
    }

    /// Takes items in any order. [`Self::settled`] must follow.
    pub(crate) fn add(&mut self, file: &str, items: Vec<Item>) {
        let known = self.files.entry(normalize_path(file)).or_default();
        if known.is_empty() {
            *known = items;
        } else {
            known.extend(items);
        }
    }

    pub(crate) fn settled(mut self) -> Self {
        self.files.values_mut().for_each(settle);
        self
    }
}

fn settle(items: &mut Vec<Item>) {
    // The stable sort joins sorted runs in linear time.
    items.sort_by_key(|item| item.span);
    items.dedup_by(|repeat, kept| {
        let same = repeat.span == kept.span;
        kept.covered |= same && repeat.covered;
        same
    });
}

fn lines_of(items: &[Item]) -> Vec<Item> {
    let mut lines = Vec::with_capacity(items.len());
    for item in items {
        lines.extend(item.span.lines().map(|line| Item::line(line, item.covered)));
    }
    settle(&mut lines);
    lines
}
