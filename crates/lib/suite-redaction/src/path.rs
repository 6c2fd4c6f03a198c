//! Keys that only their place in a path gives away.

use crate::{is_uuid, looks_like_token, words};

/// No shorter segment is taken for a key because of the words before it.
pub(crate) const SHORTEST_KEY: usize = 20;

/// An account's id, and one more segment, may stand between the word and the key.
const MAX_DISTANCE: usize = 3;

/// The words after which a link's random part is what lets its holder in.
#[rustfmt::skip]
const ACTIONS: [&str; 12] = [
    "reset", "verify", "verification", "confirm", "confirmation", "activate", "activation",
    "invite", "invites", "invitation", "invitations", "unsubscribe",
];

/// What an action may be joined to, as in `resetpassword`.
const OBJECTS: [&str; 4] = ["", "password", "email", "account"];

/// These tell only at the end of a segment: `react-hook-form` is a name.
const HOOKS: [&str; 6] = [
    "hook",
    "hooks",
    "webhook",
    "webhooks",
    "webhookb",
    "incomingwebhook",
];

/// What follows these is a revision, whatever its repository is called.
const REVISIONS: [&str; 6] = ["commit", "commits", "tree", "blob", "raw", "blame"];

/// The segments of a path so far.
#[derive(Default)]
pub(crate) struct Trail(String);

impl Trail {
    /// The name of the secret that this segment is, if it is one. A first one has none `before` it.
    pub fn next(&mut self, before: &str, segment: &str) -> Option<String> {
        if before.is_empty() {
            self.0.clear();
        }
        let is_candidate = may_be_key(segment) && !REVISIONS.contains(&before);
        let name = is_candidate.then(|| self.telling_word()).flatten();
        self.0.extend(["/", segment]);
        name
    }

    fn telling_word(&self) -> Option<String> {
        let latest = Vec::from_iter(self.0.rsplit('/').take(MAX_DISTANCE));
        // Slack's webhooks read `/services/TEAM/BOT/KEY`.
        if let [bot, team, "services"] = latest[..]
            && team.starts_with('T')
            && bot.starts_with('B')
        {
            return Some("webhook".to_owned());
        }
        latest
            .into_iter()
            .find(|segment| is_telling(segment))
            .map(str::to_owned)
    }
}

fn is_telling(segment: &str) -> bool {
    if !(4..=24).contains(&segment.len()) || looks_like_token(segment) || is_slug(segment) {
        return false;
    }
    let is_action = |word: &String| {
        let mut objects = ACTIONS
            .iter()
            .filter_map(|action| word.strip_prefix(action));
        objects.any(|object| OBJECTS.contains(&object))
    };
    let words = words(segment);
    words.iter().any(is_action)
        || words
            .last()
            .is_some_and(|last| HOOKS.contains(&last.as_str()))
}

/// The first digits are a time, and Crockford's alphabet lacks four letters.
fn is_ulid(segment: &str) -> bool {
    let is_digit =
        |byte: u8| byte.is_ascii_digit() || (byte.is_ascii_uppercase() && !b"ILOU".contains(&byte));
    segment.len() == 26 && segment.starts_with("01") && segment.bytes().all(is_digit)
}

/// `how-to-reset-a-router` speaks of a reset, and has no key after it.
pub(crate) fn is_slug(segment: &str) -> bool {
    words(segment).len() > 3
}

/// UUIDs, ULIDs, object ids and slugs name things, and a replay needs them.
pub(crate) fn may_be_key(segment: &str) -> bool {
    let is_hexadecimal = segment.bytes().all(|byte| byte.is_ascii_hexdigit());
    segment.len() >= if is_hexadecimal { 32 } else { SHORTEST_KEY }
        && segment
            .split(['-', '_'])
            .any(|run| run.len() >= 12 && !run.bytes().all(|byte| byte.is_ascii_lowercase()))
        && !segment.contains(['.', ':'])
        && !is_uuid(segment)
        && !is_ulid(segment)
        && looks_like_token(segment)
}
