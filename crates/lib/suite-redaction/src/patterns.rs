//! Secrets and personal data that show by their shape, wherever they stand.

use std::borrow::Cow;
use std::net::IpAddr;
use std::sync::LazyLock;

use regex::{Captures, Regex, bytes};
use xxhash_rust::xxh3::xxh3_64;

use crate::address::{remote_address, replace_address};
use crate::quick::may_hold_a_pattern;
use crate::values::{is_card_number, is_iban};
use crate::{Hints, Placeholder, Role, is_made_up_email, made_up_email};

/// In North America, `555-01xx` is set aside for fiction.
const MADE_UP_EXCHANGE: &str = "55501";

/// JSON web tokens, and keys whose issuers give them a prefix.
const CREDENTIAL: &str = concat!(
    r"\b(?:eyJ[\w-]{8,}\.[\w-]{2,}\.[\w-]*",
    r"|(?:[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abpr]-|sk-(?:proj|ant)-|AIza)[\w-]{16,}",
    r"|(?:AKIA|ASIA)[A-Z0-9]{16}\b)",
);

static CREDENTIALS: LazyLock<bytes::Regex> =
    LazyLock::new(|| bytes::Regex::new(&format!("(?-u){CREDENTIAL}")).expect("a valid pattern"));

static PATTERNS: LazyLock<Regex> = LazyLock::new(|| {
    let alternatives = [
        r"(?<placeholder>\{\{[a-z-]+:[\w.@:~$\[\]-]*\}\})",
        r#"(?<login>://[\w.%+~!$-]*(?::(?u:[^/?\#\s"<>{}])*)?@)"#,
        r"(?<bot>\bbot\d+:[\w-]{16,})",
        r"(?<bearer>\bBearer [\w.~+/=-]{16,})",
        r"(?<pem>-----BEGIN [A-Z ]*PRIVATE KEY-----(?:[\w\s+/=:,\\]|-\w)*(?:-----END [A-Z ]*-----)?)",
        &format!("(?<credential>{CREDENTIAL})"),
        r"(?<email>(?u:[\w.%+-]+@(?:[\w-]+\.)+)[A-Za-z]{2,}\b)",
        r"(?<card>\b(?:\d{13,16}|\d{4}[ -]\d{4}[ -]\d{4}[ -]\d{4}|\d{4}[ -]\d{6}[ -]\d{4,5})\b)",
        r"(?<iban>\b[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?\b)",
        r"(?<phone>\B\+[1-9](?:[ .()-]{0,2}\d){8,14}\b|(?:\(\d{3}\) ?|\b\d{3}-)\d{3}-\d{4}\b)",
    ];
    Regex::new(&format!("(?-u){}", alternatives.join("|"))).expect("a valid pattern")
});

/// What is known of the request that a text stands in.
#[derive(Clone, Copy, Default)]
pub(crate) struct Setting<'a> {
    pub client: Option<IpAddr>,
    /// Without them, all e-mail addresses become the same one.
    pub hints: Option<&'a dyn Hints>,
    /// It is kept, even if it is an e-mail address.
    pub account: Option<&'a str>,
    /// Names a secret that fills the whole text.
    pub name: &'a str,
    /// Whether the text is a JSON number.
    pub is_number: bool,
}

/// Free text without e-mail addresses, phone, card and bank numbers,
/// keys of a known shape, and the client's address.
pub fn redact_text<'a>(text: &'a str, client: Option<&str>) -> Cow<'a, str> {
    let setting = Setting {
        client: client.and_then(remote_address),
        ..Setting::default()
    };
    replace_patterns(text, setting).map_or(text.into(), Cow::Owned)
}

/// The JSON web tokens, and the keys with a known prefix, in a text.
pub fn credentials_in(text: &[u8]) -> impl Iterator<Item = &str> {
    CREDENTIALS
        .find_iter(text)
        .filter_map(|found| str::from_utf8(found.as_bytes()).ok())
}

pub(crate) fn replace_patterns(text: &str, setting: Setting) -> Option<String> {
    let replaced = if may_hold_a_pattern(text.as_bytes()) {
        PATTERNS.replace_all(text, |found: &Captures| {
            stand_in(text, found, setting).unwrap_or_else(|| found[0].to_owned())
        })
    } else {
        text.into()
    };
    let without_client = setting
        .client
        .and_then(|client| replace_address(&replaced, client));
    without_client.or_else(|| (replaced != text).then(|| replaced.into_owned()))
}

fn stand_in(text: &str, found: &Captures, setting: Setting) -> Option<String> {
    let whole = found.get_match();
    let value = whole.as_str();
    let is = |group| found.name(group).is_some();
    let secret = |kind| {
        let is_whole_field = value.len() == text.len() && !setting.name.is_empty();
        let role = if setting.is_number {
            Role::SecretNumber
        } else {
            Role::Secret
        };
        Placeholder::new(role, if is_whole_field { setting.name } else { kind }).to_string()
    };
    if is("placeholder")
        || setting
            .account
            .is_some_and(|account| account.eq_ignore_ascii_case(value))
    {
        None
    } else if is("login") {
        Some("://".to_owned())
    } else if is("credential") {
        Some(secret("token"))
    } else if is("bot") {
        Some(format!(
            "bot{}",
            Placeholder::new(Role::Secret, "bot_token")
        ))
    } else if is("bearer") {
        let is_token = crate::looks_like_token(&value["Bearer ".len()..]);
        is_token.then(|| format!("Bearer {}", Placeholder::new(Role::Secret, "authorization")))
    } else if is("pem") {
        Some(secret("private_key"))
    } else if is("email") {
        match setting.hints {
            _ if is_file_name(value) => None,
            Some(_) if is_made_up_email(value) => None,
            Some(hints) => Some(hints.made_up_email(value)),
            None => Some(made_up_email(0)),
        }
    } else if is("card") {
        let is_fraction = text[..whole.start()]
            .strip_suffix('.')
            .is_some_and(|before| before.ends_with(|c: char| c.is_ascii_digit()));
        let digits: Vec<u8> = value.bytes().filter(u8::is_ascii_digit).collect();
        (!is_fraction && is_card_number(&digits)).then(|| secret("card"))
    } else if is("iban") {
        is_iban(value).then(|| secret("iban"))
    } else {
        made_up_phone(value)
    }
}

/// `logo@2x.png` and `lib@1.2.min.js` are no addresses.
fn is_file_name(text: &str) -> bool {
    let extensions = [
        "png", "jpg", "jpeg", "gif", "webp", "avif", "svg", "js", "mjs", "css", "map", "json",
        "tgz",
    ];
    let domain = text.rsplit('@').next().unwrap_or_default();
    domain.starts_with(|c: char| c.is_ascii_digit())
        && domain
            .rsplit('.')
            .next()
            .is_some_and(|last| extensions.contains(&last))
}

/// Replaces the last seven digits. The country and the layout stay, so that forms accept it.
pub(crate) fn made_up_phone(number: &str) -> Option<String> {
    let digits: String = number.chars().filter(char::is_ascii_digit).collect();
    let (kept, own) = digits.split_at(digits.len().checked_sub(7)?);
    if own.starts_with(MADE_UP_EXCHANGE) {
        return None;
    }
    let made_up = format!(
        "{kept}{MADE_UP_EXCHANGE}{:02}",
        xxh3_64(digits.as_bytes()) % 100
    );
    let mut made_up = made_up.chars();
    number
        .chars()
        .map(|character| {
            if character.is_ascii_digit() {
                made_up.next()
            } else {
                Some(character)
            }
        })
        .collect()
}
