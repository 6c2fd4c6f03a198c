//! The ways in which people fill in a cross table.

const YES: [&str; 18] = [
    "x",
    "1",
    "true",
    "yes",
    "y",
    "t",
    "1.0",
    "1,0",
    "*",
    "+",
    "×",
    "✓",
    "✔",
    "wahr",
    "vrai",
    "verdadero",
    "ja",
    "oui",
];
const NO: [&str; 16] = [
    "0", ".", "false", "no", "n", "f", "0.0", "0,0", "-", "–", "—", "falsch", "faux", "falso",
    "nein", "non",
];

/// Whether a cell says that the object has the attribute, if it is a mark at all.
pub(crate) fn meaning(cell: &str) -> Option<bool> {
    let cell = cell.trim();
    let among = |marks: &[&str]| marks.iter().any(|mark| mark.eq_ignore_ascii_case(cell));
    match cell {
        "" | "0" => Some(false),
        _ if among(&YES) => Some(true),
        _ => among(&NO).then_some(false),
    }
}
