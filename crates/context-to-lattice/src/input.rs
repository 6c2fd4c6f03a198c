//! Where objects come from: records, or a context file.

use std::collections::HashSet;
use std::io::{self, Read, Write};
use std::iter::Peekable;
use std::path::Path;

use anyhow::{Error, Result, anyhow};
use clap::ValueEnum;
use context_formats::Format;
use serde::Deserialize;
use suite_records::{Kind, Line, Open, Reader};

use crate::NAME;
use crate::objects::Objects;
use crate::records::{self, AttributeSettings};

/// The settings of a lattice's `open` record.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Origin {
    /// The format of the context file that the rows came from.
    from: Option<String>,
    /// The file's empty columns, which no row can tell of.
    pub(crate) unused_attributes: Vec<String>,
}

impl Origin {
    /// The origin of a stream that `lattice` opened with this line, if it did.
    fn of(line: Line) -> Result<Option<Self>> {
        #[derive(Deserialize)]
        struct Opening {
            #[serde(default)]
            settings: Origin,
        }

        if line.kind != Kind::Open || line.parse::<Open>()?.tool != NAME {
            return Ok(None);
        }
        Ok(Some(line.parse::<Opening>()?.settings))
    }

    pub(crate) fn followed_by(mut self, later: &Self) -> Self {
        self.from = later.from.clone().or(self.from);
        let unused = &mut self.unused_attributes;
        unused.extend_from_slice(&later.unused_attributes);
        let mut seen = HashSet::new();
        unused.retain(|name| seen.insert(name.clone()));
        self
    }

    pub(crate) fn open_record(&self) -> Open {
        let mut open = Open::new(NAME);
        if let Some(from) = &self.from {
            open = open.with("from", from.as_str());
        }
        if !self.unused_attributes.is_empty() {
            open = open.with("unused_attributes", self.unused_attributes.clone());
        }
        open
    }
}

pub(crate) struct Input {
    pub(crate) origin: Origin,
    body: Body,
}

enum Body {
    Records(Box<Peekable<Reader<'static>>>),
    File(Box<Objects>, Format),
}

impl Input {
    /// Reads as far as is needed to know the origin.
    pub(crate) fn open(
        bytes: impl Read + Send + 'static,
        source: &str,
        format: Option<Format>,
    ) -> Result<Self> {
        match format {
            Some(format) => Self::context_file(bytes, source, format),
            None => Self::records(Reader::new(bytes, source)).map_err(with_advice),
        }
    }

    pub(crate) fn records(reader: Reader<'static>) -> Result<Self> {
        let mut blocks = Box::new(reader.peekable());
        if let Some(Err(error)) = blocks.next_if(Result::is_err) {
            return Err(error);
        }
        let first_block = blocks.peek().and_then(|block| block.as_ref().ok());
        let first_line = first_block.and_then(|block| block.lines().next());
        let origin = first_line.map(Origin::of).transpose()?.flatten();
        Ok(Self {
            origin: origin.unwrap_or_default(),
            body: Body::Records(blocks),
        })
    }

    fn context_file(bytes: impl Read, source: &str, format: Format) -> Result<Self> {
        let mut objects = Box::<Objects>::default();
        let mut unused = context_formats::read(format, bytes, source, |name, attributes| {
            objects.add(name, attributes.iter());
            Ok(())
        })?;
        unused.retain(|name| objects.builder.attributes().number(name).is_none());
        let name = format.to_possible_value();
        let origin = Origin {
            from: name.map(|name| name.get_name().to_owned()),
            unused_attributes: unused,
        };
        let body = Body::File(objects, format);
        Ok(Self { origin, body })
    }

    /// Adds the objects to those that are there, and writes the records that go before the
    /// concepts. See [`records::read`] for `earlier` and the result.
    pub(crate) fn read(
        self,
        objects: &mut Objects,
        out: Option<&mut impl Write>,
        earlier: impl FnMut(Line) -> Result<()>,
    ) -> Result<Vec<AttributeSettings>> {
        match (self.body, out) {
            (Body::Records(blocks), Some(out)) => records::read(blocks, objects, out, earlier),
            (Body::Records(blocks), None) => {
                records::read(blocks, objects, &mut io::sink(), earlier)
            }
            (Body::File(mut new, format), out) => {
                // Lines are numbered on, as if the files had been joined.
                if let (Format::Fimi, Some(last)) = (format, objects.names.numbers().max()) {
                    let numbers = new.names.numbers().map(|line| (last + line).to_string());
                    new.names = numbers.collect();
                }
                let first_new = objects.len();
                objects.append(*new);
                if let Some(out) = out {
                    objects.write_rows(first_new, out)?;
                }
                Ok(Vec::new())
            }
        }
    }
}

/// The format that a file's name promises.
pub(crate) fn format_of(path: &Path) -> Option<Format> {
    match path.extension()?.to_str()? {
        extension if extension.eq_ignore_ascii_case("dat") => Some(Format::Fimi),
        extension => Format::from_str(extension, true).ok(),
    }
}

/// Input that is no record from the start is most likely a context file.
fn with_advice(error: Error) -> Error {
    if error.to_string().contains("not a record") {
        return anyhow!("{error:#}\nA context file needs --from fimi, cxt, csv or con.");
    }
    error
}
