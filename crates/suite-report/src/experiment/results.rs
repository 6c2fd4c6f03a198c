//! One subject's matrix, and what each way of choosing achieves on it.

use anyhow::{Context, Result, ensure};
use suite_records::Reader;
use suite_records::matrix::{
    Confirmation, Fault, Group, Relation, Statements, Subject, Suites, Test,
};

use super::measures::{Sample, apfd, apfd_of_any_order};

#[derive(Default)]
pub(super) struct Results {
    pub subject: Subject,
    pub statements: Statements,
    pub faults: Vec<Fault>,
    pub tests: Vec<Test>,
    pub relation: Relation,
    pub confirmations: Vec<Confirmation>,
    suites: Vec<Suites>,
    ways: Vec<Way>,
}

/// One way of choosing, measured over its seeds.
pub(super) struct Way {
    pub name: String,
    pub group: Group,
    pub command: String,
    pub first_suite: Vec<u32>,
    pub sessions: Sample,
    pub requests: Sample,
    pub bytes: Sample,
    pub statements_lost: Sample,
    pub faults_lost: Sample,
    /// How many tests label the nodes that it picks from.
    pub cluster: Sample,
    /// In the suite's own order, in the order of the traffic, and on average over all orders.
    pub apfd: [Sample; 3],
}

impl Results {
    /// A `subject` record starts the next subject.
    pub fn read(input: Reader, subjects: &mut Vec<Self>) -> Result<()> {
        input.for_each(|line| {
            let kind = line.type_name()?;
            if &*kind == "subject" {
                subjects.push(Self {
                    subject: line.parse()?,
                    ..Self::default()
                });
            }
            let results = subjects
                .last_mut()
                .ok_or_else(|| line.error("a `subject` record must come first"))?;
            match &*kind {
                "statements" => results.statements = line.parse()?,
                "fault" => results.faults.push(line.parse()?),
                "test" => results.tests.push(line.parse()?),
                "relation" => results.relation = line.parse()?,
                "suites" => results.suites.push(line.parse()?),
                "confirmation" => results.confirmations.push(line.parse()?),
                _ => line.check()?,
            }
            Ok(())
        })
    }

    pub fn measure(&mut self) -> Result<()> {
        let within =
            |numbers: &[u32], count: usize| numbers.iter().all(|number| (*number as usize) < count);
        let (groups, faults, tests) = (
            self.statements.groups.len(),
            self.faults.len(),
            self.tests.len(),
        );
        ensure!(
            self.tests
                .iter()
                .all(|test| within(&test.statements, groups) && within(&test.faults, faults))
                && self
                    .suites
                    .iter()
                    .flat_map(|suites| &suites.by_seed)
                    .all(|suite| within(suite, tests))
                && self.relation.nodes.len() == tests,
            "records are missing, or are of different runs"
        );
        self.ways = self
            .suites
            .iter()
            .map(|suites| self.measured(suites))
            .collect::<Result<_>>()?;
        for name in ["1-lim", "2-lim", "1-per"] {
            self.way(name)
                .with_context(|| format!("there are no {name} suites"))?;
        }
        Ok(())
    }

    fn measured(&self, suites: &Suites) -> Result<Way> {
        let all = self.all_tests();
        let (statements, faults) = (self.covered(&all), self.detected(&all).len());
        let sample = |measure: &dyn Fn(&[u32]) -> f64| {
            Sample::new(suites.by_seed.iter().map(|suite| measure(suite)))
        };
        let total =
            |of: fn(&Test) -> u64| sample(&|suite| self.of(suite).map(of).sum::<u64>() as f64);
        let finds = |suite: &[u32]| -> Vec<&[u32]> {
            self.of(suite).map(|test| &test.faults[..]).collect()
        };
        let cluster = |test: &u32| {
            self.relation.nodes[*test as usize].map_or(1.0, |node| f64::from(node.tests))
        };
        Ok(Way {
            name: suites.name.clone(),
            group: suites.group,
            command: suites.command.clone(),
            first_suite: suites
                .by_seed
                .first()
                .context("a way of choosing has no seed")?
                .clone(),
            sessions: total(|_| 1),
            requests: total(|test| test.requests.into()),
            bytes: total(|test| test.bytes),
            statements_lost: sample(&|suite| (statements - self.covered(suite)) as f64),
            faults_lost: sample(&|suite| (faults - self.detected(suite).len()) as f64),
            cluster: sample(&|suite| Sample::new(suite.iter().map(cluster)).mean()),
            apfd: [
                sample(&|suite| apfd(&finds(suite))),
                sample(&|suite| {
                    let mut by_time = suite.to_vec();
                    by_time.sort_unstable();
                    apfd(&finds(&by_time))
                }),
                sample(&|suite| apfd_of_any_order(&finds(suite))),
            ],
        })
    }

    pub fn way(&self, name: &str) -> Option<&Way> {
        self.ways.iter().find(|way| way.name == name)
    }

    pub fn ways(&self, group: Group) -> impl Iterator<Item = &Way> {
        self.ways.iter().filter(move |way| way.group == group)
    }

    pub fn all_tests(&self) -> Vec<u32> {
        (0..self.tests.len() as u32).collect()
    }

    pub fn covered(&self, suite: &[u32]) -> u64 {
        let groups = &self.statements.groups;
        let found = union(self.of(suite).map(|test| &test.statements), groups.len());
        found
            .iter()
            .map(|group| u64::from(groups[*group as usize]))
            .sum()
    }

    pub fn detected(&self, suite: &[u32]) -> Vec<u32> {
        union(self.of(suite).map(|test| &test.faults), self.faults.len())
    }

    fn of(&self, suite: &[u32]) -> impl Iterator<Item = &Test> {
        let numbers = suite.to_vec();
        numbers.into_iter().map(|test| &self.tests[test as usize])
    }
}

fn union<'a>(sets: impl Iterator<Item = &'a Vec<u32>>, bound: usize) -> Vec<u32> {
    let mut is_in = vec![false; bound];
    sets.flatten()
        .for_each(|member| is_in[*member as usize] = true);
    (0..bound as u32)
        .filter(|member| is_in[*member as usize])
        .collect()
}
