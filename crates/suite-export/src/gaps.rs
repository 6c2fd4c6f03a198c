//! What a format cannot say. Each such thing is marked where it stands, and counted.

use std::collections::BTreeMap;

use suite_cli::counted;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    LeftOut,
    NotLive,
    Guessed,
    Cookies,
    UploadName,
    Placeholders,
    UnknownBody,
    BinaryBody,
}

impl Gap {
    /// The thing counted, and what became of it.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::LeftOut => ("request", "left out"),
            Self::NotLive => ("value", "not live"),
            Self::Guessed => ("cookie", "whose source is a guess"),
            Self::Cookies => ("session", "without cookies from before the recording"),
            Self::UploadName => ("upload", "with a folder before the file's name"),
            Self::Placeholders => ("request", "with placeholders or live values"),
            Self::UnknownBody => ("request", "whose body is unknown"),
            Self::BinaryBody => ("request", "with a body in base64"),
        }
    }
}

#[derive(Debug, Default)]
pub struct Gaps(BTreeMap<Gap, u64>);

impl Gaps {
    pub fn count(&mut self, gap: Gap) {
        *self.0.entry(gap).or_default() += 1;
    }

    pub fn merge(&mut self, other: Self) {
        for (gap, count) in other.0 {
            *self.0.entry(gap).or_default() += count;
        }
    }

    /// `2 requests left out, 1 value not live`, unless there is no gap.
    pub fn described(&self) -> Option<String> {
        let described = self.0.iter().map(|(gap, &count)| {
            let (noun, fate) = gap.words();
            format!("{} {fate}", counted(count, noun))
        });
        Some(described.collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty())
    }
}
