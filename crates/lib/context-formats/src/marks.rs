//! The ways in which people fill in a cross table.

#[rustfmt::skip]
const YES: [&str; 15] = [
    "x", "true", "yes", "y", "t", "*", "+", "×", "✓", "✔", "wahr", "vrai", "verdadero", "ja", "oui",
];
#[rustfmt::skip]
const NO: [&str; 13] = [
    ".", "false", "no", "n", "f", "-", "–", "—", "falsch", "faux", "falso", "nein", "non",
];

/// Whether a cell says that the object has the attribute, if it is a mark at all.
pub(crate) fn meaning(cell: &str) -> Option<bool> {
    let cell = cell.trim();
    let among = |marks: &[&str]| marks.iter().any(|mark| mark.eq_ignore_ascii_case(cell));
    match cell {
        "" | "0" => Some(false),
        "1" => Some(true),
        _ if among(&YES) => Some(true),
        _ if among(&NO) => Some(false),
        // A spreadsheet may format them as 1.00 or 0,0.
        _ => match cell.replace(',', ".").parse() {
            Ok(0.0f64) => Some(false),
            Ok(1.0) => Some(true),
            _ => None,
        },
    }
}
