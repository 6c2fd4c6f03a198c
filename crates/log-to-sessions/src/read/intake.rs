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

/// None of it depends on the order of lines and files.
#[derive(Clone, Debug, Default)]
pub struct Intake {
    pub has_cookies: bool,
    /// Only kept for a carry file.
    pub span: Option<Span>,
    /// Whether the request that ended the night before has come again.
    pub has_last_end: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub first: Fingerprint,
    pub last: Fingerprint,
    /// The sum of all requests' hashes.
    pub digest: u64,
}

impl Intake {
    pub fn note(&mut self, encoded: &[u8], last_end: Option<Fingerprint>) {
        for request in events(encoded).map(fingerprint) {
            self.has_last_end |= Some(request) == last_end;
            self.cover(Span {
                first: request,
                last: request,
                digest: request.1,
            });
        }
    }

    fn cover(&mut self, other: Span) {
        self.span = Some(self.span.map_or(other, |own| Span {
            first: own.first.min(other.first),
            last: own.last.max(other.last),
            digest: own.digest.wrapping_add(other.digest),
        }));
    }
}
