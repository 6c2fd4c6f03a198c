//! The report's main points in GitHub's Markdown.
//!
//! Foreign text stands only in code spans and fenced blocks, where it cannot become a link, an
//! image or a mention, and never in a table, whose bars would cut it.

use suite_records::Excerpt;

use crate::Report;
use crate::sections::{
    Coverage, Differences, Reduction, Replay, Routes, Sessions, ShownFinding, Sizes,
};
use crate::text::{self, Count};

/// The entries of each list.
const LISTED: usize = 10;
/// The characters of each side of a finding, and of its command.
const BLOCK: usize = 1_200;

pub(crate) fn render(report: &Report) -> String {
    let mut blocks = vec![format!("# {}", escaped(&report.title)), notices(report)];
    if report.contents().is_empty() {
        blocks.push("There is nothing to report.".to_owned());
    }
    let mut section = |heading: &str, body: Vec<String>| {
        if !body.is_empty() {
            blocks.push(format!("## {heading}"));
            blocks.extend(body);
        }
    };
    section(
        "Differences",
        report.differences.iter().flat_map(differences).collect(),
    );
    section(
        "Replays",
        report.replays.iter().flat_map(troubles).collect(),
    );
    section(
        "Coverage",
        report.coverages.iter().flat_map(coverage).collect(),
    );
    section(
        "Not reached",
        report.routes.iter().flat_map(missed).collect(),
    );
    section(
        "Size",
        report
            .reduction
            .iter()
            .flat_map(|stages| reduction(stages, report))
            .collect(),
    );
    section("Choosing k", report.sizes.iter().map(sizes).collect());
    section(
        report.nouns.sessions_heading(),
        report.sessions.iter().flat_map(sessions).collect(),
    );
    blocks.retain(|block| !block.is_empty());
    suite_cli::printable(&blocks.join("\n\n")) + "\n"
}

fn notices(report: &Report) -> String {
    let items = report.notices().into_iter().map(|notice| {
        let source = notice.source.as_deref().map(code).unwrap_or_default();
        let item = format!(
            "- {} **{}.** {} {source}",
            notice.tone.sign(),
            notice.headline,
            notice.detail
        );
        item.trim_end().to_owned()
    });
    items.collect::<Vec<_>>().join("\n")
}

fn differences(differences: &Differences) -> Vec<String> {
    let mut blocks: Vec<String> = differences
        .listed
        .iter()
        .take(LISTED)
        .flat_map(finding)
        .collect();
    blocks.extend(more(
        differences.total(),
        differences.listed.len().min(LISTED),
    ));
    blocks
}

fn finding(finding: &ShownFinding) -> [String; 4] {
    let side = |sign: &str,
                Excerpt {
                    before,
                    changed,
                    after,
                }: &Excerpt| {
        let whole = suite_cli::start_of(&format!("{before}{changed}{after}"), BLOCK);
        whole
            .lines()
            .map(|line| format!("{sign} {line}\n"))
            .collect::<String>()
    };
    let sides = side("-", &finding.expected) + &side("+", &finding.actual);
    let place = if finding.place.is_empty() {
        String::new()
    } else {
        format!(", at {}", code(&finding.place))
    };
    let first = &finding.first;
    [
        format!("### {}: {}", finding.title, code(&first.request)),
        format!(
            "{}{place}. First in request {} of {}.",
            finding.extent(),
            first.number,
            code(&first.session)
        ),
        fenced("diff", sides.trim_end()),
        fenced("sh", &suite_cli::start_of(&finding.replay, BLOCK)),
    ]
}

fn troubles(replay: &Replay) -> Vec<String> {
    let troubles = replay.troubles();
    let items = troubles.iter().map(|trouble| {
        let times = trouble.count.of("time");
        format!(
            "{} for {}, {times} {}",
            code(&trouble.what),
            code(&trouble.request),
            code(&trouble.detail)
        )
    });
    titled(&replay.source, list(items, troubles.len().into()))
}

fn coverage(coverage: &Coverage) -> Vec<String> {
    let items = coverage.listed.iter().map(|file| {
        let lines = if file.lost_lines.is_empty() {
            String::new()
        } else {
            format!(" (lines {})", file.lost_lines)
        };
        format!(
            "{}: {} lost{lines}, {} gained",
            code(&file.name),
            file.lost,
            file.gained
        )
    });
    titled(&coverage.source, list(items, coverage.changed_files))
}

fn missed(routes: &Routes) -> Vec<String> {
    let missed = routes.listed.iter().filter(|route| route.is_missed);
    list(
        missed.map(|route| format!("{}, used by {}", code(&route.name), route.traffic)),
        routes.missed,
    )
}

fn reduction(reduction: &Reduction, report: &Report) -> Vec<String> {
    let mut table = format!(
        "| | {} | Share | Requests |\n|---|--:|--:|--:|",
        report.nouns.sessions_heading()
    );
    for stage in &reduction.stages {
        let requests = stage
            .requests
            .map(|requests| requests.to_string())
            .unwrap_or_default();
        let share = reduction.share_of_sessions(stage);
        table += &format!(
            "\n| {} | {} | {share} | {requests} |",
            stage.name, stage.sessions
        );
    }
    [table]
        .into_iter()
        .chain(reduction.update.clone())
        .collect()
}

fn sizes(sizes: &Sizes) -> String {
    let mut table =
        "| Suite | Sessions | Requests | Attributes | |\n|---|--:|--:|--:|---|".to_owned();
    for size in sizes.all() {
        let requests = if sizes.has_requests() {
            size.requests().to_string()
        } else {
            String::new()
        };
        let (name, remark) = (size.name(), size.remark());
        table += &format!(
            "\n| {name} | {} | {requests} | {} | {remark} |",
            size.sessions(),
            size.attributes()
        );
    }
    table
}

fn sessions(sessions: &Sessions) -> Vec<String> {
    if !sessions.is_suite {
        return Vec::new();
    }
    let items = sessions.listed.iter().map(|session| {
        format!(
            "{}, {} {} {}",
            code(&session.id),
            session.length,
            code(&session.reason),
            code(&session.merit)
        )
    });
    list(items, sessions.total)
}

fn titled(source: &str, mut blocks: Vec<String>) -> Vec<String> {
    if !blocks.is_empty() {
        blocks.insert(0, format!("In {}:", code(source)));
    }
    blocks
}

fn list(items: impl Iterator<Item = String>, total: Count) -> Vec<String> {
    let items: Vec<String> = items
        .take(LISTED)
        .map(|item| format!("- {}", item.trim_end()))
        .collect();
    if items.is_empty() {
        return Vec::new();
    }
    [items.join("\n")]
        .into_iter()
        .chain(more(total, items.len()))
        .collect()
}

fn more(total: Count, listed: usize) -> Option<String> {
    let left = Count(total.0.saturating_sub(listed as u64));
    left.any().then(|| format!("And {left} more."))
}

/// More backticks than the text has in a row.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max();
    "`".repeat(least.max(longest.unwrap_or(0) + 1))
}

fn code(text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    let (fence, text) = (fence(text, 1), text.replace('\n', "\\n"));
    let space = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{space}{text}{space}{fence}")
}

fn fenced(language: &str, text: &str) -> String {
    let fence = fence(text, 3);
    format!("{fence}{language}\n{text}\n{fence}")
}

/// For the title, which often holds a branch's name.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for character in text::line(text).chars() {
        if "\\`*_[]<>#&~|!$".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_text_can_close_its_code() {
        assert_eq!(code("a|b\n# c"), "`a|b\\n# c`");
        assert_eq!(code("`a`` <b>"), "``` `a`` <b> ```");
        assert_eq!(fenced("sh", "a\n````\nb"), "`````sh\na\n````\nb\n`````");
    }
}
