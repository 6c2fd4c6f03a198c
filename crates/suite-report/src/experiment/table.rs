//! A table, as Markdown and as CSV.

pub(super) struct Table {
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            rows: vec![columns.into_iter().map(Into::into).collect()],
        }
    }

    pub fn push(&mut self, cells: impl IntoIterator<Item = String>) {
        self.rows.push(Vec::from_iter(cells));
    }

    pub fn markdown(&self) -> String {
        let line = |row: &Vec<String>| {
            let cells: Vec<_> = row.iter().map(|cell| plain(cell)).collect();
            format!("| {} |\n", cells.join(" | "))
        };
        let rule = format!("|{}\n", "---|".repeat(self.rows[0].len()));
        [line(&self.rows[0]), rule]
            .into_iter()
            .chain(self.rows[1..].iter().map(line))
            .collect()
    }

    pub fn csv(&self) -> String {
        let cell = |cell: &String| {
            // A spreadsheet would run a name that starts like a formula.
            let guard = if cell.starts_with(['=', '+', '-', '@', '\t', '\r']) {
                "'"
            } else {
                ""
            };
            match cell.contains([',', '"', '\n', '\r']) {
                true => format!("\"{guard}{}\"", cell.replace('"', "\"\"")),
                false => format!("{guard}{cell}"),
            }
        };
        self.rows
            .iter()
            .map(|row| row.iter().map(cell).collect::<Vec<_>>().join(",") + "\n")
            .collect()
    }
}

/// Text that Markdown shows as it is.
pub(super) fn plain(text: &str) -> String {
    let escaped = |character: char| match character {
        '\\' | '|' | '<' | '[' | '*' | '`' | '&' => format!("\\{character}"),
        '\n' | '\r' => " ".to_owned(),
        _ => character.to_string(),
    };
    text.chars().map(escaped).collect()
}
