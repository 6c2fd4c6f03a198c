//! What later steps need to know of the requests that were read.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::event::{Event, events};

/// A request's time and hash, by which a later run knows it again.
pub type Fingerprint = (i64, u64);

fn fingerprint(event: Event) -> Fingerprint {
    let (_, target) = event.method_and_target();
    let seed = event.address() ^ event.time() as u64;
    (event.time(), xxh3_64_with_seed(target, seed))
}

/// So many requests are remembered of each of a night's last two times.
const ENDING_A_TIME: usize = 16;

/// None of it depends on the order of lines and files.
#[derive(Clone, Debug, Default)]
pub struct Intake {
    pub has_cookies: bool,
    /// Only kept for a carry file.
    pub span: Option<Span>,
    /// Requests of the last two times in the logs, in order. Logs that hold them all again overlap these.
    pub ending: Vec<Fingerprint>,
    /// What has not come again of the ending of the night before, if it had one.
    unrepeated: Option<Vec<Fingerprint>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub first: Fingerprint,
    pub last: Fingerprint,
    /// The sum of all requests' hashes.
    pub digest: u64,
}

impl Intake {
    /// `last_ending` is the [`Self::ending`] of the night before.
    pub fn new(last_ending: Vec<Fingerprint>) -> Self {
        // Requests of one time may have twins on the other side of a rotation.
        let is_telling =
            |ending: &Vec<Fingerprint>| ending.windows(2).any(|pair| pair[0].0 < pair[1].0);
        Self {
            unrepeated: Some(last_ending).filter(is_telling),
            ..Self::default()
        }
    }

    pub fn note(&mut self, encoded: &[u8]) {
        for request in events(encoded).map(fingerprint) {
            if let Some(unrepeated) = &mut self.unrepeated
                && let Ok(index) = unrepeated.binary_search(&request)
            {
                unrepeated.remove(index);
            }
            self.ending.push(request);
            let (first, last, digest) = match self.span {
                Some(span) => (span.first, span.last, span.digest),
                None => (request, request, 0),
            };
            self.span = Some(Span {
                first: first.min(request),
                last: last.max(request),
                digest: digest.wrapping_add(request.1),
            });
        }
        self.trim_ending();
    }

    fn trim_ending(&mut self) {
        let times = self.ending.iter().map(|(time, _)| *time);
        let last = times.clone().max();
        let before_last = times.filter(|time| Some(*time) < last).max();
        self.ending.retain(|(time, _)| Some(*time) >= before_last);
        self.ending.sort_unstable();
        let by_time = self.ending.chunk_by(|a, b| a.0 == b.0);
        let kept = by_time.flat_map(|requests| requests.iter().take(ENDING_A_TIME));
        self.ending = kept.copied().collect();
    }

    pub fn repeats_last_ending(&self) -> bool {
        self.unrepeated.as_ref().is_some_and(Vec::is_empty)
    }
}
