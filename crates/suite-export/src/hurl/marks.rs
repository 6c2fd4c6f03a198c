//! Variables on their way through a request's own syntax.
//!
//! A variable is put into its field as a long number, which no URL, form, JSON or XML escapes.
//! Each field around it notes how it would have escaped a value, for Hurl to do when it has one.

use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use request_fields::Quoting;

use super::syntax::{Piece, Template};
use super::variables::{Variable, Variables, escape};

const INDEX_DIGITS: usize = 10;

/// What each mark starts with. No recorded text can foresee it, and no output holds it.
static START: LazyLock<Finder> = LazyLock::new(|| {
    let digits = format!("7{:020}", RandomState::new().hash_one(0));
    Finder::new(&digits).into_owned()
});

#[derive(Default)]
pub struct Marks(Vec<(Variable, Vec<Quoting>)>);

impl Marks {
    pub fn add(&mut self, variable: Variable) -> String {
        self.0.push((variable, Vec::new()));
        let start = String::from_utf8_lossy(START.needle());
        format!("{start}{:0INDEX_DIGITS$}", self.0.len() - 1)
    }

    /// Notes that this text will be written with this quoting.
    pub fn wrap(&mut self, text: &str, quoting: Quoting) {
        if escape(quoting).is_some() {
            for (_, index) in find(text.as_bytes()) {
                self.0[index].1.push(quoting);
            }
        }
    }

    /// `undone` counts the outer quotings that Hurl will apply by itself.
    pub fn template(&self, text: &str, undone: usize, variables: &mut Variables) -> Template {
        let (mut pieces, mut copied) = (Vec::new(), 0);
        for (span, index) in find(text.as_bytes()) {
            let (variable, quotings) = &self.0[index];
            let quotings = &quotings[..quotings.len().saturating_sub(undone)];
            pieces.push(Piece::Text(text[copied..span.start].to_owned()));
            pieces.push(Piece::Variable(variables.escaped(variable, quotings)));
            copied = span.end;
        }
        pieces.push(Piece::Text(text[copied..].to_owned()));
        Template(pieces)
    }
}

pub fn has_marks(content: &[u8]) -> bool {
    START.find(content).is_some()
}

fn find(content: &[u8]) -> impl Iterator<Item = (Range<usize>, usize)> {
    START.find_iter(content).filter_map(|start| {
        let digits = start + START.needle().len();
        let index = str::from_utf8(content.get(digits..digits + INDEX_DIGITS)?).ok()?;
        Some((start..digits + INDEX_DIGITS, index.parse().ok()?))
    })
}
