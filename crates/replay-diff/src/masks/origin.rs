//! The address of a replay's target, which two replays need not share.

use std::borrow::Cow;
use std::sync::OnceLock;

use regex::{NoExpand, Regex};

const STAND_IN: &str = "{target}";
const COLON: &str = r"(?::|%3A|%253A|&#x3A;|&#58;)";
const SLASHES: &str = r"(?:\\*/|%2F|%252F|\\u002F|&#x2F;|&#47;){2}";

pub(crate) struct Origin {
    pattern: String,
    /// Compiled on first use, which never comes if the replays share their target.
    spellings: OnceLock<Option<Regex>>,
}

impl Origin {
    /// A replay that does not name its target is taken to have run on loopback.
    pub(crate) fn new(target: Option<&str>) -> Self {
        let loopback =
            || format!(r"(?:http{COLON}{SLASHES})?(?:127\.0\.0\.1|localhost){COLON}[0-9]+");
        Self {
            pattern: format!("(?i-u){}", target.map_or_else(loopback, spellings)),
            spellings: OnceLock::new(),
        }
    }

    pub(crate) fn mask<'t>(&self, text: &'t str) -> Cow<'t, str> {
        match self
            .spellings
            .get_or_init(|| Regex::new(&self.pattern).ok())
        {
            Some(spellings) => spellings.replace_all(text, NoExpand(STAND_IN)),
            None => text.into(),
        }
    }
}

fn spellings(target: &str) -> String {
    let (scheme, rest) = target.split_once("://").unwrap_or(("http", target));
    let authority = rest.split(['/', '?']).next().unwrap_or(rest);
    let authority = authority.rsplit('@').next().unwrap_or(authority);
    let address = regex::escape(authority).replace(':', COLON);
    // Only its own scheme, so that a link that changes from https to http is a finding.
    let lead = format!("(?:{}{COLON})?{SLASHES}", regex::escape(scheme));
    // A bare name such as `shop` is also a word.
    let is_distinctive = authority.contains(['.', ':']);
    let bare = if is_distinctive { r"|\b" } else { "" };
    format!(r"(?:{lead}{bare}){address}\b")
}
