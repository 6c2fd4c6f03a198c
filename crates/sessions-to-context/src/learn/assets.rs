//! Finds the assets that no extension gives away.

use std::collections::BTreeMap;

use super::survey::{Seen, Survey};
use super::vocabulary;
use crate::path::{is_asset, split_extension};

/// Folders that hold nothing but assets.
const ASSET_FOLDERS: &str =
    "_next _nuxt asset avatar bundle css dist font icon img js static thumb thumbnail";

/// Folders that may as well hold pages about pictures.
const MEDIA_FOLDERS: &str = "cdn image media photo picture pic upload";

#[derive(Default)]
struct Folder {
    /// Paths with an asset's extension.
    known: usize,
    /// Other paths, and what was seen of them.
    unknown: usize,
    requests: u64,
    embedded: u64,
    has_pages: bool,
}

/// The outermost folders, or single paths, to leave out, each with its number of requests.
pub(super) fn find(survey: &Survey) -> Vec<(&str, u64)> {
    let mut folders = BTreeMap::<&str, Folder>::new();
    for (path, seen) in survey.paths() {
        let ends = path
            .match_indices('/')
            .map(|(slash, _)| slash)
            .skip(1)
            .chain([path.len()]);
        ends.for_each(|end| folders.entry(&path[..end]).or_default().add(path, seen));
    }
    let mut found: Vec<(&str, u64)> = Vec::new();
    for (name, folder) in folders
        .into_iter()
        .filter(|(name, folder)| folder.holds_assets(name))
    {
        let is_inside = |(outer, _): &(&str, u64)| {
            name.strip_prefix(outer)
                .is_some_and(|rest| rest.starts_with('/'))
        };
        if !found.iter().any(is_inside) {
            found.push((name, folder.requests));
        }
    }
    found
}

impl Folder {
    fn add(&mut self, path: &str, seen: &Seen) {
        if is_asset(path) {
            self.known += 1;
            return;
        }
        self.unknown += 1;
        self.requests += seen.requests;
        self.embedded += seen.embedded;
        let is_page = path.ends_with('/') || split_extension(path).1.contains("htm");
        self.has_pages |= seen.has_writes || is_page;
    }

    fn holds_assets(&self, path: &str) -> bool {
        if self.unknown == 0 || self.has_pages {
            return false;
        }
        let name = path
            .rsplit('/')
            .next()
            .unwrap_or_default()
            .to_ascii_lowercase();
        let is_api = path.split('/').any(vocabulary::is_interface);
        let is_named = |list| !is_api && vocabulary::holds(list, &name);
        self.embedded * 10 >= self.requests * 9
            || is_named(ASSET_FOLDERS) && (self.unknown + self.known > 1 || self.requests >= 10)
            || is_named(MEDIA_FOLDERS) && (self.known >= self.unknown || self.unknown >= 10)
    }
}
