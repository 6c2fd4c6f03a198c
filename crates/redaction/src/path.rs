//! Keys that only their place in a path gives away.

use crate::{is_uuid, looks_like_token, words};

/// No shorter segment is taken for a key because of the words before it.
pub(crate) const SHORTEST_KEY: usize = 20;

/// An account's id, and one more segment, may stand between the word and the key.
const MAX_DISTANCE: usize = 3;

/// The starts of words after which a link's random part is what lets its holder in.
#[rustfmt::skip]
const TELLING_STEMS: [&str; 9] = [
    "hook", "webhook", "incomingwebhook", "reset", "verif", "confirm", "activat", "invit",
    "unsubscribe",
];

/// The segments of a path so far.
#[derive(Default)]
pub(crate) struct Trail(String);

impl Trail {
    /// The name of the secret that this segment is, if it is one. A first one has none `before` it.
    pub fn next(&mut self, before: &str, segment: &str) -> Option<String> {
        if before.is_empty() {
            self.0.clear();
        }
        let name = may_be_key(segment).then(|| self.telling_word()).flatten();
        self.0.extend(["/", segment]);
        name
    }

    fn telling_word(&self) -> Option<String> {
        let latest = self.0.rsplit('/');
        let mut pairs = latest.clone().skip(1).zip(latest).take(MAX_DISTANCE);
        pairs.find_map(|(before, segment)| telling_word(before, segment))
    }
}

fn telling_word(before: &str, segment: &str) -> Option<String> {
    // Slack's webhooks read `/services/TEAM/BOT/KEY`.
    let is_slack_id = |text: &str, letter| {
        text.len() >= 4
            && text.starts_with(letter)
            && text
                .bytes()
                .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
    };
    if is_slack_id(before, 'T') && is_slack_id(segment, 'B') {
        return Some("webhook".to_owned());
    }
    if !(4..=24).contains(&segment.len()) || looks_like_token(segment) {
        return None;
    }
    let is_telling = |word: &String| TELLING_STEMS.iter().any(|stem| word.starts_with(stem));
    (!is_slug(segment) && words(segment).iter().any(is_telling)).then(|| segment.to_owned())
}

/// `how-to-reset-a-router` speaks of a reset, and has no key after it.
pub(crate) fn is_slug(segment: &str) -> bool {
    words(segment).len() > 3
}

/// UUIDs, object ids and slugs name things, and a replay needs them.
pub(crate) fn may_be_key(segment: &str) -> bool {
    let is_hexadecimal = segment.bytes().all(|byte| byte.is_ascii_hexdigit());
    segment.len() >= if is_hexadecimal { 32 } else { SHORTEST_KEY }
        && segment
            .split(['-', '_'])
            .any(|run| run.len() >= 12 && !run.bytes().all(|byte| byte.is_ascii_lowercase()))
        && !segment.contains(['.', ':'])
        && !is_uuid(segment)
        && looks_like_token(segment)
}
