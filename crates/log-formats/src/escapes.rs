//! Undoes the escapes that servers put in their logs.

use crate::scan;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Escapes {
    #[default]
    None,
    /// Apache's `\"` and `\xhh`, nginx's `\xHH` and Tomcat's `\u00hh`.
    Backslash,
}

impl Escapes {
    /// The byte that starts an escape.
    #[inline]
    pub(crate) fn lead(self) -> Option<u8> {
        match self {
            Self::None => None,
            Self::Backslash => Some(b'\\'),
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
            let (byte, length) = backslash(escape).unwrap_or((lead, 0));
            out.push(byte);
            text = &escape[length..];
        }
        out.extend_from_slice(text);
    }
}

fn backslash(escape: &[u8]) -> Option<(u8, usize)> {
    Some(match escape {
        [b'x', high, low, ..] => (hex_byte(*high, *low)?, 3),
        [b'u', b'0', b'0', high, low, ..] => (hex_byte(*high, *low)?, 5),
        [byte @ (b'"' | b'\\'), ..] => (*byte, 1),
        [b'n', ..] => (b'\n', 1),
        [b'r', ..] => (b'\r', 1),
        [b't', ..] => (b'\t', 1),
        _ => return None,
    })
}

fn hex_byte(high: u8, low: u8) -> Option<u8> {
    let value = |digit: u8| char::from(digit).to_digit(16);
    Some((value(high)? * 16 + value(low)?) as u8)
}
