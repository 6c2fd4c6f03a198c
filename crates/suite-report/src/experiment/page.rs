//! The page, and the files beside it.

use suite_records::matrix::Group;

use super::chart::{self, Mark, Panel};
use super::measures::Sample;
use super::results::{Results, Way};
use super::table::{Table, plain};
use super::{claims, tables};

type Loss = (&'static str, fn(&Way) -> &Sample);

const STATEMENTS: Loss = ("statements lost", |way| &way.statements_lost);
const FAULTS: Loss = ("faults lost", |way| &way.faults_lost);

struct Page<'a> {
    subjects: &'a [Results],
    text: String,
    files: Vec<(String, String)>,
}

/// Each file's name and text.
pub(super) fn files(subjects: &[Results]) -> Vec<(String, String)> {
    let mut page = Page {
        subjects,
        text: String::new(),
        files: Vec::new(),
    };
    page.say("# Results of the experiment");
    page.say(
        "Drawn by `suite-report --experiment` from the result matrices. All sessions are generated, and all faults \
         seeded. μ and σ are over the seeds. A suite loses the statements that the original suite covers and it does \
         not, and likewise the faults. Figures marked (paper) are those of Sampath, Sprenkle, Gibson, Pollock and \
         Greenwald, IEEE TSE 2007, on other subjects.",
    );
    page.of_the_paper();
    page.beyond_the_paper();
    page.files.push((
        "README.md".to_owned(),
        page.text.trim_end().to_owned() + "\n",
    ));
    page.files
}

impl Page<'_> {
    fn of_the_paper(&mut self) {
        let subjects = self.subjects;
        self.say("## The paper's tables and figures");
        self.table(
            "Table 1: the subjects",
            "table-1",
            &tables::objects(subjects),
        );
        let counted = subjects.iter().map(|Results { subject, .. }| {
            plain(&format!(
                "- {} {} ({}): {}.",
                subject.name, subject.version, subject.language, subject.counted_by
            ))
        });
        self.say(&counted.collect::<Vec<_>>().join("\n"));
        self.table(
            "What the original suites achieve",
            "original",
            &tables::faults(subjects),
        );
        self.table("Table 2: space", "table-2", &tables::space(subjects));
        self.say("### Fig. 8: the size of each suite");
        let bars = |results: &Results| {
            let bar = |way| Mark::Bar(tables::share_of_original(results, way));
            let marks: Vec<_> = results
                .ways(Group::Paper)
                .map(|way| (way.name.as_str(), bar(way)))
                .collect();
            Panel::new(
                format!("{}: % of the original suite", results.subject.name),
                &marks,
            )
        };
        self.figure(
            "Suite sizes",
            "figure-8",
            subjects.iter().map(bars).collect(),
        );
        self.say("### Figs. 9 and 11: statements and faults lost");
        self.say(
            "A box holds half of the seeds; its line is the median, + the mean and ○ an outlier.",
        );
        self.figure(
            "Statements lost",
            "figure-9",
            self.box_plots(Group::Paper, &[STATEMENTS]),
        );
        self.figure(
            "Faults lost",
            "figure-11",
            self.box_plots(Group::Paper, &[FAULTS]),
        );
        self.table(
            "Fig. 10: means and deviations",
            "figure-10",
            &tables::losses(subjects, Group::Paper),
        );
        self.table(
            "Fig. 10 as published",
            "figure-10-paper",
            &tables::published_losses(),
        );
        self.table(
            "The three level rules",
            "level-rules",
            &tables::losses(subjects, Group::LevelRules),
        );
        self.table(
            "The claims of section 7.6",
            "claims",
            &claims::table(subjects),
        );
    }

    fn beyond_the_paper(&mut self) {
        let subjects = self.subjects;
        self.say("## Beyond the paper");
        self.table(
            "The target: half the loss of the 2-limited suite, at its size",
            "target",
            &tables::target(subjects),
        );
        if let Some(advised) = subjects[0].way("advised") {
            self.say(&format!(
                "The advised suite of the first subject is:\n\n    {}",
                advised.command.replace(['\n', '\r'], " ")
            ));
        }
        self.table(
            "As many sessions as the 2-limited suite",
            "same-sessions",
            &tables::losses(subjects, Group::SameSessions),
        );
        self.say("All but `2-lim` and `random` are `reduce --budget`, on base requests and the named attributes.");
        self.figure(
            "Suites of equal size",
            "same-sessions",
            self.box_plots(Group::SameSessions, &[STATEMENTS, FAULTS]),
        );
        self.table(
            "As many requests as the 2-limited suite",
            "same-requests",
            &tables::losses(subjects, Group::SameRequests),
        );
        self.table(
            "Complete covers",
            "covers",
            &tables::losses(subjects, Group::Covers),
        );
        self.table(
            "How early each order finds the suite's faults (APFD, %)",
            "orders",
            &tables::orders(subjects),
        );
        self.table(
            "The matrix against real replays",
            "confirmations",
            &tables::confirmations(subjects),
        );
    }

    fn box_plots(&self, group: Group, losses: &[Loss]) -> Vec<Panel> {
        let panel = |results: &Results, (name, of): &Loss| {
            let ways = tables::members(results, group).into_iter();
            let marks: Vec<_> = ways
                .map(|way| (way.name.as_str(), Mark::Box(of(way))))
                .collect();
            Panel::new(format!("{}: {name}", results.subject.name), &marks)
        };
        losses
            .iter()
            .flat_map(|loss| {
                self.subjects
                    .iter()
                    .map(move |results| panel(results, loss))
            })
            .collect()
    }

    fn say(&mut self, paragraph: &str) {
        self.text.extend([paragraph.trim_end(), "\n\n"]);
    }

    fn table(&mut self, heading: &str, name: &str, table: &Table) {
        self.say(&format!(
            "### {heading}\n\n{}\n[CSV]({name}.csv)",
            table.markdown()
        ));
        self.files.push((format!("{name}.csv"), table.csv()));
    }

    fn figure(&mut self, title: &str, name: &str, panels: Vec<Panel>) {
        self.say(&format!("![{title}]({name}.svg)"));
        self.files.push((
            format!("{name}.svg"),
            chart::render(title, self.subjects.len(), panels),
        ));
    }
}
