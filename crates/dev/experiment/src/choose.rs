//! Runs every way of choosing a suite, through the installed programs, for each seed.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use suite_cli::Console;
use suite_records::matrix::{Group, Node, Relation, Suites};
use suite_records::{Concept, Kind, Reader, SessionHead};
use tempfile::TempDir;

use crate::original::{Case, read_cases};

const BASE: &str = "base";
const RICHER: [&str; 6] = ["name", "name-value", "seq2", "seq2-name", "status", "shape"];
/// What `docs/choosing.md` advises.
const ADVISED: &str = "base,name,shape";

#[derive(clap::Args)]
pub(crate) struct Choose {
    #[arg(long, value_name = "FILE")]
    sessions: PathBuf,

    #[arg(long, value_name = "N")]
    seeds: usize,
}

struct Chooser {
    cases: Vec<Case>,
    /// The tests of each id: more than one for twins.
    tests_of: HashMap<String, Vec<u32>>,
    seeds: usize,
    /// Holds `sessions`, and under each list of attribute kinds what `reduce` reads.
    folder: TempDir,
}

impl Choose {
    pub fn run(&self, console: &mut Console) -> Result<()> {
        let chooser = Chooser::new(self)?;
        let relation = chooser.relation()?;
        console.out.record(&relation)?;
        let highest = relation
            .nodes
            .iter()
            .flatten()
            .map(|node| node.level)
            .max()
            .unwrap_or(0);
        let mut all = chooser.of_the_paper(highest)?;
        let two_limited = all[1].by_seed.clone();
        all.extend(chooser.of_the_same_size(&two_limited)?);
        all.extend(chooser.covers()?);
        Ok(all
            .iter()
            .try_for_each(|suites| console.out.record(suites))?)
    }
}

impl Chooser {
    fn new(flags: &Choose) -> Result<Self> {
        let cases = read_cases(&flags.sessions)?;
        let mut tests_of = HashMap::<_, Vec<_>>::new();
        for (case, number) in cases.iter().zip(0..) {
            tests_of.entry(case.id.clone()).or_default().push(number);
        }
        let chooser = Self {
            cases,
            tests_of,
            seeds: flags.seeds,
            folder: TempDir::new()?,
        };
        fs::copy(&flags.sessions, chooser.folder.path().join("sessions"))?;
        chooser.shell("ctx -q sessions | lattice -q --full > base")?;
        Ok(chooser)
    }

    fn shell(&self, script: &str) -> Result<Vec<u8>> {
        let mut bash = Command::new("bash");
        let output = bash
            .args(["-eo", "pipefail", "-c", script])
            .current_dir(&self.folder)
            .output()?;
        ensure!(
            output.status.success(),
            "`{script}`: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(output.stdout)
    }

    fn relation(&self) -> Result<Relation> {
        let mut relation = Relation {
            nodes: vec![None; self.cases.len()],
            ..Relation::default()
        };
        Reader::open(&self.folder.path().join(BASE))?.for_each(|line| {
            if line.kind == Kind::Concept {
                let Concept {
                    level,
                    sessions,
                    intent,
                    ..
                } = line.parse()?;
                let level = level.context("the lattice is not whole")?;
                let node = Node {
                    level,
                    attributes: intent.len() as u32,
                    tests: sessions.len() as u32,
                };
                for test in sessions.iter().flat_map(|id| &self.tests_of[&**id]) {
                    relation.nodes[*test as usize] = Some(node);
                }
                relation.concepts += 1;
                relation.attributes = relation.attributes.max(intent.len() as u64);
            }
            Ok(())
        })?;
        let stored = self.shell(
            "split -n l/7 sessions day.
             for day in day.*; do ctx -q $day | suite-update -q --store store -k 1 > kept; done
             cat kept",
        )?;
        relation.store_equals_batch = stored == self.shell("reduce -q -k 1 base")?;
        Ok(relation)
    }

    fn of_the_paper(&self, highest_level: u32) -> Result<Vec<Suites>> {
        let mut all = Vec::new();
        for k in 1..highest_level.max(3) {
            all.push(self.choose(&format!("{k}-lim"), Group::Paper, BASE, |_| {
                format!("-k {k}")
            })?);
        }
        all.push(self.choose("1-per", Group::Paper, BASE, |_| {
            "--heuristic one-per-node".into()
        })?);
        for (k, rule) in (2..=4).flat_map(|k| [(k, "lowest"), (k, "closest")]) {
            let flags = |_| format!("-k {k} --level-rule {rule}");
            all.push(self.choose(&format!("{k}-lim {rule}"), Group::LevelRules, BASE, flags)?);
        }
        Ok(all)
    }

    fn of_the_same_size(&self, sizes: &[Vec<u32>]) -> Result<Vec<Suites>> {
        let requests = |seed: usize| -> u32 {
            sizes[seed]
                .iter()
                .map(|test| self.cases[*test as usize].requests)
                .sum()
        };
        let mut all = Vec::new();
        for (group, suffix) in [
            (Group::SameSessions, ""),
            (Group::SameRequests, ", by requests"),
        ] {
            let budget = |seed: usize| match group {
                Group::SameSessions => format!("--budget {}", sizes[seed].len()),
                _ => format!("--budget {} --cost requests", requests(seed)),
            };
            let random = |seed| format!("--heuristic random {}", budget(seed));
            all.push(self.choose(&format!("random{suffix}"), group, BASE, random)?);
            all.push(self.choose(&format!("base{suffix}"), group, BASE, budget)?);
            for kind in RICHER.into_iter().filter(|_| group == Group::SameSessions) {
                all.push(self.choose(kind, group, &format!("base,{kind}"), budget)?);
            }
            all.push(self.choose(&format!("advised{suffix}"), group, ADVISED, budget)?);
        }
        Ok(all)
    }

    fn covers(&self) -> Result<Vec<Suites>> {
        let mut all = Vec::new();
        for heuristic in ["cover", "greedy", "hgs"] {
            all.push(self.choose(heuristic, Group::Covers, BASE, |_| {
                format!("--heuristic {heuristic}")
            })?);
        }
        let as_many =
            |seed: usize| format!("--heuristic random --budget {}", all[0].by_seed[seed].len());
        all.push(self.choose("random, as many as cover", Group::Covers, BASE, as_many)?);
        for kind in RICHER {
            let cover = |_| "--heuristic cover".to_owned();
            all.push(self.choose(
                &format!("cover of {kind}"),
                Group::Covers,
                &format!("base,{kind}"),
                cover,
            )?);
        }
        Ok(all)
    }

    fn choose(
        &self,
        name: &str,
        group: Group,
        attrs: &str,
        flags: impl Fn(usize) -> String + Sync,
    ) -> Result<Suites> {
        self.shell(&format!(
            "[ -f {attrs} ] || ctx -q --attrs {attrs} sessions > {attrs}"
        ))?;
        let of_seed = |seed| {
            self.tests_in(&self.shell(&format!("reduce -q {} --seed {seed} {attrs}", flags(seed)))?)
        };
        Ok(Suites {
            name: name.to_owned(),
            group,
            command: format!("ctx --attrs {attrs} | lattice | reduce {}", flags(0)),
            by_seed: (0..self.seeds)
                .into_par_iter()
                .map(of_seed)
                .collect::<Result<_>>()?,
        })
    }

    /// Twins are taken in their order, as a replay of the suite would take their states.
    fn tests_in(&self, suite: &[u8]) -> Result<Vec<u32>> {
        let mut tests = Vec::new();
        Reader::new(suite, "a suite").for_each(|line| {
            let twins = &self.tests_of[&*line.parse::<SessionHead>()?.id];
            tests.push(
                *twins
                    .iter()
                    .find(|twin| !tests.contains(*twin))
                    .context("a session stands twice")?,
            );
            Ok(())
        })?;
        Ok(tests)
    }
}
