//! `--add-to`: new objects go into a saved whole lattice.

use std::io;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, anyhow, bail};
use concept_analysis::{Lattice, Limit, UpdateError};
use serde_json::Value;
use suite_cli::{Console, counted};
use suite_records::{Reader, Writer};

use crate::cli::build;
use crate::concepts::{describe, write_whole};
use crate::input::Input;
use crate::limits::refusal;
use crate::objects::{Objects, Relation};
use crate::records::AttributeSettings;
use crate::saved::{SavedConcepts, SavedFile};

pub(crate) fn add_to(path: &Path, input: Input, limit: Limit, console: &mut Console) -> Result<()> {
    let name = path.display().to_string();
    let cannot_add = || format!("cannot add to {name}");
    let file = SavedFile::lock(path).with_context(cannot_add)?;
    let saved = file.content().with_context(cannot_add)?;
    let saved = saved.map(|content| Input::records(Reader::new(content, &name)));
    let saved = saved.transpose().with_context(cannot_add)?;

    let mut draft = Writer::new(suite_cli::draft(path).with_context(cannot_add)?, &name);
    let origin = saved.as_ref().map(|saved| saved.origin.clone());
    let origin = origin.unwrap_or_default().followed_by(&input.origin);
    draft.record(&origin.open_record())?;
    let mut objects = Objects::default();
    let (mut old, mut settings) = (None, Vec::new());
    if let Some(saved) = saved {
        let mut concepts = SavedConcepts::default();
        settings = saved.read(&mut objects, Some(&mut draft), |line| concepts.see(line))?;
        old = Some(concepts.into_lattice(&objects).with_context(cannot_add)?);
    }
    let old_objects = objects.len() as u64;
    let new_settings = input.read(&mut objects, Some(&mut draft), |_| Ok(()))?;
    check_settings(&settings, &new_settings).with_context(cannot_add)?;
    let relation = objects.finish(&origin.unused_attributes);

    let old_concepts = old.as_ref().map_or(0, |old| old.intents().len());
    let start = Instant::now();
    let (lattice, how) = grow(old, &relation, limit, console).with_context(cannot_add)?;
    let time = start.elapsed();
    write_whole(&relation, &lattice, &mut draft)?;
    let mut committed = file.commit(draft.into_inner()?).with_context(cannot_add)?;

    io::copy(&mut committed, &mut console.out)
        .with_context(|| format!("{name} is updated, but was not passed on"))?;
    console.summary(format_args!(
        "{name} {how} in {time:.1?}, with {} and {}; it has {relation}: {}",
        counted(relation.objects() - old_objects, "new object"),
        counted(
            (lattice.intents().len() - old_concepts) as u64,
            "new concept"
        ),
        describe(&lattice),
    ))
}

/// The lattice of all rows, and a word for how it was got.
fn grow(
    old: Option<Lattice>,
    Relation { context, .. }: &Relation,
    limit: Limit,
    console: &Console,
) -> Result<(Lattice, &'static str)> {
    let afresh = || build(context, limit, console).map_err(|cause| refusal(cause, limit));
    match old {
        None => Ok((afresh()?, "started")),
        Some(old) if old.is_quicker_to_rebuild(context) => {
            drop(old);
            Ok((afresh()?, "rebuilt"))
        }
        Some(old) => match old.add_rows(context, limit) {
            Ok(lattice) => Ok((lattice, "updated")),
            Err(UpdateError::TooLarge(cause)) => Err(refusal(cause, limit)),
            Err(error) => Err(anyhow!(error)),
        },
    }
}

/// Attributes that were made by other rules would stand side by side with the old ones.
fn check_settings(saved: &[AttributeSettings], new: &[AttributeSettings]) -> Result<()> {
    if let Some(saved) = saved.first()
        && let Some(other) = new.iter().find(|&new| new != saved)
    {
        let [saved, other] = [saved, other].map(|settings| Value::from(settings.clone()));
        bail!("its rows come from ctx with the settings {saved}, and the new ones with {other}");
    }
    Ok(())
}
