//! What a field's name tells of its value.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

/// How much care a field needs, going by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sensitivity {
    /// Goes with an account.
    Password,
    /// A key, a bearer token, a card or bank number.
    Secret,
    /// Handed out by the application: a session id or a token against forgery.
    Token,
    /// `key` or `code`: a secret if its value looks random.
    SecretIfRandom,
    /// `sid`: a session id if its value looks random.
    TokenIfRandom,
    Phone,
    Address,
}

/// Names of one sensitivity.
struct Names {
    sensitivity: Sensitivity,
    /// Found anywhere in the name, once its separators are gone.
    stems: &'static [&'static str],
    /// Found as the name's last word.
    last_words: &'static [&'static str],
}

/// The first that fits decides.
#[rustfmt::skip]
const NAMES: [Names; 7] = [
    Names {
        sensitivity: Sensitivity::Token,
        stems: &[
            "csrf", "xsrf", "nonce", "authenticitytoken", "verificationtoken", "antiforgery",
            "sectok", "edittoken", "logintoken", "formtoken", "formkey", "sesskey", "jsessionid",
            "phpsessid", "aspsessionid", "cftoken",
        ],
        last_words: &["sessid"],
    },
    Names {
        sensitivity: Sensitivity::Password,
        stems: &[
            "password", "passwd", "passphrase", "passcode", "passwort", "kennwort", "motdepasse",
            "contrase", "wachtwoord", "passchk", "oldpass", "newpass", "userpass", "loginpass",
            "passconf", "confirmpass", "pwd",
        ],
        last_words: &["pass", "pw", "psw", "pswd", "pword", "pin", "senha", "mdp"],
    },
    Names {
        sensitivity: Sensitivity::Secret,
        stems: &[
            "secret", "apikey", "accesskey", "privatekey", "authkey", "licensekey", "credential",
            "authorization", "accesstoken", "authtoken", "apitoken", "refreshtoken", "idtoken",
            "cardnum", "ccnum", "creditcard", "securitycode", "accountnum", "bankaccount",
            "routingnum", "sortcode", "recoverycode", "backupcode", "otpcode", "mfacode",
            "samlresponse", "securityanswer",
        ],
        last_words: &["token", "jwt", "bearer", "otp", "totp", "cvv", "cvc", "csc", "iban", "ssn", "cardno"],
    },
    Names {
        sensitivity: Sensitivity::TokenIfRandom,
        stems: &["sessionid", "sessionkey"],
        last_words: &["sid", "session", "sess"],
    },
    Names {
        sensitivity: Sensitivity::SecretIfRandom,
        stems: &["token", "reset", "verify", "confirm", "activat", "invit", "unsubscribe", "magic"],
        last_words: &["key", "auth", "authentication", "sig", "signature", "code", "ticket", "hmac", "appid", "assertion"],
    },
    Names {
        sensitivity: Sensitivity::Phone,
        stems: &["phone", "msisdn", "telefon", "mobile"],
        last_words: &["tel", "fax", "cell"],
    },
    Names {
        sensitivity: Sensitivity::Address,
        stems: &["ipaddr", "remoteaddr", "clientaddr", "clientip", "userip", "remoteip", "forwarded"],
        last_words: &["ip", "addr", "address"],
    },
];

/// `password_hint` and `show_password` speak of a secret without holding it.
#[rustfmt::skip]
const HARMLESS_LAST_WORDS: [&str; 14] = [
    "url", "uri", "type", "length", "policy", "count", "enabled", "required", "strength", "param",
    "name", "expires", "expiry", "label",
];
const SWITCH_FIRST_WORDS: [&str; 6] = ["show", "remember", "has", "is", "use", "max"];

/// `page_token` and `cache_key` open nothing, but `page_access_token` and `cache_password` do.
const OPEN_FIRST_WORDS: [&str; 6] = [
    "page",
    "next",
    "continuation",
    "idempotency",
    "cache",
    "public",
];

/// Whole names, in lower case.
#[rustfmt::skip]
const SESSION_COOKIES: [&str; 14] = [
    "sid", "connect.sid", "sails.sid", "dokuwiki", "cfid", "cftoken", "cakephp", "symfony", "zenid",
    "frontend", "mojolicious", "auth_tkt", ".aspxauth", ".aspnetcore.cookies",
];

/// Finds the stems of every name, and those words that are rare enough to stand for themselves.
static STEMS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let all = NAMES
        .iter()
        .flat_map(|names| names.stems.iter().chain(names.last_words));
    AhoCorasick::builder()
        .ascii_case_insensitive(true)
        .kind(Some(AhoCorasickKind::DFA))
        .prefilter(false)
        .build(all)
        .expect("a few short patterns")
});

/// A quick test that is true of every name with a [`sensitivity`], and of few others.
pub fn may_name_a_secret(name: &[u8]) -> bool {
    let mut letters = [0; 64];
    let mut length = 0;
    for byte in name.iter().filter(|byte| byte.is_ascii_alphabetic()) {
        let Some(slot) = letters.get_mut(length) else {
            return true;
        };
        *slot = *byte;
        length += 1;
    }
    length > 1 && STEMS.is_match(&letters[..length])
}

/// The words of `user[newPassword2]`, in lower case and without digits.
pub fn words(name: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut before = ' ';
    for character in name.chars() {
        if character.is_ascii_alphabetic() {
            let goes_on = before.is_ascii_uppercase()
                || (before.is_ascii_lowercase() && character.is_ascii_lowercase());
            match words.last_mut() {
                Some(word) if goes_on => word.push(character.to_ascii_lowercase()),
                _ => words.push(character.to_ascii_lowercase().into()),
            }
        }
        before = character;
    }
    words
}

/// What a name says of its value, if anything.
pub fn sensitivity(name: &str) -> Option<Sensitivity> {
    if !may_name_a_secret(name.as_bytes()) {
        return None;
    }
    if name == "_token" {
        return Some(Sensitivity::Token);
    }
    let words = words(name);
    let (first, last) = (words.first()?.as_str(), words.last()?.as_str());
    if HARMLESS_LAST_WORDS.contains(&last) {
        return None;
    }
    let joined = words.concat().replace("secretary", "");
    let repeats = ["confirm", "confirmation", "again", "repeat", "code"].contains(&last);
    let before_last = words.iter().rev().nth(1).filter(|_| repeats);
    let has_stem = |names: &Names| names.stems.iter().any(|stem| joined.contains(stem));
    let fits = |names: &&Names| {
        has_stem(names)
            || names.last_words.contains(&last)
            || before_last.is_some_and(|word| names.last_words.contains(&word.as_str()))
    };
    // `reset_password_token` is handed out, and not typed.
    let is_handed_out = |names: &&Names| {
        names.sensitivity == Sensitivity::Password && ["token", "key", "id"].contains(&last)
    };
    let found = NAMES
        .iter()
        .filter(|names| !is_handed_out(names))
        .find(fits)?;
    // `user[password]` is a field of `user`, whatever that is called.
    let starts_with = |words: &[&str]| !name.contains(['[', '.']) && words.contains(&first);
    match found.sensitivity {
        // `remember_token` logs a visitor in.
        Sensitivity::Secret if starts_with(&SWITCH_FIRST_WORDS) => {
            Some(Sensitivity::SecretIfRandom)
        }
        _ if starts_with(&SWITCH_FIRST_WORDS) => None,
        Sensitivity::Password => Some(Sensitivity::Password),
        Sensitivity::Secret | Sensitivity::Token if has_stem(found) => Some(found.sensitivity),
        _ if starts_with(&OPEN_FIRST_WORDS) => None,
        other => Some(other),
    }
}

/// Whether a field of this name holds a password, a key or a token, whatever its value.
pub fn is_secret_name(name: &str) -> bool {
    matches!(
        sensitivity(name),
        Some(Sensitivity::Password | Sensitivity::Secret | Sensitivity::Token)
    )
}

/// Whether a cookie of this name is known to identify a session.
pub fn is_session_cookie(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let name = name
        .trim_start_matches("__host-")
        .trim_start_matches("__secure-");
    // Analytics keep sessions of their own, which outlive logins and span users.
    let is_analytics = [
        "_hj",
        "_ga",
        "_pk",
        "_uet",
        "ai_session",
        "sbjs",
        "intercom",
        "ajs_",
    ]
    .iter()
    .any(|prefix| name.starts_with(prefix));
    let is_about_one = ["csrf", "xsrf", "expir", "count", "time", "start", ".sig"]
        .iter()
        .any(|stem| name.contains(stem));
    let is_named_so = name.contains("sess")
        || name.ends_with("_sid")
        || name.ends_with("-sid")
        || name.starts_with("wordpress_logged_in")
        || name.starts_with(".aspnetcore.identity.application");
    SESSION_COOKIES.contains(&name) || (is_named_so && !is_analytics && !is_about_one)
}

/// How likely a field is to name the account that a password goes with. More is likelier.
pub fn account_rank(name: &str) -> Option<u8> {
    let words = words(name);
    let joined = words.concat();
    let ends_with = |endings: &[&str]| endings.iter().any(|ending| joined.ends_with(ending));
    if ends_with(&["username", "loginname", "accountname", "userlogin"]) {
        return Some(4);
    }
    match words.last()?.as_str() {
        "login" | "user" | "u" | "log" | "usr" | "uname" | "account" | "identifier"
        | "identity" | "uid" => Some(3),
        _ if ends_with(&["mail", "emailaddress"]) => Some(2),
        _ if ends_with(&["userid", "loginid", "phone", "mobile"]) || joined == "name" => Some(1),
        _ => None,
    }
}
