//! The fields of a request that can be live, each with an address of its own.

use foldhash::HashMap;
use request_fields::{Field, Part, WHOLE_NAME, split_origin, visit_request};
use suite_records::{REFERER, Request};
use suite_redaction::{is_placeholder, is_random_name, split_credentials};

/// The place that holds a request's own target.
pub(crate) const OWN_TARGET: &str = "target:";

/// With a field's address after it, the place of what the request itself sent there.
pub const SENT: &str = "sent:";

/// Later fields of a request are sent as recorded.
const MAX_FIELDS: usize = 20_000;

/// Numbers the repeats of an address within one request: `form:id`, `form:id#2`.
#[derive(Default)]
pub struct Addresses {
    seen: HashMap<String, u32>,
    fields: usize,
}

impl Addresses {
    /// The next field's own address, or none if it is never live.
    pub fn next(&mut self, address: &str, field: &Field) -> Option<String> {
        let is_browsers = [
            "header:cookie",
            "header:user-agent",
            "header:origin",
            "header:referer>",
            "loose:",
        ]
        .iter()
        .any(|own| address.starts_with(own));
        if is_browsers
            || matches!(field.part, Part::File | Part::FileName | Part::Loose)
            || (field.part == Part::Name && !is_live_name(field))
            || self.fields == MAX_FIELDS
        {
            return None;
        }
        let address = match address.strip_suffix(field.name) {
            Some(outer) if is_token_name(field.name) => &format!("{outer}*"),
            _ => address,
        };
        self.fields += 1;
        let count = self.seen.entry(address.to_owned()).or_default();
        *count += 1;
        Some(if *count == 1 {
            address.to_owned()
        } else {
            format!("{address}#{count}")
        })
    }
}

/// Visits each field that can be live, with its own address and its [`offered_part`].
pub(crate) fn each_field(request: &Request, mut visit: impl FnMut(String, &Field, &str)) {
    let mut addresses = Addresses::default();
    visit_request(request, |address, field| {
        if let Some(own) = addresses.next(address, field) {
            visit(own, field, offered_part(address, field));
        }
    });
}

/// What a request holds in a place that starts with [`SENT`].
pub fn sent_value(request: &Request, place: &str) -> Option<String> {
    let (wanted, mut sent) = (place.strip_prefix(SENT)?, None);
    each_field(request, |address, _, value| {
        if address == wanted {
            sent = Some(value.to_owned());
        }
    });
    sent
}

/// The part of a field's value that a response can have offered.
fn offered_part<'a>(address: &str, field: &Field<'a>) -> &'a str {
    if address == REFERER {
        split_origin(field.value).1
    } else {
        split_credentials(field.key, field.value).1
    }
}

/// Whether a field is a plain word in a target. It is the same in every run, wherever a page happened to show it.
pub fn is_word_in_link(address: &str, value: &str) -> bool {
    (address.starts_with("query:") || address.starts_with("path:")) && !crate::may_vary(value)
}

/// Whether a name is a token, or what stands in for one.
pub(crate) fn is_token_name(name: &str) -> bool {
    is_random_name(name) || (name.starts_with("{{") && is_placeholder(name))
}

/// Whether a [`Part::Name`] is an id in brackets or a token, and no long name with digits in it.
pub(crate) fn is_live_name(field: &Field) -> bool {
    if field.name == WHOLE_NAME {
        is_token_name(field.value)
    } else {
        !field.name.starts_with('*')
    }
}

/// A name as a place shows it.
pub(crate) fn steady_name(name: &str) -> &str {
    if is_random_name(name) { "*" } else { name }
}

/// What a place calls its values: `csrf` for `input:csrf`, `id` for `json:/items/*/id`.
pub fn name_of(place: &str) -> &str {
    let (kind, rest) = place.split_once(':').unwrap_or(("", place));
    match kind {
        "link" | "location" => rest
            .split_once('>')
            .map_or(rest, |(_, address)| name_of(address)),
        "json" => rest.rsplit('/').find(|key| *key != "*").unwrap_or_default(),
        _ => rest,
    }
}
