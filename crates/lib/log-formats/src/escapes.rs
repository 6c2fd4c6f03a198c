//! Undoes the escapes that servers put in their logs.

use crate::scan;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Escapes {
    #[default]
    None,
    /// Apache's `\"` and `\xhh`, nginx's `\xHH` and Tomcat's `\u00hh`.
    Backslash,
    /// JSON's, and the `\xHH` that nginx writes without `escape=json`.
    Json,
    /// CSV's `""`.
    DoubledQuotes,
    /// HAProxy's `#22`.
    Hash,
    /// W3C's `+` for a space in a header.
    Plus,
    /// IIS decodes a path, and then writes `+` for its spaces.
    PlusInPath,
    /// CloudFront's `%20` in a header. Its older logs have `%2520`.
    Percent,
    /// CloudFront's in a URL, where it encodes the `%` of the client's own escapes again.
    PercentInUrl,
}

/// A byte, and the length of its escape after the lead.
type Undone = Option<(u8, usize)>;

impl Escapes {
    /// The byte that starts an escape.
    #[inline]
    pub(crate) fn lead(self) -> Option<u8> {
        match self {
            Self::None => None,
            Self::Backslash | Self::Json => Some(b'\\'),
            Self::DoubledQuotes => Some(b'"'),
            Self::Hash => Some(b'#'),
            Self::Plus | Self::PlusInPath => Some(b'+'),
            Self::Percent | Self::PercentInUrl => Some(b'%'),
        }
    }

    #[inline]
    pub(crate) fn occur_in(self, text: &[u8]) -> bool {
        self.lead()
            .is_some_and(|lead| scan::find(text, lead).is_some())
    }

    /// Appends `text` as it was before it was logged. What is no escape stays as it is.
    pub(crate) fn undo(self, mut text: &[u8], out: &mut Vec<u8>) {
        while let Some(lead) = self.lead()
            && let Some((plain, escape)) = scan::split_once(text, lead)
        {
            out.extend_from_slice(plain);
            text = &escape[self.undo_one(lead, escape, out)..];
        }
        out.extend_from_slice(text);
    }

    /// Gives the length of the escape after its lead.
    #[inline]
    fn undo_one(self, lead: u8, escape: &[u8], out: &mut Vec<u8>) -> usize {
        let undone = match (self, escape) {
            (Self::None, _) => None,
            (Self::Backslash, _) => backslash(escape),
            (Self::Json, [b'u', ..]) => match json_character(escape) {
                Some((character, length)) => {
                    out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
                    return length;
                }
                None => None,
            },
            (Self::Json, [b'/', ..]) => Some((b'/', 1)),
            (Self::Json, [b'f', ..]) => Some((0x0c, 1)),
            (Self::Json, _) => backslash(escape),
            (Self::DoubledQuotes, _) => escape.starts_with(b"\"").then_some((b'"', 1)),
            (Self::Hash, _) => hex_byte(escape).filter(|(byte, _)| is_escaped_by_haproxy(*byte)),
            // Crawlers sign with ` +http://`, and two spaces are rare.
            (Self::Plus, [b'+', ..]) => {
                out.push(b' ');
                Some((b'+', 1))
            }
            (Self::Plus, _) => Some((b' ', 0)),
            (Self::PlusInPath, _) => {
                out.extend_from_slice(b"%20");
                return 0;
            }
            (Self::Percent, [b'2', b'5', b'2', b'0', ..]) => Some((b' ', 4)),
            (Self::Percent, _) => hex_byte(escape),
            (Self::PercentInUrl, [b'2', b'5', rest @ ..]) => hex_byte(rest).map(|_| (b'%', 2)),
            (Self::PercentInUrl, _) => None,
        };
        let (byte, length) = undone.unwrap_or((lead, 0));
        out.push(byte);
        length
    }
}

#[inline]
fn backslash(escape: &[u8]) -> Undone {
    match escape {
        [byte @ (b'"' | b'\\'), ..] => Some((*byte, 1)),
        [b'x', rest @ ..] => Some((hex_byte(rest)?.0, 3)),
        [b'u', b'0', b'0', rest @ ..] => Some((hex_byte(rest)?.0, 5)),
        [b'n', ..] => Some((b'\n', 1)),
        [b'r', ..] => Some((b'\r', 1)),
        [b't', ..] => Some((b'\t', 1)),
        [b'b', ..] => Some((0x08, 1)),
        [b'v', ..] => Some((0x0b, 1)),
        _ => None,
    }
}

/// `u00e9`, or a pair of surrogates.
fn json_character(escape: &[u8]) -> Option<(char, usize)> {
    let unit = |text: &[u8]| {
        Some(u16::from_be_bytes([
            hex_byte(text)?.0,
            hex_byte(&text[2..])?.0,
        ]))
    };
    let first = unit(&escape[1..])?;
    let second = escape[5..].strip_prefix(b"\\u").and_then(unit);
    let character = char::decode_utf16([first].into_iter().chain(second)).next()?;
    let character = character.unwrap_or(char::REPLACEMENT_CHARACTER);
    Some((character, 6 * character.len_utf16() - 1))
}

fn is_escaped_by_haproxy(byte: u8) -> bool {
    !matches!(byte, b' '..=b'~') || b"\"#{|}".contains(&byte)
}

#[inline]
fn hex_byte(text: &[u8]) -> Undone {
    let value = |digit: &u8| char::from(*digit).to_digit(16);
    let [high, low] = text.first_chunk()?;
    Some(((value(high)? * 16 + value(low)?) as u8, 2))
}
