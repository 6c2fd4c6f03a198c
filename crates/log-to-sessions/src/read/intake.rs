//! What later steps need to know of the requests that were read.

/// None of it depends on the order of lines and files.
#[derive(Clone, Debug, Default)]
pub struct Intake {
    pub has_cookies: bool,
    /// Only kept for a carry file.
    pub span: Option<Span>,
}

#[derive(Clone, Copy, Debug)]
pub struct Span {
    /// The time and the hash of the first request.
    pub first: (i64, u64),
    pub last_time: i64,
    /// The sum of all requests' hashes.
    pub digest: u64,
}

impl Intake {
    pub fn note(&mut self, time: i64, hash: u64) {
        self.cover(Span {
            first: (time, hash),
            last_time: time,
            digest: hash,
        });
    }

    pub fn add(&mut self, other: &Self) {
        self.has_cookies |= other.has_cookies;
        if let Some(span) = other.span {
            self.cover(span);
        }
    }

    fn cover(&mut self, other: Span) {
        self.span = Some(self.span.map_or(other, |own| Span {
            first: own.first.min(other.first),
            last_time: own.last_time.max(other.last_time),
            digest: own.digest.wrapping_add(other.digest),
        }));
    }
}
