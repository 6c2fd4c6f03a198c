//! What the successful requests say about each path.

use foldhash::HashMap;

use super::parameters::Parameters;
use crate::crawlers::Crawlers;
use crate::parameters::parameters;
use crate::path::{is_asset, is_number, path_of, push_folded, split_extension, without_session_id};
use crate::routes::NUMBER;
use crate::view::{RequestView, SessionView};

/// Deeper paths are crawler traps, and teach nothing.
const MAX_SEGMENTS: usize = 32;

#[derive(Default)]
pub(crate) struct Survey {
    /// By folded path.
    paths: HashMap<String, Seen>,
    pub(super) sessions: u64,
    crawlers: Crawlers,
}

#[derive(Default)]
pub(super) struct Seen {
    pub requests: u64,
    pub has_writes: bool,
    /// Requests whose headers asked for a picture, a style or the like.
    pub embedded: u64,
    pub parameters: Parameters,
}

impl Survey {
    pub(crate) fn see(&mut self, session: &SessionView) {
        if self.crawlers.sent(session) {
            return;
        }
        self.sessions += 1;
        let mut folded = String::new();
        for request in session.requests.iter().filter(|request| succeeded(request)) {
            let path = without_session_id(path_of(&request.target));
            if !path.starts_with('/') || path.matches('/').count() > MAX_SEGMENTS {
                continue;
            }
            fold(&path, &mut folded);
            if !self.paths.contains_key(&folded) {
                self.paths.insert(folded.clone(), Seen::default());
            }
            if let Some(seen) = self.paths.get_mut(&folded) {
                seen.requests += 1;
                seen.has_writes |= !request.only_reads();
                seen.embedded += u64::from(is_embedded(request));
                if !is_asset(&path) {
                    seen.parameters.see(&parameters(request));
                }
            }
        }
    }

    pub(crate) fn absorb(&mut self, other: Self) {
        self.sessions += other.sessions;
        for (path, more) in other.paths {
            let seen = self.paths.entry(path).or_default();
            seen.requests += more.requests;
            seen.has_writes |= more.has_writes;
            seen.embedded += more.embedded;
            seen.parameters.absorb(more.parameters);
        }
    }

    /// In no fixed order.
    pub(super) fn paths(&self) -> impl Iterator<Item = (&str, &Seen)> {
        self.paths.iter().map(|(path, seen)| (path.as_str(), seen))
    }
}

/// Tells numbers from other ids, since a template can match them exactly.
fn fold(path: &str, folded: &mut String) {
    folded.clear();
    for segment in path.split('/').skip(1) {
        folded.push('/');
        match split_extension(segment) {
            (stem, extension) if is_number(stem) && !stem.starts_with('-') => {
                folded.extend([NUMBER, extension])
            }
            _ => push_folded(segment, folded),
        }
    }
}

/// A redirected GET proves nothing: many sites redirect whatever a scanner asks for.
fn succeeded(request: &RequestView) -> bool {
    match request.status {
        None | Some(200..=299 | 304) => true,
        Some(302 | 303) => !request.only_reads(),
        Some(_) => false,
    }
}

fn is_embedded(request: &RequestView) -> bool {
    let destination = request.header("sec-fetch-dest").unwrap_or_default();
    let accepted = request.header("accept").unwrap_or_default();
    matches!(
        destination,
        "image" | "style" | "script" | "font" | "audio" | "video"
    ) || accepted.starts_with("image/")
        || accepted.starts_with("text/css")
}
