//! JUnit XML: one failed case for each finding, or one passed case if there is none.

use std::io::{self, Write};

use quick_xml::escape::escape;

use super::text::{self, Palette, one_line};
use crate::Report;

pub(crate) fn write(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let failures = report.findings.len();
    let counts = format!(
        r#"tests="{}" failures="{failures}" errors="0""#,
        failures.max(1)
    );
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, "<testsuites {counts}>")?;
    writeln!(out, r#"  <testsuite name="replay-diff" {counts}>"#)?;
    if failures == 0 {
        writeln!(
            out,
            r#"    <testcase classname="replay-diff" name="the replays agree"/>"#
        )?;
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
    writeln!(out, "  </testsuite>\n</testsuites>")
}
