//! Cobertura, Clover and JaCoCo. The parser reads no DTD and expands no declared entity.

use std::borrow::Cow;

use anyhow::{Context, Result, bail, ensure};
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::path::is_absolute;
use crate::report::is_hit;
use crate::{Coverage, Item, Unit};

/// What an open element is to us. Its parent's role and its own name decide.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// Cobertura and Clover share their root, and differ in its children.
    Coverage,
    Cobertura,
    CoberturaClass,
    CoberturaLines,
    Clover,
    CloverFile,
    Jacoco,
    JacocoPackage,
    JacocoFile,
    Ignored,
}

#[derive(Default)]
struct Parser {
    open: Vec<Role>,
    /// Cobertura's folders, to which its file names are relative.
    sources: Vec<String>,
    package: String,
    files: Vec<(String, Vec<Item>)>,
    recognized: bool,
}

pub(crate) fn parse(text: &str) -> Result<Option<Coverage>> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().allow_dangling_amp = true;
    let mut parser = Parser::default();
    match parser.run(&mut reader) {
        // Reports often lie beside pages that are not well-formed XML.
        _ if !parser.recognized => Ok(None),
        Ok(()) => Ok(Some(parser.finish())),
        Err(error) => {
            let read = text
                .as_bytes()
                .iter()
                .take(reader.buffer_position() as usize);
            let line = read.filter(|byte| **byte == b'\n').count() + 1;
            bail!("line {line}: {error:#}")
        }
    }
}

impl Parser {
    fn run(&mut self, reader: &mut Reader<&[u8]>) -> Result<()> {
        loop {
            match reader.read_event()? {
                Event::Start(tag) if tag.name().0 == "source" => {
                    let folder = reader.read_text(tag.name())?.into_inner();
                    self.sources.push(unescape(folder.trim())?.into_owned());
                }
                Event::Start(tag) => {
                    let role = self.enter(&tag)?;
                    self.open.push(role);
                }
                Event::Empty(tag) => drop(self.enter(&tag)?),
                Event::End(_) => drop(self.open.pop()),
                Event::Eof => {
                    ensure!(
                        self.open.is_empty(),
                        "the report is cut: an element is never closed"
                    );
                    return Ok(());
                }
                _ => {}
            }
        }
    }

    fn enter(&mut self, tag: &BytesStart) -> Result<Role> {
        let Some(parent) = self.open.last() else {
            let role = match tag.name().0 {
                "coverage" => Role::Coverage,
                "report" => Role::Jacoco,
                other => bail!("`{other}` is not the root of a coverage report"),
            };
            self.recognized = true;
            return Ok(role);
        };
        Ok(match (parent, tag.name().0) {
            (Role::Coverage, "packages") => Role::Cobertura,
            (Role::Cobertura, "package" | "classes") => Role::Cobertura,
            (Role::Cobertura, "class") => {
                self.start_file(required(tag, "filename")?);
                Role::CoberturaClass
            }
            // The same lines stand again under `methods`, with others that are no statements.
            (Role::CoberturaClass, "lines") => Role::CoberturaLines,
            (Role::CoberturaLines, "line") => self.line(tag, "number", hit(tag, "hits")?)?,

            (Role::Coverage, "project") | (Role::Clover, "package") => Role::Clover,
            (Role::Clover, "file") => {
                let path = attribute(tag, "path")?;
                self.start_file(path.map_or_else(|| required(tag, "name"), Ok)?);
                Role::CloverFile
            }
            (Role::CloverFile, "line") => self.clover_line(tag)?,

            (Role::Jacoco, "group") => Role::Jacoco,
            (Role::Jacoco, "package") => {
                self.package = required(tag, "name")?.into_owned();
                Role::JacocoPackage
            }
            (Role::JacocoPackage, "sourcefile") => {
                self.start_file(format!("./{}/{}", self.package, required(tag, "name")?));
                Role::JacocoFile
            }
            (Role::JacocoFile, "line") => self.line(tag, "nr", hit(tag, "ci")?)?,
            _ => Role::Ignored,
        })
    }

    fn start_file(&mut self, name: impl Into<String>) {
        self.files.push((name.into(), Vec::new()));
    }

    fn clover_line(&mut self, tag: &BytesStart) -> Result<Role> {
        if attribute(tag, "type")?.as_deref() == Some("method") {
            return Ok(Role::Ignored);
        }
        let covered = match attribute(tag, "count")? {
            Some(_) => hit(tag, "count")?,
            None => hit(tag, "truecount")? || hit(tag, "falsecount")?,
        };
        self.line(tag, "num", covered)
    }

    fn line(&mut self, tag: &BytesStart, number: &str, covered: bool) -> Result<Role> {
        let line = required(tag, number)?.trim().parse().ok();
        let line = line.with_context(|| format!("`{number}` is not a line number"))?;
        if let Some((_, items)) = self.files.last_mut() {
            items.push(Item::line(line, covered));
        }
        Ok(Role::Ignored)
    }

    fn finish(self) -> Coverage {
        let mut coverage = Coverage::new(Unit::Line);
        for (name, items) in self.files {
            match self.sources.as_slice() {
                // With several folders, the report does not say which holds the file.
                [folder] if !folder.is_empty() && !is_absolute(&name) => {
                    coverage.add(&format!("{folder}/{name}"), items);
                }
                _ => coverage.add(&name, items),
            }
        }
        coverage
    }
}

fn attribute<'a>(tag: &'a BytesStart, name: &str) -> Result<Option<Cow<'a, str>>> {
    let found = tag.try_get_attribute(name)?;
    let value = found.map(|found| found.normalized_value(XmlVersion::Implicit1_0));
    Ok(value.transpose()?)
}

fn required<'a>(tag: &'a BytesStart, name: &str) -> Result<Cow<'a, str>> {
    attribute(tag, name)?.with_context(|| format!("`{}` lacks `{name}`", tag.name()))
}

fn hit(tag: &BytesStart, name: &str) -> Result<bool> {
    is_hit(&required(tag, name)?).with_context(|| format!("`{name}` is not a count"))
}
