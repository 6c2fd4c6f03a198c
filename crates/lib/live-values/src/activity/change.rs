//! What a request does, and what a write may make.

use request_fields::{Part, Syntax, graphql_operation, visit_request};
use session_needs::{Account, Change, Key, Mention, Name, key};
use suite_records::{Body, Request, header};
use suite_redaction::{Sensitivity, looks_like_token, sensitivity, words};

use super::Sent;
use super::keys::{kind_in, text_key};
use super::mentions::{MAX_NAME_BYTES, names_a_name};
use crate::affinity::Use;
use crate::html::MAX_LABEL_BYTES;
use crate::purpose::{Purpose, action_words, says_login, says_logout};
use crate::shape::{is_number, label, may_vary};

/// A POST with one of these in its action stores nothing.
const READING_WORDS: [&str; 9] = [
    "diff",
    "preview",
    "search",
    "validate",
    "ping",
    "heartbeat",
    "autocomplete",
    "suggest",
    "query",
];
const CREATING_WORDS: [&str; 4] = ["add", "new", "create", "copy"];
const REMOVING_WORDS: [&str; 4] = ["delete", "remove", "destroy", "trash"];
/// A field with one of these in its name is a button, or sets the state of a thing.
#[rustfmt::skip]
const STATE_WORDS: [&str; 22] = [
    "action", "status", "state", "visibility", "publish", "published", "unpublish", "approve", "reject", "delete",
    "remove", "cancel", "close", "reopen", "archive", "restore", "submit", "preview", "draft", "lock", "active", "enabled",
];
/// Besides a name, such a field may become the text of a link.
const TEXT_WORDS: [&str; 7] = [
    "text",
    "body",
    "content",
    "caption",
    "description",
    "comment",
    "message",
];
const MAX_NAMES: usize = 32;

pub(super) struct Action {
    /// Equal for requests that do the same to different things.
    pub key: Key,
    /// Whether it may change the application's data.
    pub writes: bool,
    /// Whether it logs in or out.
    pub changes_visitor: bool,
    /// The name of a GraphQL operation, which then says more than the path.
    pub operation: Option<String>,
    words: Vec<String>,
}

impl Action {
    pub fn of(request: &Request, fields: &[Use], path: &str, purpose: Purpose) -> Self {
        let mut own_key = key(text_key(&request.method), text_key(path));
        let guards_forgery = |field: &Use| {
            field.part == Part::Query
                && sensitivity(&field.key) == Some(Sensitivity::Token)
                && !field.key.to_ascii_lowercase().contains("sess")
        };
        let is_guarded_link =
            || matches!(request.status, Some(302 | 303)) && fields.iter().any(guards_forgery);
        if request.write_method().is_none() && !is_guarded_link() {
            return Self {
                key: own_key,
                writes: false,
                changes_visitor: matches!(purpose, Purpose::Login { .. }),
                operation: None,
                words: Vec::new(),
            };
        }
        let mut own_words = action_words(request);
        for field in fields.iter().filter(|field| {
            !matches!(field.part, Part::Path | Part::Header) && field.value.len() <= 64
        }) {
            let name = words(&field.key);
            if name.iter().any(|word| STATE_WORDS.contains(&word.as_str()))
                || ["true", "false"].contains(&&*field.value)
            {
                own_key = key(
                    own_key,
                    text_key(&[name.concat(), words(&field.value).concat()].join("=")),
                );
                own_words.extend(
                    name.into_iter()
                        .filter(|word| word == "preview" || word == "delete"),
                );
            }
        }
        let document = fields
            .iter()
            .find(|field| field.key == "query" && !field.address.contains('>'));
        let operation = document.and_then(|field| graphql_operation(&field.value));
        let is_graphql_query =
            operation.is_some() && document.is_some_and(|field| !field.value.contains("mutation"));
        let changes_visitor = match purpose {
            Purpose::Login { .. } => true,
            Purpose::SetsPassword { .. } => false,
            _ => says_login(&own_words) || says_logout(&own_words),
        };
        let only_reads = is_graphql_query
            || own_words
                .iter()
                .any(|word| READING_WORDS.contains(&word.as_str()));
        Self {
            key: key(own_key, text_key(&own_words.concat())),
            writes: !changes_visitor && !only_reads,
            changes_visitor,
            operation: operation.map(str::to_owned),
            words: own_words,
        }
    }

    fn has_word(&self, wanted: &[&str]) -> bool {
        self.words
            .iter()
            .any(|word| wanted.contains(&word.as_str()))
    }
}

impl Sent<'_> {
    pub(super) fn change(&self, mentions: &[Mention]) -> Option<Change> {
        let request = &self.entry.request;
        if !self.action.writes {
            return None;
        }
        let path = self.action.operation.as_deref().unwrap_or(&self.path);
        let creates = self.action.has_word(&CREATING_WORDS);
        // `/posts/*/edit` adds no post.
        let last_segments = path
            .rsplit('/')
            .take_while(|segment| creates || *segment != "*");
        let is_echo = |field: &Use| {
            request.live.iter().any(|live| {
                live.field == field.address && !live.listed && live.place.starts_with("input:")
            })
        };
        let sent = self.fields.iter().filter(|field| {
            field.part != Part::Header && field.value.len() <= 64 && may_vary(&field.value)
        });
        let ids = sent.clone().filter(|field| field.part != Part::Path);
        let mut change = Change {
            sent: sent
                .map(|field| self.keys.of_tag(&field.tag))
                .take(MAX_NAMES)
                .collect(),
            values: ids
                .filter(|field| !field.value.contains(['{', ' ']) && !is_echo(field))
                .map(|field| self.keys.of_tag(&field.tag))
                .take(MAX_NAMES)
                .collect(),
            kinds: last_segments
                .filter_map(kind_in)
                .take(if creates { usize::MAX } else { 1 })
                .collect(),
            creates,
            removes: request.write_method() == Some("DELETE")
                || self.action.has_word(&REMOVING_WORDS),
            empties: saves_no_text(request),
            ..Change::default()
        };
        let typed_words = self.read_typed(&mut change);
        self.read_uploads(&mut change);
        let name = |key| Name { key, offered: None };
        change
            .names
            .extend(self.slug_redirected_to(&typed_words).map(name));
        if request.method == "PUT" && request.status == Some(201) {
            let own = mentions.iter().rfind(|mention| mention.is_subject);
            change
                .names
                .extend(own.and_then(|own| own.keys.first().copied()).map(name));
        }
        if matches!(self.purpose, Purpose::SetsPassword { .. }) {
            let accounts = self.account_fields().map(|field| Account {
                key: self.keys.of_account(&field.value, self.entry),
                place: field
                    .value
                    .contains('@')
                    .then(|| format!("{}{}", crate::SENT, field.address)),
            });
            change.accounts = accounts.collect();
        }
        Some(change)
    }

    /// Notes the names and titles that the visitor typed, and gives the words in them.
    fn read_typed(&self, change: &mut Change) -> Vec<String> {
        let is_tied = |field: &Use| {
            self.entry
                .request
                .live
                .iter()
                .any(|live| live.field == field.address)
        };
        let typed = self.fields.iter().filter(|field| {
            matches!(
                field.part,
                Part::Form | Part::Multipart | Part::Json | Part::Text | Part::Query
            ) && !field.address.starts_with("header:")
                && !field.value.contains(['{', '@'])
                && !is_number(&field.value)
        });
        let mut typed_words = Vec::new();
        for field in typed {
            let is_name = names_a_name(&field.key);
            let is_text = || {
                words(&field.key)
                    .last()
                    .is_some_and(|last| TEXT_WORDS.contains(&last.as_str()))
            };
            let is_short = field.value.len() <= MAX_NAME_BYTES;
            if change.titles.len() == MAX_NAMES
                || !(is_name || is_text() || (is_short && looks_like_token(&field.value)))
                || is_tied(field)
            {
                continue;
            }
            let start = field.value[..field.value.floor_char_boundary(MAX_LABEL_BYTES)].trim();
            change
                .titles
                .extend(Some(label([start])).filter(|&title| title != label([""])));
            typed_words.extend(words(start));
            if is_short && !is_text() {
                let offered = self.keys.of_tag(&field.tag);
                let names = self.keys.of_name(&field.value).into_iter();
                // An id that the client drew at random is known by its very value.
                let names = names.chain(looks_like_token(&field.value).then_some(offered));
                change.names.extend(names.map(|key| Name {
                    key,
                    offered: Some(offered),
                }));
            }
        }
        typed_words
    }

    fn read_uploads(&self, change: &mut Change) {
        let is_multipart = self
            .entry
            .request
            .headers
            .iter()
            .any(|(_, value)| value.starts_with("multipart/"));
        if !is_multipart {
            return;
        }
        visit_request(&self.entry.request, |_, field| {
            if field.part == Part::FileName && change.names.len() < 2 * MAX_NAMES {
                change
                    .uploads
                    .extend(self.keys.of_stems(field.value).take(1));
                let key = self.keys.of_file(field.value);
                change
                    .names
                    .extend(key.map(|key| Name { key, offered: None }));
            }
        });
    }

    /// The end of the redirect, if the application made it of what was typed. `/thanks` is no slug.
    fn slug_redirected_to(&self, typed_words: &[String]) -> Option<Key> {
        let redirect = self.entry.request.expect.as_ref()?.redirect.as_ref()?;
        let mut segments = redirect.split('?').next()?.rsplit('/');
        let last = segments.find(|segment| kind_in(segment).is_some())?;
        let own_words = words(last);
        let is_typed = own_words
            .iter()
            .filter(|word| typed_words.contains(word))
            .count()
            * 2
            > own_words.len();
        let is_below_the_write = || {
            own_words.len() > 1
                && redirect
                    .strip_prefix(&self.path)
                    .is_some_and(|rest| rest.trim_matches('/') == last)
        };
        self.keys
            .of_name(last)
            .filter(|_| is_typed || is_below_the_write())
    }
}

fn saves_no_text(request: &Request) -> bool {
    let Some(Body::Text(body)) = &request.body else {
        return false;
    };
    let mut is_empty = false;
    if let Some(syntax) = Syntax::of_body(header(&request.headers, "content-type"), body.as_bytes())
    {
        syntax.scan(body.as_bytes(), |field| {
            let is_text = || {
                ["text", "content", "body"]
                    .iter()
                    .any(|end| field.key.ends_with(end))
            };
            is_empty |= field.value.is_empty() && is_text();
        });
    }
    is_empty
}
