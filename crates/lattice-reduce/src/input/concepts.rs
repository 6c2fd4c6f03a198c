//! The whole lattice, which only the `lowest` and `closest` level rules need.

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use concept_analysis::{Context, ContextBuilder, LevelRule, Sets, levels};
use foldhash::{HashMap, HashSet};
use suite_records::{Concept, Line};

const AFTER_EDITING: &str = "after editing rows, run `lattice --full` again";

#[derive(Default)]
pub struct Concepts {
    /// Each concept's place in the lists below, by its id.
    numbers: HashMap<u64, u32>,
    intents: Sets,
    lines: Vec<u64>,
    /// The concepts that sessions label.
    labelled: Vec<u32>,
    lower_ids: Vec<u64>,
    lower_counts: Vec<usize>,
}

impl Concepts {
    pub fn add(&mut self, line: &Line, attributes: &mut ContextBuilder) -> Result<()> {
        let concept: Concept = line.parse()?;
        let Some(lower) = concept.lower else {
            bail!(line.error(
                "this level rule needs the whole lattice, and the input is its short form: use `lattice --full`"
            ));
        };
        let mut intent: Vec<u32> = (concept.intent.iter())
            .map(|name| attributes.declare(name))
            .collect();
        intent.sort_unstable();
        intent.dedup();
        let number = self.intents.push(intent);
        if self.numbers.insert(concept.id, number).is_some() {
            bail!(line.error(format_args!(
                "a second concept {}: this level rule needs one whole lattice, so pipe joined streams through `lattice --full`",
                concept.id
            )));
        }
        if !concept.sessions.is_empty() {
            self.labelled.push(number);
        }
        self.lines.push(line.number);
        self.lower_counts.push(lower.len());
        self.lower_ids.extend(lower);
        Ok(())
    }

    /// Each row's level.
    pub fn levels(&self, context: &Context, rule: LevelRule) -> Result<Vec<u32>> {
        ensure!(
            !self.intents.is_empty() || context.rows().is_empty(),
            "this level rule needs the whole lattice, and the input has no concepts: pipe it through `lattice --full`"
        );
        let size = |concept: u32| self.intents[concept].len();
        let levels = levels(&self.lower()?, size, rule).map_err(|misplaced| {
            let line = self.lines[misplaced.concept as usize];
            anyhow!("line {line}: a concept in `lower` has no more attributes than this one")
        })?;
        let by_intent: HashMap<&[u32], u32> = self.intents.iter().zip(levels).collect();
        let rows = context.rows().iter();
        let levels = rows
            .map(|row| by_intent.get(row).copied())
            .collect::<Option<_>>()
            .with_context(|| format!("a row has no concept: {AFTER_EDITING}"))?;
        self.check_labels(context)?;
        Ok(levels)
    }

    /// The concept of a row that was taken out would still lift those above it out of the suite.
    fn check_labels(&self, context: &Context) -> Result<()> {
        let rows: HashSet<&[u32]> = context.rows().iter().collect();
        for &concept in &self.labelled {
            let line = self.lines[concept as usize];
            ensure!(
                rows.contains(&self.intents[concept]),
                "line {line}: this concept's sessions have no row: {AFTER_EDITING}"
            );
        }
        Ok(())
    }

    fn lower(&self) -> Result<Sets> {
        let mut ids = self.lower_ids.iter();
        let mut lower = Sets::default();
        for (&count, line) in self.lower_counts.iter().zip(&self.lines) {
            let number = |id: &u64| {
                let number = self.numbers.get(id).copied();
                number.with_context(|| format!("line {line}: the lattice lacks concept {id}"))
            };
            let numbers = ids.by_ref().take(count).map(number);
            lower.push(numbers.collect::<Result<Vec<_>>>()?);
        }
        Ok(lower)
    }
}
