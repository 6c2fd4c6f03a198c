use std::io::{Sink, Write};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use concept_analysis::{Context, Lattice, Limit, TooLarge, count_concepts};
use context_formats::Format;
use serde::Serialize;
use suite_cli::{Console, Outcome, Tool, counted};
use suite_records::{Reader, Writer};

use crate::concepts::{describe, write_short, write_whole};
use crate::input::{Input, format_of};
use crate::limits::{LimitFlags, excess, refusal};
use crate::objects::{Objects, Relation};
use crate::{NAME, update};

const EXAMPLES: &str = "\
Examples:
  log2sess < access.log | ctx | lattice | reduce -k 3 > suite.ndjson
  lattice --from fimi --count < baskets.dat
  lattice --full animals.cxt > animals.ndjson
  log2sess today.log | ctx | lattice --add-to site.ndjson | reduce";

/// Build the concept lattice of a relation table.
///
/// Reads rows and writes its input again, followed by the concepts, each with its intent, the
/// sessions that label it, the concepts directly below it and its level. Of a large lattice it
/// writes the short form: the labelled concepts alone, which is all that `reduce` needs.
#[derive(clap::Parser)]
#[command(name = NAME, after_help = EXAMPLES)]
pub struct Cli {
    /// Rows from ctx, or a context file [default: standard input]
    #[arg(value_name = "FILE")]
    input: Option<PathBuf>,

    /// Read a context file [default: by FILE's extension, if it is .dat or one of these]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    from: Option<Format>,

    /// Write the whole lattice even if it is large, or fail
    #[arg(long)]
    full: bool,

    /// Write only the number of concepts, top and bottom included
    #[arg(long, conflicts_with_all = ["full", "add_to"])]
    count: bool,

    /// Add the input to the whole lattice saved in this file, or start one; the result is also
    /// written to standard output
    #[arg(long, value_name = "FILE")]
    add_to: Option<PathBuf>,

    #[command(flatten)]
    limits: LimitFlags,
}

impl Tool for Cli {
    fn run(self, console: &mut Console) -> Result<Outcome> {
        let format = self.from.or_else(|| format_of(self.input.as_deref()?));
        let (bytes, source) = console.input(self.input.as_deref())?;
        let input = Input::open(bytes, &source, format)?;
        let limit = self.limits.for_refusal();
        match self.add_to {
            Some(path) => update::add_to(&path, input, limit, console),
            None if self.count => write_count(input, limit, console),
            None if self.full => write_full(input, limit, console),
            None => write_either(input, self.limits.for_short_form(), console),
        }?;
        Ok(Outcome::Done)
    }
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "count")]
struct Count {
    concepts: u64,
    objects: u64,
    attributes: u64,
}

fn write_count(input: Input, limit: Limit, console: &mut Console) -> Result<()> {
    let relation = read::<Sink>(input, None)?;
    let concepts =
        count(&relation.context, limit, console).map_err(|cause| refusal(cause, limit))?;
    console.out.record(&Count {
        concepts,
        objects: relation.objects(),
        attributes: relation.attributes(),
    })?;
    console.summary(format_args!("{relation}: {}", counted(concepts, "concept")))
}

fn write_full(input: Input, limit: Limit, console: &mut Console) -> Result<()> {
    let relation = read(input, Some(&mut console.out))?;
    let start = Instant::now();
    let lattice =
        build(&relation.context, limit, console).map_err(|cause| refusal(cause, limit))?;
    let (size, time) = (describe(&lattice), start.elapsed());
    write_whole(&relation, &lattice, &mut console.out)?;
    console.summary(format_args!("{relation}: {size}; built in {time:.1?}"))
}

/// Writes what `lattice --full` does for a stream of rows, and gives the number of concepts.
pub fn write_lattice(rows: Reader<'static>, out: &mut Writer<impl Write>) -> Result<usize> {
    let relation = read(Input::records(rows)?, Some(out))?;
    let limit = LimitFlags::default().for_refusal();
    let built = Lattice::build(&relation.context, limit, &|_| {});
    let lattice = built.map_err(|cause| refusal(cause, limit))?;
    write_whole(&relation, &lattice, out)?;
    Ok(lattice.intents().len())
}

/// Writes the whole lattice if it is small, and else the short form.
fn write_either(input: Input, limit: Limit, console: &mut Console) -> Result<()> {
    let relation = read(input, Some(&mut console.out))?;
    let context = &relation.context;
    // Counting gives up several times sooner than building would.
    match count(context, limit, console).and_then(|_| build(context, limit, console)) {
        Ok(lattice) => {
            write_whole(&relation, &lattice, &mut console.out)?;
            console.summary(format_args!("{relation}: {}", describe(&lattice)))
        }
        Err(cause) => {
            write_short(&relation, &mut console.out)?;
            console.summary(format_args!(
                "{relation}: {}, so this is the short form, with only the labelled concepts (--full writes all)",
                excess(cause, limit)
            ))
        }
    }
}

/// Reads all objects, and starts the lattice's stream if there is somewhere to write it.
fn read<W: Write>(input: Input, mut out: Option<&mut Writer<W>>) -> Result<Relation> {
    let origin = input.origin.clone();
    if let Some(out) = &mut out {
        out.record(&origin.open_record())?;
    }
    let mut objects = Objects::default();
    input.read(&mut objects, out, |_| Ok(()))?;
    Ok(objects.finish(&origin.unused_attributes))
}

fn count(context: &Context, limit: Limit, console: &Console) -> Result<u64, TooLarge> {
    let progress = console.progress(None, "concepts counted");
    count_concepts(context, limit.concepts, &|found| progress.inc(found))
}

pub(crate) fn build(
    context: &Context,
    limit: Limit,
    console: &Console,
) -> Result<Lattice, TooLarge> {
    let progress = console.progress(None, "concepts found");
    Lattice::build(context, limit, &|found| progress.inc(found))
}
