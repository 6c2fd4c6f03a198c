use crate::Rules;

/// What is compared in HTML. Status and headers are compared in any case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Comparator {
    /// The whole document: text, structure, forms, links, other attributes and scripts
    All,
    /// The text that a reader sees
    Text,
    /// The tags and their nesting
    Structure,
    /// Forms, with their fields and values
    Forms,
    /// Where links, images, scripts and styles point
    Links,
    /// Every body byte for byte, with nothing masked
    Raw,
}

/// How two replays are compared.
#[derive(Debug)]
pub struct Settings {
    pub comparators: Vec<Comparator>,
    pub rules: Rules,
    /// Pass over sessions that only one replay holds.
    pub shared_sessions: bool,
    /// Let replays pass that agree and have left the recording, even at a login.
    pub allow_departures: bool,
    /// Name every session that differs, which takes memory for each.
    pub list_sessions: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            comparators: vec![Comparator::All],
            rules: Rules::default(),
            shared_sessions: false,
            allow_departures: false,
            list_sessions: false,
        }
    }
}
