//! Findings as a readable diff.

use std::io::{self, Write};

use suite_cli::{counted, printable};
use suite_records::{Excerpt, Finding, Sighting};

/// The escape codes round a line, and round what changed in it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Palette {
    title: &'static str,
    expected: &'static str,
    actual: &'static str,
    changed: [&'static str; 2],
    reset: &'static str,
}

impl Palette {
    pub(crate) const COLORS: Self = Self {
        title: "\x1b[1m",
        expected: "\x1b[31m",
        actual: "\x1b[32m",
        changed: ["\x1b[7m", "\x1b[27m"],
        reset: "\x1b[0m",
    };
}

pub(crate) fn write(out: &mut impl Write, finding: &Finding, palette: Palette) -> io::Result<()> {
    let Palette {
        title: bold, reset, ..
    } = palette;
    writeln!(out, "{bold}{}{reset}", title(finding))?;
    writeln!(out, "  in {}", request(&finding.first))?;
    writeln!(
        out,
        "{}  - {}{reset}",
        palette.expected,
        side(&finding.expected, palette)
    )?;
    writeln!(
        out,
        "{}  + {}{reset}",
        palette.actual,
        side(&finding.actual, palette)
    )?;
    if finding.count > 1 {
        let (exchanges, sessions) = (
            counted(finding.count, "exchange"),
            counted(finding.sessions, "session"),
        );
        let values = if finding.varies {
            ", with various values"
        } else {
            ""
        };
        writeln!(out, "  seen in {exchanges} of {sessions}{values}")?;
    }
    for sighting in &finding.also {
        writeln!(out, "  also in {}", request(sighting))?;
    }
    writeln!(out, "  replay: {}\n", one_line(&finding.replay))
}

pub(super) fn title(finding: &Finding) -> String {
    if finding.kind.ends_with(&finding.place) {
        return finding.kind.clone();
    }
    format!("{} at {}", finding.kind, one_line(&finding.place))
}

fn request(sighting: &Sighting) -> String {
    let Sighting {
        session,
        occurrence,
        index,
        method,
        target,
    } = sighting;
    let twin = if *occurrence > 0 {
        format!(":{occurrence}")
    } else {
        String::new()
    };
    one_line(&format!(
        "{method} {target} (session {session}{twin}, request {index})"
    ))
}

fn side(excerpt: &Excerpt, palette: Palette) -> String {
    if *excerpt == Excerpt::default() {
        return "(nothing)".to_owned();
    }
    let [before, changed, after] =
        [&excerpt.before, &excerpt.changed, &excerpt.after].map(|part| one_line(part));
    let [on, off] = palette.changed;
    format!("{before}{on}{changed}{off}{after}")
}

/// Text from a response can neither drive the terminal nor pose as a line of ours.
pub(super) fn one_line(text: &str) -> String {
    printable(text)
        .replace('\n', "\\n")
        .replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
