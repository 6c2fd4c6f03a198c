//! Captures for values whose source the suite does not name, as in sessions from access logs.
//!
//! Hurl fails a capture that finds nothing. So these rewrite a whole response to the value or to
//! nothing, and then put a fallback in place of nothing.

use live_values::{path_shape, redirect_shape};
use request_fields::WHOLE_NAME;
use suite_records::Request;
use suite_redaction::{Sensitivity, sensitivity, words};
use suite_replay::conduct::NOT_FOUND;

use super::asserts::ANY_BODY;
use super::patterns::{MAX_SHAPE_BYTES, RANDOM_NAME, Spot, without_origin};
use super::places::cookie_query;
use super::syntax::{Piece, Template, is_tame, literal, quoted, regex};
use super::variables::{After, Variable, Variables};

/// How many pages before a request are searched for its token, and how many requests for them.
const MAX_PAGES: usize = 6;
const MAX_LOOKED_AT: usize = 300;

#[rustfmt::skip]
const ASSET_ENDINGS: [&str; 14] = [
    "css", "js", "png", "gif", "jpg", "jpeg", "webp", "avif", "svg", "ico", "woff", "woff2", "ttf", "pdf",
];

/// A header against forgery seldom has its input's name.
const FORGERY_NAMES: &str = "[a-z_-]*(?:csrf|xsrf|authenticity|verification)[a-z_-]*|_token";

/// The requests before the present one. Those that are left out are none.
pub type Earlier<'a> = &'a [Option<Request>];

fn is_page(request: &Request) -> bool {
    let path = request.target.split('?').next().unwrap_or_default();
    let ending = path.rsplit('.').next().unwrap_or_default();
    let media = request.expect.as_ref().and_then(|it| it.media.as_deref());
    request.method != "HEAD"
        && !matches!(request.status, Some(204 | 300..=303 | 305..=399 | 404))
        && !ASSET_ENDINGS.contains(&ending.to_ascii_lowercase().as_str())
        && media.is_none_or(|media| ["html", "json", "xml"].iter().any(|it| media.ends_with(it)))
}

fn latest_pages<'a>(earlier: Earlier<'a>) -> impl Iterator<Item = usize> + 'a {
    let latest = earlier.iter().enumerate().rev().take(MAX_LOOKED_AT);
    latest.filter_map(|(index, request)| request.as_ref().is_some_and(is_page).then_some(index))
}

/// The token that the latest page with that name offers. `known` is what an earlier call gave for it.
pub fn token_named(
    name: &str,
    earlier: Earlier,
    mut known: Option<Variable>,
    variables: &mut Variables,
) -> Option<Variable> {
    let pieces: Vec<_> = words(name).iter().map(|word| literal(word)).collect();
    if pieces.is_empty() || !is_tame(name) {
        return None;
    }
    let is_session = pieces.concat().contains("sess");
    let own = format!("[_@]*{}", pieces.join("[-_]?"));
    let guards_forgery = sensitivity(name) == Some(Sensitivity::Token) && !is_session;
    let names = [Some(own.as_str()), guards_forgery.then_some(FORGERY_NAMES)];
    let ways: Vec<_> = match name {
        WHOLE_NAME => vec![format!(
            r#".*?(?:name=["']?{RANDOM_NAME}["'\s]|[?&;]{RANDOM_NAME}=1)"#
        )],
        _ => names.into_iter().flatten().map(ways_to_offer).collect(),
    };
    let groups: String = (1..=3 * ways.len()).map(|n| format!("${n}")).collect();
    let pattern = regex(&format!("(?is)^(?:{})?.*", ways.join("|")));
    let searched = known.as_ref().and_then(|known| known.after);
    let unsearched = latest_pages(earlier).take_while(|&it| Some(After::Request(it)) != searched);
    let pages: Vec<_> = unsearched.take(MAX_PAGES).collect();
    for index in pages.into_iter().rev() {
        let fallback = known.map_or(Piece::Text(NOT_FOUND.into()), |it| Piece::Variable(it.name));
        let query = format!(
            r#"{ANY_BODY} replaceRegex {pattern} "{groups}" htmlUnescape urlDecode {}"#,
            or_else(fallback)
        );
        known = Some(variables.capture(After::Request(index), name, query));
    }
    // With its cookie, an application needs no session id in the URL.
    if let Some(token) = known.as_ref().filter(|_| !is_session) {
        let found = format!("{} != {}", token.query(), quoted(NOT_FOUND));
        variables.assert(token.after?, found);
    }
    known
}

/// Three groups: a tag with the name before the value or after it, a link, or a script.
fn ways_to_offer(name: &str) -> String {
    let named = format!(r#"name=["']?(?:{name})["'\s]"#);
    let value = r#"(?:value|content)=["']?([^"'\s>]+)"#;
    let assigned = format!(r#"[^a-z0-9_](?:{name})(?:=|["']?\s*[:=]\s*["'])([^"'\s&;#?<>]{{4,}})"#);
    format!(".*?(?:{named}[^>]*?{value}|{value}[^>]*?{named}|{assigned})")
}

/// The filters that put a fallback in place of an empty text. A regex would read `$` in it.
fn or_else(fallback: Piece) -> String {
    let fallback = Template(vec![fallback]).between('"');
    format!(r#"replaceRegex /^$/ "\n" replace "\n" {fallback}"#)
}

/// A logged request that has the shape of the redirect before it follows that redirect.
pub fn following_redirect(
    request: &Request,
    (address, recorded): (&str, &str),
    earlier: Earlier,
    variables: &mut Variables,
) -> Option<Variable> {
    let place = format!("{}>{address}", path_shape(&request.target));
    let spot = Spot::parse(&place).filter(|_| !address.contains(['>', '#']))?;
    if redirect_shape("/", &request.target).len() > MAX_SHAPE_BYTES
        || request.target.len() > 2 * MAX_SHAPE_BYTES
        || !is_tame(recorded)
    {
        return None;
    }
    let (pattern, is_plain) = spot.pattern(Some(recorded), Some(&request.target))?;
    let query = format!(
        r#"header "Location" {} replaceRegex {} "$1" {} {}"#,
        without_origin(),
        regex(&format!("{pattern}|^.*")),
        spot.decoding(),
        or_else(Piece::Text(recorded.to_owned())),
    );
    let variable = variables.capture(After::Request(earlier.len() - 1), "next", query);
    Some(Variable {
        is_plain,
        ..variable
    })
}

pub fn may_follow_redirect(request: &Request, earlier: Earlier) -> bool {
    let status = earlier.last().and_then(|last| last.as_ref()?.status);
    request.expect.is_none()
        && request.method == "GET"
        && matches!(status, Some(301..=303 | 307 | 308))
}

/// A script may send a cookie back in a field. Hurl cannot read its jar, only a response that
/// sets the cookie, and the likeliest is that to the latest login, or else the latest HTML page.
pub fn cookie(
    name: &str,
    earlier: Earlier,
    latest_login: Option<usize>,
    variables: &mut Variables,
) -> Option<Variable> {
    let is_html = |&index: &usize| {
        let expected = earlier[index].as_ref().and_then(|it| it.expect.as_ref());
        expected.is_some_and(|expected| expected.media.as_deref() == Some("text/html"))
    };
    let index = latest_login
        .or_else(|| latest_pages(earlier).find(is_html))
        .or_else(|| earlier.iter().position(Option::is_some))?;
    let query = cookie_query(name)?;
    Some(variables.capture(After::Request(index), name, query))
}
