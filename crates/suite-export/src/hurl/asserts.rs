//! What Hurl checks of a response: the departures of a replay.

use live_values::path_shape;
use suite_records::{Expected, Request};
use suite_replay::conduct::Recording;

use super::patterns::{MAX_SHAPE_BYTES, PATH_END, in_url, path, without_origin};
use super::syntax::{is_tame, literal, quoted, regex};

/// A body as text. Unlike `body`, it does not fail on bytes that are not of the declared charset.
pub const ANY_BODY: &str = r#"bytes charsetDecode "latin1""#;

/// What follows `HTTP`, and the asserts.
pub fn of(request: &Request) -> (String, Vec<String>) {
    let recording = Recording::of(request);
    let status = match recording.status() {
        Some(status) if recording.is_met_by_200() => {
            let either = format!("status toString matches /^(?:200|{status})$/");
            return ("*".to_owned(), vec![either]);
        }
        Some(status) => status.to_string(),
        None => "*".to_owned(),
    };
    let mut asserts = Vec::new();
    if let Some(expected) = &request.expect {
        if let Some(shape) = &expected.redirect {
            asserts.extend(redirect(shape, &request.target));
        }
        if let Some(media) = expected.media.as_deref().filter(|media| is_tame(media)) {
            asserts.push(media_type(media));
            let is_redirect = recording.status().is_some_and(|status| status / 100 == 3);
            if !is_redirect && request.method != "HEAD" {
                asserts.extend(content(media, expected));
            }
        }
    }
    (status, asserts)
}

fn redirect(shape: &str, target: &str) -> Vec<String> {
    let location = r#"header "Location""#;
    if !shape.starts_with('/') || shape.len() > MAX_SHAPE_BYTES {
        return vec![format!("{location} exists")];
    }
    let (own_path, query) = shape.split_once('?').unwrap_or((shape, ""));
    // A location with no path stays on the request's own.
    let stays = if path_shape(target) == own_path {
        "|^(?:[?#]|$)"
    } else {
        ""
    };
    let pattern = regex(&format!("{}{PATH_END}{stays}", path(own_path, None)));
    let mut asserts = vec![format!("{location} {} matches {pattern}", without_origin())];
    for (name, value) in query.split('&').filter_map(|pair| pair.rsplit_once('=')) {
        let pattern = match value {
            _ if name == "*" => continue,
            "*" | "" => format!("[?&]{}(?:[=&#]|$)", in_url(name)),
            _ => format!("[?&]{}={}(?:[&#]|$)", in_url(name), in_url(value)),
        };
        asserts.push(format!("{location} matches {}", regex(&pattern)));
    }
    asserts
}

/// Servers disagree on what to call a script or an icon, so any type but a document's will do there.
fn media_type(media: &str) -> String {
    let (negation, pattern) = match media.ends_with("html") || media.ends_with("json") {
        true => ("", literal(media)),
        false => ("not ", "[^;]*(?:html|json)".to_owned()),
    };
    let pattern = regex(&format!("(?i)^{pattern} *(?:;|$)"));
    format!(r#"header "Content-Type" {negation}matches {pattern}"#)
}

fn content(media: &str, expected: &Expected) -> Option<String> {
    if media.ends_with("html") {
        (!expected.asks_password).then(no_login_page)
    } else {
        let is_json = media == "application/json" || media.ends_with("+json");
        is_json.then(|| error_report(expected.reports_error))
    }
}

/// A page that offers a logout is blanked, and an empty one gets a tag so that it can be parsed.
fn no_login_page() -> String {
    let logout = regex(r#"(?is).*=["']?[^"'<>\n]*(?:log|sign)[-_ ]?o(?:ut|ff).*|\z"#);
    let inputs = quoted("count(//input[@type='password'][@name or @id])");
    format!(r#"{ANY_BODY} replaceRegex {logout} "<p>" xpath {inputs} == 0 # no login page"#)
}

/// The body is put in a list, so that a filter can test it and an empty one is JSON too.
fn error_report(is_recorded: bool) -> String {
    let is_set = |at: &str| format!("{at}==true||{at}>0||{at}<0||{at}>''");
    let has_any = |at: &str| format!("{}||{at}..[?{}]", is_set(at), is_set("@"));
    let signs = [
        "@.ok==false||@.success==false||@.authenticated==false".to_owned(),
        "match(@.status,'error|fail|failed|failure')".to_owned(),
        has_any("@.error"),
        has_any("@.errors"),
    ];
    let filter = quoted(&format!("$[?{}]", signs.join("||")));
    let (predicate, meaning) = match is_recorded {
        true => ("exists", "an error is reported"),
        false => ("not exists", "no error is reported"),
    };
    let whole = regex(r"(?s)^[^\[{]*(.*)");
    format!(r#"{ANY_BODY} replaceRegex {whole} "[$1]" jsonpath {filter} {predicate} # {meaning}"#)
}
