//! Folders of reports, one or more for each replayed session.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use suite_records::{map_in_order, session_key};
use walkdir::WalkDir;

use crate::Coverage;
use crate::report::{FORMATS, open, read_if_report};

/// The files under a folder, by the session that their names give.
///
/// A session's reports are `ID-OCCURRENCE.EXTENSION`, or all that lie in a folder
/// `ID-OCCURRENCE`. `ID.OCCURRENCE` is read too, and a bare `ID` is occurrence 0.
pub struct ReportFolder {
    folder: PathBuf,
    by_stem: BTreeMap<String, Vec<PathBuf>>,
}

/// Reports taken together.
#[derive(Debug, Default)]
pub struct Merged {
    pub coverage: Coverage,
    pub reports: u64,
    /// Files that are no coverage report.
    pub skipped: Vec<PathBuf>,
}

impl ReportFolder {
    /// Lists the folder, hidden files aside, and reads nothing yet.
    pub fn open(folder: &Path) -> Result<Self> {
        let mut by_stem = BTreeMap::<String, Vec<PathBuf>>::new();
        let walk = WalkDir::new(folder)
            .min_depth(1)
            .follow_links(true)
            .sort_by_file_name();
        let shown = walk
            .into_iter()
            .filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        for entry in shown {
            let entry = entry.with_context(|| format!("cannot list {}", folder.display()))?;
            if entry.file_type().is_file() {
                let top = entry
                    .path()
                    .strip_prefix(folder)?
                    .iter()
                    .next()
                    .unwrap_or_default();
                let stem = stem(&top.to_string_lossy()).to_owned();
                by_stem.entry(stem).or_default().push(entry.into_path());
            }
        }
        Ok(Self {
            folder: folder.to_owned(),
            by_stem,
        })
    }

    /// One session's coverage, or `None` if it has no report.
    pub fn session(&self, id: &str, occurrence: u32) -> Result<Option<Coverage>> {
        let mut merged = Merged::default();
        for path in self.files_of(id, occurrence) {
            merged.add(Merged::of_file(path)?);
        }
        Ok((merged.reports > 0).then_some(merged.coverage))
    }

    /// Every report, merged.
    pub fn merge_all(&self) -> Result<Merged> {
        let paths = self.by_stem.values().flatten();
        let merged = merge(paths, |path| Merged::of_file(path))?;
        ensure!(
            merged.reports > 0,
            "{} holds no coverage report: expected {FORMATS}",
            self.folder.display()
        );
        Ok(merged)
    }

    /// The reports of these sessions, each named by id and occurrence. None may be missing.
    pub fn merge_sessions(&self, sessions: &[(String, u32)]) -> Result<Merged> {
        merge(sessions.iter(), |(id, occurrence)| {
            let coverage = self.session(id, *occurrence)?.with_context(|| {
                format!(
                    "{} holds no report for session {id}: expected a name such as {id}-{occurrence}.lcov",
                    self.folder.display()
                )
            })?;
            Ok(Merged::of_report(coverage))
        })
    }

    fn files_of(&self, id: &str, occurrence: u32) -> &[PathBuf] {
        let stems = [
            session_key(id, occurrence),
            format!("{id}-{occurrence}"),
            format!("{id}.{occurrence}"),
        ];
        let bare = (occurrence == 0).then_some(id);
        let mut stems = stems.iter().map(String::as_str).chain(bare);
        stems
            .find_map(|stem| self.by_stem.get(stem))
            .map_or(&[], Vec::as_slice)
    }
}

impl Merged {
    fn of_report(coverage: Coverage) -> Self {
        Self {
            coverage,
            reports: 1,
            skipped: Vec::new(),
        }
    }

    fn of_file(path: &Path) -> Result<Self> {
        Ok(
            match read_if_report(open(path)?, &path.display().to_string())? {
                Some(coverage) => Self::of_report(coverage),
                None => Self {
                    skipped: vec![path.to_owned()],
                    ..Self::default()
                },
            },
        )
    }

    fn add(&mut self, other: Self) {
        self.coverage.merge(other.coverage);
        self.reports += other.reports;
        self.skipped.extend(other.skipped);
    }
}

fn merge<T>(
    parts: impl Iterator<Item = T> + Send,
    read: impl Fn(T) -> Result<Merged> + Sync,
) -> Result<Merged> {
    let mut merged = Merged::default();
    map_in_order(parts.map(Ok), read, |part| {
        merged.add(part);
        Ok(())
    })?;
    Ok(merged)
}

/// A name without its extensions: `ab12.0.cobertura.xml` gives `ab12.0`.
fn stem(mut name: &str) -> &str {
    while let Some((rest, extension)) = name.rsplit_once('.') {
        if extension.parse::<u32>().is_ok() {
            break;
        }
        name = rest;
    }
    name
}
