//! The hashes that things are known by, and the kinds that tell order 7 from book 7.

use std::cell::RefCell;

use foldhash::HashMap;
use session_needs::{Key, key};
use suite_records::Capture;
use suite_redaction::{Hints, is_made_up_email, words};
use xxhash_rust::xxh3::xxh3_64;

use crate::affinity::kinds_in;
use crate::fields::name_of;

/// Words that say what is done to a thing, and not what it is.
#[rustfmt::skip]
const VERBS: [&str; 22] = [
    "add", "new", "create", "created", "edit", "update", "save", "delete", "remove", "view", "show", "get", "list",
    "detail", "index", "action", "my", "input", "variable", "param", "json", "item",
];
/// Endings of the paths of pages.
const PAGE_ENDINGS: [&str; 11] = [
    "php", "html", "htm", "aspx", "asp", "jsp", "do", "cgi", "json", "xml", "action",
];
/// Endings of files that are part of the application, and that no visitor makes.
const STATIC_ENDINGS: [&str; 9] = [
    "js", "mjs", "css", "map", "woff", "woff2", "ttf", "eot", "ico",
];
/// These set the names of files, and their stems, apart from other names.
const FILE: u64 = 1;
const STEM: u64 = 3;
/// The kind of all revisions, whose numbers are not those of their things.
const VERSION: Key = 2;
pub(super) const MAX_NAMES_REMEMBERED: usize = 1 << 14;

pub(super) fn text_key(text: &str) -> Key {
    xxh3_64(text.as_bytes())
}

/// Makes keys that differ from host to host.
#[derive(Clone, Copy)]
pub(super) struct Keys {
    pub host: Key,
}

impl Keys {
    pub fn on(host: Option<&str>) -> Self {
        Self {
            host: text_key(host.unwrap_or_default().trim_start_matches("www.")),
        }
    }

    #[inline]
    pub fn of_tag(self, tag: &str) -> Key {
        text_key(tag) ^ self.host
    }

    /// Equal for a title and the slug that is made of it.
    pub fn of_name(self, name: &str) -> Option<Key> {
        let ascii = deunicode::deunicode_with_tofu_cow(name, "");
        let letters = ascii
            .bytes()
            .filter(u8::is_ascii_alphanumeric)
            .map(|byte| byte.to_ascii_lowercase());
        let letters: Vec<u8> = letters.collect();
        letters
            .iter()
            .any(u8::is_ascii_alphabetic)
            .then(|| key(xxh3_64(&letters), self.host))
    }

    /// Equal for an upload and for the stored file, wherever that lies.
    pub fn of_file(self, path: &str) -> Option<Key> {
        Some(key(self.of_name(file_name(path))?, FILE))
    }

    /// The stem of a file's name, and that without a suffix: `photo_x7Kq2` and `photo` for `photo_x7Kq2.width-200.png`.
    pub fn of_stems(self, path: &str) -> impl Iterator<Item = Key> {
        let stem = file_name(path).split('.').next().unwrap_or_default();
        let stems = [
            Some(stem),
            stem.rsplit_once(['_', '-']).map(|(start, _)| start),
        ];
        stems
            .into_iter()
            .filter_map(move |stem| Some(key(self.of_name(stem?)?, STEM)))
    }

    /// A login keeps its e-mail address, and any other request has what stands in for it.
    pub fn of_account(self, account: &str, entry: &Capture) -> Key {
        if !account.contains('@') {
            return self
                .of_name(account)
                .unwrap_or_else(|| self.of_tag(account));
        }
        match entry.accounts.iter().find(|(_, real)| real == account) {
            Some((stand_in, _)) => self.of_tag(stand_in),
            None if is_made_up_email(account) => self.of_tag(account),
            None => self.of_tag(&().made_up_email(account)),
        }
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', ':', '\\']).next().unwrap_or(path)
}

fn ending(name: &str) -> Option<&str> {
    let (_, ending) = name.rsplit_once('.')?;
    let is_ending = (2..=5).contains(&ending.len())
        && ending.starts_with(char::is_alphabetic)
        && ending.bytes().all(|byte| byte.is_ascii_alphanumeric());
    is_ending.then_some(ending)
}

pub(super) fn is_static_file(target: &str) -> bool {
    let path = target.split('?').next().unwrap_or_default();
    ending(path).is_some_and(|ending| STATIC_ENDINGS.contains(&ending))
}

pub(super) fn is_file_name(name: &str) -> bool {
    !name.contains('@') && ending(name).is_some_and(|ending| !PAGE_ENDINGS.contains(&ending))
}

pub(super) fn without_page_ending(name: &str) -> &str {
    match ending(name).filter(|ending| PAGE_ENDINGS.contains(ending)) {
        Some(ending) => &name[..name.len() - ending.len() - 1],
        None => name,
    }
}

/// The kind of thing that a name speaks of: `post` for `blog_post_id`, `posts` and `createPost`.
pub(super) fn kind_in(name: &str) -> Option<Key> {
    thread_local! {
        /// An application has few such names, and each request repeats them.
        static KINDS: RefCell<HashMap<Key, Option<Key>>> = RefCell::default();
    }
    KINDS.with_borrow_mut(|kinds| {
        if kinds.len() == MAX_NAMES_REMEMBERED {
            kinds.clear();
        }
        *kinds.entry(text_key(name)).or_insert_with(|| {
            let words = kinds_in(without_page_ending(name));
            let kind = words.iter().rfind(|word| !VERBS.contains(&word.as_str()));
            kind.map(|kind| text_key(kind))
        })
    })
}

/// What kind of thing an id is.
#[derive(Clone, Default)]
pub(super) struct Kinds {
    pub own: Key,
    /// The kinds of the segments before, nearest first.
    pub outer: Vec<Key>,
}

impl Kinds {
    pub fn only(own: Key) -> Self {
        Self {
            own,
            outer: Vec::new(),
        }
    }

    /// The kind that all of the path makes, where it has more than one.
    pub fn of_path(&self) -> Option<Key> {
        (!self.outer.is_empty()).then(|| self.outer.iter().copied().fold(self.own, key))
    }

    /// For the field at `address` in a request or a link whose path has the shape `path`.
    pub fn of_field(path: &str, address: &str, name: &str) -> Self {
        let address = address.split('#').next().unwrap_or(address);
        if let Some(position) = address.strip_prefix("path:").and_then(|at| at.parse().ok()) {
            let before: Vec<&str> = path.split('/').take(position).collect();
            let named = before.iter().rev().take_while(|segment| **segment != "*");
            let mut kinds = named.filter_map(|segment| kind_in(segment));
            let own = kinds
                .next()
                .unwrap_or_else(|| text_key(before.last().unwrap_or(&"")));
            return Self {
                own,
                outer: kinds.collect(),
            };
        }
        Self::only(kind_around(address, name).unwrap_or_else(|| kind_at_end(path)))
    }

    /// For the values in a place. Without one of its own, a place has the kind of its request.
    pub fn of_place(place: &str) -> Option<Self> {
        let (sort, detail) = place.split_once(':')?;
        match (sort, detail.split_once('>')) {
            ("link" | "location", Some((path, address))) => {
                Some(Self::of_field(path, address, name_of(place)))
            }
            _ => kind_around(place, name_of(place)).map(Self::only),
        }
    }
}

/// Whether two places are links with one id each, and of one kind.
pub(crate) fn link_to_the_same(one: &str, other: &str) -> bool {
    let kind = |place: &str| {
        let has_one_id = place.starts_with("link:") && place.matches('*').count() == 1;
        Some(Kinds::of_place(place).filter(|_| has_one_id)?.own)
    };
    kind(one).is_some_and(|own| Some(own) == kind(other))
}

/// The kind in a field's name, or else in the nearest JSON key around it.
pub(super) fn kind_around(address: &str, name: &str) -> Option<Key> {
    let pointer = address
        .rsplit('>')
        .next()
        .and_then(|last| last.strip_prefix("json:"));
    if words(name)
        .iter()
        .any(|word| ["rev", "revision", "version"].contains(&word.as_str()))
    {
        return Some(VERSION);
    }
    kind_in(name).or_else(|| pointer?.rsplit('/').find_map(kind_in))
}

/// `comment` for `/posts/*/comments`, and `post` for `/posts/*/edit`.
pub(super) fn kind_at_end(path: &str) -> Key {
    let last = || {
        text_key(
            path.rsplit('/')
                .find(|segment| *segment != "*")
                .unwrap_or_default(),
        )
    };
    path.rsplit('/').find_map(kind_in).unwrap_or_else(last)
}
