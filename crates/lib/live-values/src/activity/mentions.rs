//! The fields of a request that may name a thing.

use request_fields::Part;
use session_needs::{Key, Mention, key};
use suite_records::LiveValue;
use suite_redaction::{Placeholder, Role, Sensitivity, is_made_up_email, sensitivity, words};

use super::Sent;
use super::keys::{Kinds, is_file_name, kind_around, kind_at_end, kind_in, without_page_ending};
use crate::REFERER;
use crate::affinity::{Use, counts_versions};
use crate::fields::name_of;
use crate::purpose::Purpose;
use crate::shape::{is_id_name, is_number, may_vary, path_shape};

/// A longer value is content.
pub(super) const MAX_NAME_BYTES: usize = 200;
/// A request about more things than this is about the first ones.
const MAX_MENTIONS: usize = 200;
const MAX_REQUESTS_BACK: usize = 20;

impl Sent<'_> {
    pub(super) fn mentions(&self) -> Vec<Mention> {
        let has_path_id = self.path.contains('*');
        let fields = self
            .fields
            .iter()
            .filter(|field| field.value.len() <= MAX_NAME_BYTES && field.address != REFERER);
        let mut mentions: Vec<Mention> = fields
            .filter_map(|field| self.mention(field, has_path_id))
            .take(MAX_MENTIONS)
            .collect();
        if matches!(self.purpose, Purpose::Login { .. }) && !self.has_wrong_secret() {
            mentions.extend(self.account_fields().map(|field| Mention {
                keys: vec![self.keys.of_account(&field.value, self.entry)],
                field: field.value.contains('@').then(|| field.address.clone()),
                ..Mention::default()
            }));
        }
        mentions
    }

    fn mention(&self, field: &Use, has_path_id: bool) -> Option<Mention> {
        let tie = self
            .entry
            .request
            .live
            .iter()
            .find(|live| live.field == field.address);
        let tag = self.keys.of_tag(&field.tag);
        let with_value = |keys| Mention {
            keys,
            field: Some(field.address.clone()),
            ..Mention::default()
        };
        if let Some(placeholder) = Placeholder::whole(&field.value) {
            // An invitation or a key that another session was handed.
            let is_handed_on = match placeholder.role {
                Role::Secret => !placeholder.is_password(),
                Role::Token => tie.is_none() && sensitivity(&field.key) != Some(Sensitivity::Token),
                _ => false,
            };
            return is_handed_on.then(|| with_value(vec![tag]));
        }
        let is_in_target =
            matches!(field.part, Part::Path | Part::Query) && !field.address.contains('>');
        if field.address.starts_with("header:")
            || tie.is_some_and(|tie| is_whatever_the_page_has(field, tie))
        {
            return None;
        }
        // As in `?edit[ann]=1`.
        if let Some((_, name)) = field
            .key
            .strip_suffix(']')
            .and_then(|key| key.rsplit_once('['))
            .filter(|_| is_in_target && field.value == "1")
        {
            return Some(Mention {
                keys: vec![self.keys.of_name(name)?],
                ..Mention::default()
            });
        }
        if is_made_up_email(&field.value) {
            return (!self.is_about_the_account())
                .then(|| with_value(vec![self.keys.of_account(&field.value, self.entry)]));
        }
        let is_named_id = field.part == Part::Path || is_id_name(&field.key);
        let is_number = is_number(&field.value);
        let is_id = may_vary(&field.value);
        let mut mention = Mention {
            is_subject: is_named_id
                && (field.part == Part::Path
                    || ((is_in_target || !has_path_id) && !self.is_about_the_account()))
                && !field.address.contains('>')
                && !counts_versions(&field.key),
            is_word: field.part == Part::Path && !is_id,
            is_file: is_in_target && is_file_name(&field.value),
            ..Mention::default()
        };
        if is_id && field.is_distinctive && !is_number {
            mention.keys.push(tag);
        } else if is_id {
            // `book=7` names a book, and `page=2` the second page of a list.
            let names_a_kind = || is_number && words(&field.key).len() == 1 && field.key != "page";
            if !is_named_id && tie.is_none() && !names_a_kind() {
                return None;
            }
            let kinds = self.kinds_of(field);
            let tied = tie
                .and_then(|tie| Kinds::of_place(&tie.place))
                .map(|kinds| kinds.own);
            mention.kinds = [kinds.own]
                .into_iter()
                .chain(tied.filter(|&tied| tied != kinds.own))
                .collect();
            mention.keys = mention.kinds.iter().map(|&kind| key(tag, kind)).collect();
            mention.path_key = kinds.of_path().map(|kind| key(tag, kind));
            mention.outer_keys = kinds.outer.iter().map(|&kind| key(tag, kind)).collect();
            let borrowed = self.borrowed_kind(field);
            mention
                .outer_keys
                .extend(borrowed.map(|kind| key(tag, kind)));
            mention
                .outer_keys
                .extend(field.is_distinctive.then_some(tag));
        } else if !(is_named_id || mention.is_file || (is_in_target && names_a_name(&field.key))) {
            return None;
        } else if field.part == Part::Path {
            mention.is_subject &= kind_in(&field.value).is_some();
        }
        if !is_number && (is_in_target || (is_named_id && self.action.writes)) {
            mention
                .keys
                .extend(self.keys.of_name(without_page_ending(&field.value)));
            mention
                .keys
                .extend(self.keys.of_file(&field.value).filter(|_| mention.is_file));
        }
        if !is_id && (is_in_target || self.action.writes) {
            mention.keys.push(tag);
        }
        if mention.is_file {
            mention.outer_keys = self.keys.of_stems(&field.value).collect();
        }
        let may_change = is_id || field.value.contains('-');
        mention.field = may_change.then(|| field.address.clone());
        (!mention.keys.is_empty()).then_some(mention)
    }

    /// A bare `id` in a write is of the kind of the latest path or JSON answer that had its value.
    fn borrowed_kind(&self, field: &Use) -> Option<Key> {
        if !self.action.writes
            || field.part == Part::Path
            || kind_around(&field.address, &field.key).is_some()
        {
            return None;
        }
        let (entries, uses) = self.earlier;
        let mut recent = entries.iter().zip(uses).rev().take(MAX_REQUESTS_BACK);
        recent.find_map(|(entry, fields)| {
            let path = || path_shape(&entry.request.target);
            if let Some(same) = fields
                .iter()
                .find(|other| other.part == Part::Path && other.tag == field.tag)
            {
                return Some(Kinds::of_field(&path(), &same.address, &same.key).own);
            }
            let (place, _) = entry.offers.iter().find(|(place, offered)| {
                place.starts_with("json:")
                    && offered.iter().any(|it| it.0 == field.tag)
                    && is_id_name(name_of(place))
            })?;
            Some(Kinds::of_place(place).map_or_else(|| kind_at_end(&path()), |kinds| kinds.own))
        })
    }

    /// Such a form may still carry the id of the page that it stood on.
    fn is_about_the_account(&self) -> bool {
        matches!(
            self.purpose,
            Purpose::Login { .. } | Purpose::SetsPassword { .. }
        )
    }

    fn kinds_of(&self, field: &Use) -> Kinds {
        Kinds::of_field(
            self.action.operation.as_deref().unwrap_or(&self.path),
            &field.address,
            &field.key,
        )
    }
}

/// Whether a field's name says that it holds a title, a slug or the like.
pub(super) fn names_a_name(key: &str) -> bool {
    #[rustfmt::skip]
    const WORDS: [&str; 17] = [
        "title", "name", "subject", "headline", "topic", "label", "alias", "tag", "code", "sku", "path", "page",
        "user", "username", "pagename", "project", "category",
    ];
    is_id_name(key)
        || words(key)
            .last()
            .is_some_and(|last| WORDS.contains(&last.as_str()))
}

/// A version or a time in a hidden input. A replay takes the one that is there, whoever wrote last.
fn is_whatever_the_page_has(field: &Use, tie: &LiveValue) -> bool {
    let is_link = ["link:", "location:", "choice:"]
        .iter()
        .any(|sort| tie.place.starts_with(sort));
    !tie.listed
        && !is_link
        && field.part != Part::Path
        && (!is_id_name(&field.key) || counts_versions(&field.key))
}
