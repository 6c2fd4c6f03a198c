//! One run: read the batch, change the store in one transaction, write the suite.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use lattice_reduce::{Input, Reading, describe_needs};
use suite_cli::{would_overwrite, write_records};
use suite_records::Reader;

use crate::batch::digest;
use crate::merge::merge;
use crate::needed::needs_of;
use crate::output::{suite, write_context};
use crate::settings::Settings;
use crate::store::{Contents, Store};
use crate::{Change, Depth, Fed, Report};

#[derive(Clone, Debug)]
pub struct Update {
    pub store: PathBuf,
    /// Of the suite to write, and of the store if it is new. `None` is the store's own.
    pub depth: Option<Depth>,
    /// `None` is the store's own.
    pub seed: Option<u64>,
    /// A file for the [`Change`] records.
    pub changes: Option<PathBuf>,
    /// Whether to write rows and the traffic's counts too, for `reduce`.
    pub as_context: bool,
}

/// The contents that this run has just written, good until the store's generation changes.
struct Fresh {
    contents: Contents,
    generation: i64,
}

impl Update {
    pub fn new(store: PathBuf) -> Self {
        Self {
            store,
            depth: None,
            seed: None,
            changes: None,
            as_context: false,
        }
    }

    /// The store is not touched before the input has been read to its end.
    pub fn run(&self, records: Reader, out: &mut impl Write) -> Result<Report> {
        let refusal = || format!("cannot use {}", self.store.display());
        ensure!(
            !self.changes_name_the_store(),
            "--changes would overwrite the store"
        );
        let before = self.stored_settings().with_context(refusal)?;
        let seed = before.as_ref().map(|settings| settings.seed).or(self.seed);
        let reading = Reading {
            seed: seed.unwrap_or_default(),
            ..Reading::default()
        };
        let input = Input::read(records, &reading)?;
        if let Some(settings) = &before {
            settings.check_input(&input).with_context(refusal)?;
        }
        let mut report = Report {
            rowless: input.rowless,
            ..Report::default()
        };
        let has_batch = input.table.totals.sessions > 0;
        if !has_batch {
            // A quiet first night has ctx's frame. With not even that, the name is likely mistyped,
            // and an empty suite would pass every replay.
            ensure!(
                before.is_some() || input.settings.is_some(),
                "there is no store {}, and no input to start one from",
                self.store.display()
            );
            self.write_changes(&[])?;
            if before.is_none() {
                return Ok(report);
            }
        }

        let store = Store::create(&self.store).with_context(refusal)?;
        let fresh = match has_batch {
            true => self.feed(&store, &input, reading.seed, &mut report),
            false => Ok(None),
        };
        let fresh = fresh.with_context(|| format!("{} was not updated", self.store.display()))?;
        drop(input);
        self.write(&store, fresh, &mut report, out)?;
        Ok(report)
    }

    fn changes_name_the_store(&self) -> bool {
        (self.changes.iter()).any(|changes| would_overwrite(changes, Some(&self.store)))
    }

    fn stored_settings(&self) -> Result<Option<Settings>> {
        let Some(store) = Store::open(&self.store)? else {
            return Ok(None);
        };
        store.begin_reading()?;
        let settings = store.settings()?;
        if let Some(settings) = &settings {
            settings.check_flags(self.depth, self.seed)?;
        }
        Ok(settings)
    }

    fn feed(
        &self,
        store: &Store,
        input: &Input,
        seed: u64,
        report: &mut Report,
    ) -> Result<Option<Fresh>> {
        let batch = &input.table;
        let digest = digest(batch);
        store.begin_writing()?;
        let settings = self.settle_settings(store, input, seed)?;
        let mut fresh = None;
        if store.has_batch(&digest)? {
            report.fed = Fed::Again;
        } else {
            store.add_batch(&digest, batch.totals)?;
            let (contents, changes) = merge(store, &settings, batch)?;
            report.fed = Fed::Sessions(batch.totals.sessions);
            report.changes = changes;
            let generation = store.generation()?;
            fresh = Some(Fresh {
                contents,
                generation,
            });
        }
        // Before the commit, since a second run of this batch could not tell them.
        self.write_changes(&report.changes)?;
        store.commit()?;
        Ok(fresh)
    }

    /// Checks again, since another run may have made the store while the input was read.
    fn settle_settings(&self, store: &Store, input: &Input, seed: u64) -> Result<Settings> {
        if let Some(settings) = store.settings()? {
            settings.check_flags(self.depth, Some(seed))?;
            settings.check_input(input)?;
            return Ok(settings);
        }
        let settings = Settings {
            depth: self.depth.unwrap_or(Depth::DEFAULT),
            seed,
            attributes: input.settings.clone(),
            bare: input.table.bare,
        };
        store.set_up(&settings)?;
        Ok(settings)
    }

    fn write_changes(&self, changes: &[Change]) -> Result<()> {
        (self.changes.iter()).try_for_each(|path| write_records(path, changes))
    }

    fn write(
        &self,
        store: &Store,
        fresh: Option<Fresh>,
        report: &mut Report,
        out: &mut impl Write,
    ) -> Result<()> {
        let trouble = || format!("cannot read {}", self.store.display());
        let (settings, contents) = current(store, fresh, report).with_context(trouble)?;
        let suite = suite(&contents, &settings, self.depth.unwrap_or(settings.depth));
        report.kept = suite.totals();
        let mut needs = needs_of(store, &suite).with_context(trouble)?;
        report.needs = describe_needs(&needs, &suite);
        let mut records = store.records().with_context(trouble)?;
        if self.as_context {
            return write_context(&contents, &settings, &suite, &mut needs, &mut records, out);
        }
        suite.write(
            &mut needs,
            |place, line| records.read(place, line).with_context(trouble),
            out,
        )
    }
}

/// Holds the store as it now is, so that no other run changes it while the suite is written.
fn current(
    store: &Store,
    fresh: Option<Fresh>,
    report: &mut Report,
) -> Result<(Settings, Contents)> {
    store.begin_reading()?;
    let settings = store.settings()?.context("it was emptied meanwhile")?;
    report.seen = store.totals()?;
    report.file_bytes = store.file_bytes()?;
    let contents = match fresh {
        Some(fresh) if fresh.generation == store.generation()? => fresh.contents,
        _ => store.contents(settings.seed)?.finish(),
    };
    Ok((settings, contents))
}
