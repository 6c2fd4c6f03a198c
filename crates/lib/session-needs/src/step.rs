//! What one request says about the things in an application, with hashes for all its values.

use serde::{Deserialize, Serialize};

/// The hash of something that a thing is known by, such as an id together with its kind.
pub type Key = u64;

/// The key of two keys together.
#[inline]
pub fn key(one: u64, other: u64) -> Key {
    let product =
        u128::from(one ^ 0x9e37_79b9_7f4a_7c15) * u128::from(other ^ 0xd1b5_4a32_d192_ed03);
    (product >> 64) as u64 ^ product as u64
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Step {
    pub request: u32,
    pub is_last: bool,
    /// Equal for requests that do the same to different things.
    pub action: Key,
    /// Equal for requests for the same page.
    pub page: Key,
    pub outcome: Outcome,
    pub mentions: Vec<Mention>,
    pub change: Option<Change>,
    /// The session's latest write, if this response may show what it made.
    pub after: Option<(u32, Distance)>,
    /// Whether the session had been shown this page before that write.
    pub shows_page_again: bool,
    /// What the response offers that the session had not been offered before.
    pub shown: Vec<Shown>,
    /// The slug that the response gives for what the request names.
    pub slug: Option<Key>,
    /// What later requests of the session take from the response.
    pub picks: Vec<Pick>,
    pub secrets: Vec<Secret>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Pick {
    pub place: Key,
    pub value: Key,
    pub listed: bool,
    pub is_link: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    #[default]
    Served,
    /// An HTML page under status 200. Where a form redirects on success, this is its refusal.
    Page,
    Redirect,
    Missing,
    Refused,
}

/// From a write to a response.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Distance {
    Answer,
    /// The page that the answer redirects to.
    Landing,
    Later,
}

/// A field that may name a thing.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Mention {
    /// Its key under all of its path. In `/images/multiple/1` and `/documents/multiple/1`, the nearest word tells nothing.
    pub path_key: Option<Key>,
    pub keys: Vec<Key>,
    /// What kind of thing it is, in a write.
    pub kinds: Vec<Key>,
    /// Its keys under the kinds of the path's earlier segments, in case it has no kind of its own.
    /// For a file, the stems of the uploads that it may be a copy of.
    pub outer_keys: Vec<Key>,
    /// Its address, if a replay may need another value there.
    pub field: Option<String>,

    /// Whether it is only a word in a path, which may as well name a part of the application.
    pub is_word: bool,
    pub is_file: bool,
    /// Whether the request may be about this thing, rather than just refer to it.
    pub is_subject: bool,
}

/// What a write may make or change.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Change {
    pub names: Vec<Name>,
    /// The hashes of typed texts, as a link or an object with that title would have them.
    pub titles: Vec<u16>,
    /// The ids that it sends, and those of them that it does not just hand back.
    pub sent: Vec<Key>,
    pub values: Vec<Key>,
    /// The kinds of thing that its path says it may add.
    pub kinds: Vec<Key>,
    pub accounts: Vec<Account>,
    /// The stem of each file's name.
    pub uploads: Vec<Key>,
    pub creates: bool,
    pub removes: bool,
    /// Whether it saves an empty text.
    pub empties: bool,
}

/// A title, a slug or a file's name that a write brings along.
#[derive(Debug, Serialize, Deserialize)]
pub struct Name {
    pub key: Key,
    /// The key that it would have if a response had offered it.
    pub offered: Option<Key>,
}

/// A name or an e-mail address that a password is set for.
#[derive(Debug, Serialize, Deserialize)]
pub struct Account {
    pub key: Key,
    /// Where it was sent, if each session has its own stand-in for it.
    pub place: Option<String>,
}

/// The values in one place of a response.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Shown {
    /// Empty where the response follows no write, since no value is then taken from it.
    pub place: String,
    pub kind: Key,
    /// See [`Mention::path_key`].
    pub path_kind: Option<Key>,
    /// See [`Mention::outer_keys`].
    pub outer_kinds: Vec<Key>,
    pub listed: bool,
    /// What turns a value's label into the hash of its title.
    pub untitled: u16,
    /// The session's latest showing of this place before its latest write.
    pub before: Option<u32>,
    pub values: Vec<ShownValue>,
}

/// See [`suite_records::LiveValue`].
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ShownValue {
    pub value: Key,
    pub label: u16,
    pub position: u16,
    pub others: u16,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Secret {
    pub placeholder: String,
    /// None where the source does not tell which secrets are equal.
    pub value: Option<Key>,
    /// The names of the account that it goes with.
    pub accounts: Vec<Key>,
    pub used: SecretUse,
    /// Whether a replay makes it up, going by its session alone.
    pub is_made_up: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SecretUse {
    Content,
    SetsPassword,
    /// It sends a password as content, which may be that of a new account all the same.
    StoresPassword,
    Login {
        /// Whether the request calls itself a login. If not, it may have made the account.
        is_named: bool,
        /// Whether the response hands out a cookie or a token, or leads on.
        is_confirmed: bool,
    },
}
