//! JUnit XML: one failed case for each finding, or one passed case if there is none.

use std::io::{self, Write};

use quick_xml::escape::escape;

use super::text::{self, Palette, one_line};
use crate::Report;

const AGREEMENT: &str = r#"    <testcase classname="replay-diff" name="the replays agree""#;
const END: &str = "  </testsuite>\n</testsuites>";

fn write_start(out: &mut impl Write, failures: usize, errors: usize) -> io::Result<()> {
    let tests = failures.max(1);
    let counts = format!(r#"tests="{tests}" failures="{failures}" errors="{errors}""#);
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, "<testsuites {counts}>")?;
    writeln!(out, r#"  <testsuite name="replay-diff" {counts}>"#)
}

/// For a comparison that has no result.
pub(crate) fn write_error(out: &mut impl Write, message: &str) -> io::Result<()> {
    write_start(out, 0, 1)?;
    let message = escape(one_line(message));
    writeln!(
        out,
        r#"{AGREEMENT}><error message="{message}"/></testcase>"#
    )?;
    writeln!(out, "{END}")
}

pub(crate) fn write(out: &mut impl Write, report: &Report) -> io::Result<()> {
    write_start(out, report.findings.len(), 0)?;
    if report.findings.is_empty() {
        writeln!(out, "{AGREEMENT}/>")?;
    }
    for (number, finding) in (1..).zip(&report.findings) {
        let class = one_line(&format!(
            "{} {}",
            finding.first.method, finding.first.target
        ));
        // CI servers merge cases that have one name.
        let name = format!("{number}. {}", text::title(finding));
        let (expected, actual) = (&finding.expected.changed, &finding.actual.changed);
        let message = one_line(&format!("expected `{expected}`, got `{actual}`"));
        let mut details = Vec::new();
        text::write(&mut details, finding, Palette::default())?;
        writeln!(
            out,
            r#"    <testcase classname="{}" name="{}">"#,
            escape(class),
            escape(name)
        )?;
        writeln!(
            out,
            r#"      <failure type="{}" message="{}">{}</failure>"#,
            finding.kind,
            escape(message),
            escape(String::from_utf8_lossy(&details).trim_end()),
        )?;
        writeln!(out, "    </testcase>")?;
    }
    writeln!(out, "{END}")
}
