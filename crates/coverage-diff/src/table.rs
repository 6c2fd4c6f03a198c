//! The difference as people read it.

use std::cmp::Reverse;
use std::io::{self, Write};

use suite_cli::{counted, grouped, printable};
use suite_records::{CoverageCounts, LineRange, spell_ranges};

use crate::Difference;

const RANGES_SHOWN: usize = 6;

/// One row for each file that changed, the greatest loss first.
pub(crate) fn write(out: &mut impl Write, difference: &Difference) -> io::Result<()> {
    let all = difference.files.iter();
    let mut changed: Vec<_> = all
        .filter(|file| file.counts.lost + file.counts.gained > 0)
        .collect();
    changed.sort_by_key(|file| Reverse(file.counts.lost));

    let mut rows = vec![["File", "A", "B", "Lost", "Gained", "Lost lines"].map(str::to_owned)];
    for file in changed {
        rows.push(row(printable(&file.file), &file.counts, &file.lost_lines));
    }
    let summary = &difference.summary;
    let total = format!("Total of {}", counted(summary.files, "file"));
    rows.push(row(total, &summary.counts, &[]));

    let width = |column: usize| {
        rows.iter()
            .map(|row| row[column].chars().count())
            .max()
            .unwrap_or(0)
    };
    let [file_width, a_width, b_width, lost_width, gained_width] = [0, 1, 2, 3, 4].map(width);
    for [file, a, b, lost, gained, lines] in &rows {
        let line = format!(
            "{}  {a:>a_width$}  {b:>b_width$}  {lost:>lost_width$}  {gained:>gained_width$}  {lines}",
            // A format's own width cannot be as long as a path may be.
            file.clone() + &" ".repeat(file_width - file.chars().count()),
        );
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}

fn row(name: String, counts: &CoverageCounts, lost_lines: &[LineRange]) -> [String; 6] {
    [
        name,
        share(counts.a_covered, counts.a_total),
        share(counts.b_covered, counts.b_total),
        grouped(counts.lost),
        grouped(counts.gained),
        spell_ranges(lost_lines, RANGES_SHOWN),
    ]
}

fn share(covered: u64, total: u64) -> String {
    if total == 0 {
        return "-".to_owned();
    }
    let percent = covered as f64 * 100.0 / total as f64;
    format!("{}/{} {percent:5.1}%", grouped(covered), grouped(total))
}
