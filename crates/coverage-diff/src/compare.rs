use std::collections::BTreeSet;

use coverage_formats::{Coverage, Item, Span};
use suite_records::{CoverageCounts, CoverageSummary, FileCoverage, LineRange};

/// Every file of either side, by name, and their totals.
#[derive(Debug)]
pub struct Difference {
    pub files: Vec<FileCoverage>,
    pub summary: CoverageSummary,
}

/// What a side does not list counts as not covered there.
pub fn compare(mut a: Coverage, mut b: Coverage) -> Difference {
    a.agree_on_unit(&mut b);
    let names: BTreeSet<_> = a.files().keys().chain(b.files().keys()).collect();
    let files: Vec<_> = names
        .into_iter()
        .map(|name| compare_file(name, items_of(&a, name), items_of(&b, name)))
        .collect();
    let sum =
        |count: fn(&CoverageCounts) -> u64| files.iter().map(|file| count(&file.counts)).sum();
    let summary = CoverageSummary {
        counts: CoverageCounts {
            a_covered: sum(|counts| counts.a_covered),
            b_covered: sum(|counts| counts.b_covered),
            lost: sum(|counts| counts.lost),
            gained: sum(|counts| counts.gained),
            a_total: sum(|counts| counts.a_total),
            b_total: sum(|counts| counts.b_total),
            total: sum(|counts| counts.total),
        },
        files: files.len() as u64,
        unit: a.unit().name().to_owned(),
    };
    Difference { files, summary }
}

fn items_of<'a>(side: &'a Coverage, file: &str) -> &'a [Item] {
    side.files().get(file).map_or(&[], Vec::as_slice)
}

fn compare_file(name: &str, a: &[Item], b: &[Item]) -> FileCoverage {
    let mut file = FileCoverage {
        file: name.to_owned(),
        ..FileCoverage::default()
    };
    let (mut a, mut b) = (a.iter().peekable(), b.iter().peekable());
    while let Some(span) = a
        .peek()
        .into_iter()
        .chain(b.peek())
        .map(|item| item.span)
        .min()
    {
        let (a_total, a_covered) = weights(a.next_if(|item| item.span == span));
        let (b_total, b_covered) = weights(b.next_if(|item| item.span == span));
        let counts = &mut file.counts;
        counts.a_total += a_total;
        counts.b_total += b_total;
        counts.total += a_total.max(b_total);
        counts.a_covered += a_covered;
        counts.b_covered += b_covered;
        if a_covered > b_covered {
            counts.lost += a_covered - b_covered;
            extend(&mut file.lost_lines, span);
        } else if b_covered > a_covered {
            counts.gained += b_covered - a_covered;
            extend(&mut file.gained_lines, span);
        }
    }
    file
}

/// How much an item could cover, and how much it does.
fn weights(item: Option<&Item>) -> (u64, u64) {
    item.map_or((0, 0), |item| {
        let weight = u64::from(item.weight);
        (weight, if item.covered { weight } else { 0 })
    })
}

fn extend(ranges: &mut Vec<LineRange>, span: Span) {
    match ranges.last_mut() {
        Some((_, last)) if span.line <= last.saturating_add(1) => *last = span.last_line.max(*last),
        _ => ranges.push((span.line, span.last_line)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(report: &str) -> Coverage {
        Coverage::read(report.as_bytes(), "test").unwrap()
    }

    #[test]
    fn lines_and_files_that_one_side_lacks_are_counted() {
        let a = read(
            "SF:f\nDA:1,1\nDA:2,1\nDA:3,1\nDA:5,1\nDA:6,0\nend_of_record\nSF:g\nDA:1,1\nend_of_record",
        );
        let b = read("SF:f\nDA:1,0\nDA:3,1\nDA:5,0\nDA:6,2\nDA:7,0\nend_of_record");
        let difference = compare(a, b);
        assert_eq!(difference.files[0].lost_lines, [(1, 2), (5, 5)]);
        assert_eq!(difference.files[0].gained_lines, [(6, 6)]);
        let expected = CoverageCounts {
            a_covered: 5,
            b_covered: 2,
            lost: 4,
            gained: 1,
            a_total: 6,
            b_total: 5,
            total: 7,
        };
        assert_eq!(difference.summary.counts, expected);
    }

    #[test]
    fn go_blocks_weigh_their_statements() {
        let a = read("mode: set\nf.go:1.1,4.2 3 1\nf.go:4.2,6.1 2 1");
        let b = read("mode: set\nf.go:1.1,4.2 3 0\nf.go:4.2,6.1 2 1");
        let difference = compare(a, b);
        assert_eq!(difference.summary.unit, "statement");
        assert_eq!(difference.summary.counts.lost, 3);
        assert_eq!(difference.files[0].lost_lines, [(1, 4)]);
    }
}
