//! The page. Its templates escape every value but the two figures, which escape their own.

use askama::Template;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha2::{Digest, Sha256};

use crate::Report;
use crate::text::Count;

const STYLE: &str = include_str!("../templates/page.css");
const SCRIPT: &str = include_str!("../templates/page.js");

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    report: &'a Report,
    /// The page's policy lets this one script run, and nothing be fetched.
    script_hash: String,
    lattice: Option<String>,
    plot: Option<String>,
}

impl Page<'_> {
    fn session_number(&self, id: &str) -> Option<usize> {
        self.report.sessions.as_ref()?.number(id)
    }
}

/// Says so if a list was cut.
fn left_out(listed: usize, total: &Count) -> Option<String> {
    let listed = Count::from(listed);
    (listed < *total).then(|| format!("Only the first {listed} of {total} are listed."))
}

pub(crate) fn render(report: &Report) -> String {
    let picture = report.shows_lattice().then(|| report.picture()).flatten();
    let page = Page {
        report,
        script_hash: STANDARD.encode(Sha256::digest(SCRIPT)),
        lattice: picture.map(|picture| picture.svg()),
        plot: report.plot(),
    };
    suite_cli::printable(&page.to_string()) + "\n"
}
