//! What a path says by its shape alone.

use std::borrow::Cow;

use suite_records::scan::{find, find_either};

/// Stands for a folded segment or value.
pub(crate) const ID: &str = "{id}";

/// A target without its query and fragment.
#[inline]
pub(crate) fn path_of(target: &str) -> &str {
    &target[..find_either(target.as_bytes(), b'?', b'#').unwrap_or(target.len())]
}

/// Drops `;jsessionid=…`, and the like, from every segment.
pub(crate) fn without_session_id(path: &str) -> Cow<'_, str> {
    if find(path.as_bytes(), b';').is_none() {
        return path.into();
    }
    let names_session = |parameter: &str| {
        let name = parameter
            .split('=')
            .next()
            .unwrap_or_default()
            .to_ascii_lowercase();
        name.ends_with("sessionid") || name.ends_with("sessid") || name == "sid"
    };
    let segments = path.split('/').map(|segment| {
        let parts = segment.split(';').enumerate();
        let kept = parts.filter(|(place, part)| *place == 0 || !names_session(part));
        kept.map(|(_, part)| part).collect::<Vec<_>>().join(";")
    });
    segments.collect::<Vec<_>>().join("/").into()
}

/// `report.pdf` as `report` and `.pdf`. The extension may be empty.
#[inline]
pub(crate) fn split_extension(segment: &str) -> (&str, &str) {
    let tail = segment
        .bytes()
        .rev()
        .take(12)
        .position(|byte| !byte.is_ascii_alphanumeric());
    match tail.map(|length| segment.len() - length - 1) {
        Some(dot)
            if segment.as_bytes()[dot] == b'.'
                && segment[dot..]
                    .bytes()
                    .any(|byte| byte.is_ascii_alphabetic()) =>
        {
            segment.split_at(dot)
        }
        _ => (segment, ""),
    }
}

/// Styles, scripts, pictures, fonts and media. Documents and archives are left to count,
/// since applications generate them.
pub(crate) fn is_asset(path: &str) -> bool {
    let (_, extension) = split_extension(path);
    let mut lower = [0; 12];
    let lower = &mut lower[..extension.len()];
    lower.copy_from_slice(extension.as_bytes());
    lower.make_ascii_lowercase();
    matches!(
        &*lower,
        b".css"
            | b".js"
            | b".mjs"
            | b".map"
            | b".wasm"
            | b".webmanifest"
            | b".swf"
            | b".xsl"
            | b".png"
            | b".jpg"
            | b".jpeg"
            | b".gif"
            | b".svg"
            | b".ico"
            | b".webp"
            | b".avif"
            | b".bmp"
            | b".xbm"
            | b".tif"
            | b".tiff"
            | b".cur"
            | b".heic"
            | b".woff"
            | b".woff2"
            | b".ttf"
            | b".otf"
            | b".eot"
            | b".mp3"
            | b".wav"
            | b".ogg"
            | b".m4a"
            | b".flac"
            | b".mp4"
            | b".mpg"
            | b".mpeg"
            | b".mov"
            | b".avi"
            | b".webm"
            | b".m4v"
            | b".m4s"
    ) || path == "/robots.txt"
}

/// Appends a path with its id-shaped segments folded.
pub(crate) fn push_folded(path: &str, out: &mut String) {
    if !could_hold_id(path) {
        return out.push_str(path);
    }
    for (place, segment) in path.split('/').enumerate() {
        if place > 0 {
            out.push('/');
        }
        let (stem, extension) = split_extension(segment);
        if is_id(stem) {
            out.push_str(ID);
            out.push_str(extension);
        } else if is_id(segment) {
            out.push_str(ID);
        } else {
            out.push_str(segment);
        }
    }
}

/// Most paths are lower-case words, which need no closer look.
fn could_hold_id(text: &str) -> bool {
    !text
        .bytes()
        .all(|byte| matches!(byte, b'a'..=b'z' | b'/' | b'-' | b'_' | b'.'))
}

fn is_id(text: &str) -> bool {
    could_hold_id(text) && (is_number(text) || is_hex(text) || is_date(text) || is_token(text))
}

fn is_token(text: &str) -> bool {
    // Escapes make any word in another script look random.
    suite_redaction::is_placeholder(text)
        || suite_redaction::is_made_up_email(text)
        || !text.contains('%') && suite_redaction::looks_like_token(text)
}

pub(crate) fn is_number(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// From a short commit hash up, and UUIDs.
fn is_hex(text: &str) -> bool {
    let is_uuid = text.len() == 36
        && [8, 13, 18, 23]
            .iter()
            .all(|&at| text.as_bytes()[at] == b'-');
    text.len() >= 7
        && text
            .bytes()
            .all(|byte| byte.is_ascii_hexdigit() || is_uuid && byte == b'-')
        && (text.len() >= 16 || text.bytes().any(|byte| byte.is_ascii_digit()))
}

/// `2025-03`, `2025-03-10` and `10.03.2025`, with or without a time after it.
fn is_date(text: &str) -> bool {
    let (date, time) = text.split_once('T').unwrap_or((text, ""));
    let mut lengths = date
        .split(['-', '.', '_'])
        .map(|part| if is_number(part) { part.len() } else { 0 });
    let shape = [
        lengths.next(),
        lengths.next(),
        lengths.next(),
        lengths.next(),
    ];
    matches!(
        shape,
        [Some(4), Some(1 | 2), None | Some(1 | 2), None]
            | [Some(1 | 2), Some(1 | 2), Some(4), None]
    ) && time
        .bytes()
        .all(|byte| byte.is_ascii_hexdigit() || b":.+-%Z".contains(&byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folded(path: &str) -> String {
        let mut out = String::new();
        push_folded(&without_session_id(path), &mut out);
        out
    }

    #[test]
    fn ids_are_folded() {
        for id in [
            "7",
            "-1",
            "3f2a9c1",
            "550e8400-e29b-41d4-a716-446655440000",
            "550E8400E29B41D4A716446655440000",
            "2025-03",
            "2025-03-10",
            "10.03.2025",
            "2025-03-10T10%3A00%3A00Z",
            "01ARZ3NDEKTSV4RRFFQ69G5FAV",
        ] {
            assert_eq!(
                folded(&format!("/a/{id}/b/{id}.json")),
                "/a/{id}/b/{id}.json",
                "{id}"
            );
        }
    }

    #[test]
    fn names_are_kept() {
        for path in [
            "/",
            "//",
            "/v1/oauth2/",
            "/api/2.0/index.php",
            "/facade/decaded",
            "/sts-71/é.é",
            "/.env",
            "/a;color=red",
            "/blog/installing-windows-8-consumer-preview.html",
            "/Account/ResetPassword2",
        ] {
            assert_eq!(folded(path), path);
        }
    }

    #[test]
    fn session_ids_are_dropped_in_any_case_and_segment() {
        assert_eq!(
            folded("/cart;JSESSIONID=AB12/7;jsessionid=x;v=1"),
            "/cart/7;v=1"
        );
    }

    #[test]
    fn assets_go_by_the_last_extension() {
        assert!(is_asset("/a/LOGO.PNG") && is_asset("/app.min.js") && is_asset("/f.woff2"));
        assert!(
            !is_asset("/a.png/edit")
                && !is_asset("/a.json")
                && !is_asset("/js")
                && !is_asset("/a.jsp")
        );
    }
}
