//! Numbers and foreign text as messages show them.

/// `1234567` as `1,234,567`.
pub fn grouped(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// `1 session`, `2,000 sessions`.
pub fn counted(number: u64, noun: &str) -> String {
    let plural = if number == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", grouped(number))
}

/// Spells out control characters and those that turn the text around them, so that text from a
/// log cannot drive a terminal or pass for other text.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() && !matches!(character, '\n' | '\t') {
            shown.extend(character.escape_default());
        } else if matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            shown.extend(character.escape_unicode());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// The start of a text, with an ellipsis if there was more.
pub fn start_of(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// The end of a text, with an ellipsis if there was more.
pub fn end_of(text: &str, characters: usize) -> String {
    match text.char_indices().nth_back(characters) {
        Some((at, last_dropped)) => format!("…{}", &text[at + last_dropped.len_utf8()..]),
        None => text.to_owned(),
    }
}

/// A line of a message may quote megabytes of input. Its place is at its start, and its cause often at its end.
pub(crate) fn bounded(line: &str) -> String {
    const KEPT_AT_EACH_END: usize = 500;
    match line.chars().nth(2 * KEPT_AT_EACH_END) {
        Some(_) => start_of(line, KEPT_AT_EACH_END) + " " + &end_of(line, KEPT_AT_EACH_END),
        None => line.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_grouped_and_agree_with_their_noun() {
        assert_eq!(counted(1, "row"), "1 row");
        assert_eq!(counted(1_234_567, "row"), "1,234,567 rows");
    }

    #[test]
    fn texts_are_cut_between_characters() {
        assert_eq!([start_of("éàü", 2), start_of("éàü", 3)], ["éà…", "éàü"]);
        assert_eq!([end_of("éàü", 2), end_of("éàü", 3)], ["…àü", "éàü"]);
    }

    #[test]
    fn escape_sequences_are_spelled_out() {
        assert_eq!(printable("é\x1b[2J\r\n"), "é\\u{1b}[2J\\r\n");
        assert_eq!(printable("a\0\u{202e}b"), "a\\u{0}\\u{202e}b");
    }
}
