use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;
use context_formats::Format;
use suite_cli::{Console, Outcome, Tool, counted};
use suite_records::{Block, Open, Reader, map_sized_in_order};

use crate::attributes::Kind;
use crate::coverage::SessionCoverage;
use crate::learn::{Learned, Survey};
use crate::routes::Routes;
use crate::rows::Relation;
use crate::{NAME, Rules};

/// Raised whenever the same flags would give other attributes, so that a store notices.
const RULES_VERSION: u32 = 1;

const EXAMPLES: &str = "\
Examples:
  log2sess < access.log | ctx | lattice | reduce -k 3 > suite.ndjson
  log2sess < access.log | ctx --learn-routes > site.routes
  ctx --routes site.routes --attrs base,seq2 < sessions.ndjson | lattice | reduce
  ctx --to csv < sessions.ndjson > table.csv";

/// Give each session its attributes: the relation table.
///
/// Reads sessions and writes them again, each followed by its row. By default an attribute is a
/// method and a path, with ids folded and dispatch parameters such as `action` kept. Static assets,
/// requests answered 404 or 444 and scanners' redirected guesses give none; crawlers and sessions left with no attribute are dropped.
#[derive(clap::Parser)]
#[command(name = NAME, after_help = EXAMPLES)]
pub struct Cli {
    /// The sessions [default: standard input]
    #[arg(value_name = "FILE")]
    input: Option<PathBuf>,

    /// The paper's base request: method and path, nothing folded or dropped
    #[arg(long, conflicts_with = "routes")]
    literal: bool,

    /// A routes file or an OpenAPI document; may be given more than once
    #[arg(long, value_name = "FILE")]
    routes: Vec<PathBuf>,

    /// Write a routes file for these sessions, instead of rows
    #[arg(long, conflicts_with_all = ["literal", "routes", "attrs", "coverage", "to"])]
    learn_routes: bool,

    /// The kinds of attribute, separated by commas [default: base, or none with --coverage]
    #[arg(long, value_name = "KINDS", value_delimiter = ',', ignore_case = true)]
    attrs: Vec<Kind>,

    /// Make each line that a session covers an attribute, from a folder of per-session reports
    #[arg(long, value_name = "DIR")]
    coverage: Option<PathBuf>,

    /// Write the table alone, as a context file
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    to: Option<Format>,
}

impl Tool for Cli {
    fn run(self, console: &mut Console) -> Result<Outcome> {
        let relation = self.relation()?;
        let input = console.records(self.input.as_deref())?;
        if self.learn_routes {
            learn_routes(input, console)?;
            return Ok(Outcome::Done);
        }
        let tally = if let Some(format) = self.to {
            relation.write_table(input, format, &mut console.out)?
        } else {
            console.out.record(&self.open(&relation))?;
            let progress = console.progress(None, "sessions");
            let tally = relation
                .write_records(input, &mut console.out, |done| progress.set_position(done))?;
            console.out.record(&tally.close(NAME))?;
            Some(tally)
        };
        if let Some(tally) = tally {
            console.summary(&tally)?;
            if let Some(doubt) = tally
                .doubt()
                .filter(|_| !self.literal && self.routes.is_empty())
            {
                console.summary(format_args!(
                    "{doubt}; try `log2sess LOG | ctx --learn-routes > site.routes`, then `ctx --routes site.routes`"
                ))?;
            }
        }
        Ok(Outcome::Done)
    }
}

impl Cli {
    fn relation(&self) -> Result<Relation> {
        let mut kinds = self.attrs.clone();
        if kinds.is_empty() && self.coverage.is_none() {
            kinds.push(Kind::Base);
        }
        kinds.sort_unstable();
        kinds.dedup();
        Ok(Relation {
            coverage: self
                .coverage
                .as_deref()
                .map(SessionCoverage::open)
                .transpose()?,
            rules: Rules {
                kinds,
                literal: self.literal,
                routes: Routes::read(&self.routes)?,
            },
        })
    }

    /// Streams with equal settings have attributes that can be compared.
    fn open(&self, Relation { rules, coverage }: &Relation) -> Open {
        let kinds = rules
            .kinds
            .iter()
            .filter_map(|kind| Some(kind.to_possible_value()?.get_name().to_owned()));
        Open::new(NAME)
            .with("rules", RULES_VERSION)
            .with("attrs", Vec::from_iter(kinds))
            .with("coverage", coverage.is_some())
            .with("literal", rules.literal)
            .with(
                "routes",
                (!self.routes.is_empty()).then(|| rules.routes.digest()),
            )
    }
}

fn learn_routes(input: Reader, console: &mut Console) -> Result<()> {
    let survey_block = |block: Block| {
        let mut survey = Survey::default();
        for line in block.lines() {
            match line.kind {
                suite_records::Kind::Session => survey.see(&line.parse()?),
                _ => line.check()?,
            }
        }
        Ok(survey)
    };
    let mut survey = Survey::default();
    map_sized_in_order(input, Block::bytes, survey_block, |part| {
        survey.absorb(part);
        Ok(())
    })?;
    let learned = Learned::from(&survey)?;
    write!(console.out, "{learned}")?;
    let (rules, paths) = (
        counted(learned.rules() as u64, "rule"),
        counted(learned.paths as u64, "path"),
    );
    console.summary(format_args!("learned {rules} from {paths}"))
}
