//! Cuts the sorted events into sessions, oversized sessions into pieces, and all into work for a thread.

use std::ops::Range;
use std::{io, iter};

use suite_records::scan::first_to_escape;

use crate::dictionary::{SharedTexts, filed_bytes};
use crate::event::{Event, events};
use crate::sort::{Cursor, Key};
use crate::track::open_marker;

const JOB_BYTES: usize = 128 << 10;

/// A request's JSON is this much longer than its method and target, at most.
const REQUEST_OVERHEAD: usize = 80;
/// An agent up to this length is not worth counting against its session.
const ORDINARY_ORIGIN: usize = 160;
/// Parsed, a detail takes thrice the memory of its text. Past this size it is a body, which does not.
const LARGEST_BODILESS_DETAIL: usize = 256 << 10;
/// No event weighs more than this many times its bytes, unless its detail is filed.
const MOST_WEIGHT_A_BYTE: usize = 64;

#[derive(Default)]
pub struct Job {
    pub events: Vec<u8>,
    pub pieces: Vec<Piece>,
    filed_bytes: usize,
}

impl Job {
    /// With the details that will be read from the dictionary's file.
    pub fn bytes(&self) -> usize {
        self.events.len() + self.filed_bytes
    }
}

/// A session, or as much of one as fits a record.
pub struct Piece {
    /// The time at which the session began.
    pub start: i64,
    pub range: Range<usize>,
    /// Whether a later log can still change it.
    pub is_open: bool,
    /// Whether the next piece is of the same session.
    pub goes_on: bool,
}

pub struct Jobs<'a> {
    cursor: Cursor,
    texts: &'a SharedTexts,
    most_weight: usize,
    open_from: i64,
    /// The session that was split last, whether it is open, and what has been read of its rest.
    unfinished: Option<(Key, bool, Vec<u8>)>,
}

impl<'a> Jobs<'a> {
    pub fn new(cursor: Cursor, texts: &'a SharedTexts, most_weight: usize, open_from: i64) -> Self {
        Self {
            cursor,
            texts,
            most_weight,
            open_from,
            unfinished: None,
        }
    }

    pub fn next_job(&mut self) -> io::Result<Option<Job>> {
        let mut job = Job::default();
        job.events.reserve(JOB_BYTES * 9 / 8);
        while job.bytes() < JOB_BYTES && self.add_piece(&mut job)? {}
        Ok((!job.pieces.is_empty()).then_some(job))
    }

    /// Tells whether there was one.
    fn add_piece(&mut self, job: &mut Job) -> io::Result<bool> {
        let start = job.events.len();
        let (session, mut is_open) = match (self.unfinished.take(), self.cursor.peek()) {
            (Some((session, is_open, rest)), _) => {
                job.events.extend_from_slice(&rest);
                (session, is_open)
            }
            (None, Some(key)) => (
                Key {
                    tie: key.tie | 1,
                    ..key
                },
                key == open_marker(key),
            ),
            (None, None) => return Ok(false),
        };
        while is_open && self.cursor.peek() == Some(open_marker(session)) {
            self.cursor.pop_into(&mut job.events)?;
        }

        let mut scale = Scale::default();
        loop {
            if let Some(cut) = self.find_cut(&job.events[start..], &mut scale) {
                self.unfinished = Some((session, is_open, job.events.split_off(start + cut)));
                // A full piece of a session that never pauses must not stay in the carry file for ever.
                is_open &= scale.last_time >= self.open_from;
                break;
            }
            if self.cursor.peek() != Some(session) {
                break;
            }
            self.cursor.pop_into(&mut job.events)?;
        }
        if self.texts.has_filed_details() {
            job.filed_bytes += events(&job.events[start..]).map(filed_bytes).sum::<usize>();
        }
        job.pieces.push(Piece {
            start: session.time,
            range: start..job.events.len(),
            is_open,
            goes_on: self.unfinished.is_some(),
        });
        Ok(true)
    }

    /// Where the first event starts that would make the piece too large.
    #[inline]
    fn find_cut(&self, piece: &[u8], scale: &mut Scale) -> Option<usize> {
        if piece.len() * MOST_WEIGHT_A_BYTE <= self.most_weight && !self.texts.has_filed_details() {
            return None;
        }
        for event in events(&piece[scale.bytes..]) {
            scale.weight += self.weight(event);
            scale.last_time = event.time();
            // One large upload must not cut a session from its login. The record has room for it.
            let upload = self.texts.detail_bytes(event).min(self.most_weight / 4 * 3);
            scale.allowance = scale.allowance.max(upload);
            if scale.weight > self.most_weight + scale.allowance && scale.bytes > 0 {
                return Some(scale.bytes);
            }
            scale.bytes += event.bytes().len();
        }
        None
    }

    /// A bound on the bytes that the event adds to its record. It depends on content alone.
    fn weight(&self, event: Event) -> usize {
        let line = event.request_line();
        let escaped = |at: usize| Some(at + 1 + first_to_escape(&line[at + 1..])?);
        let escapes = iter::successors(first_to_escape(line), |at| escaped(*at)).count();
        let detail = self.texts.detail_bytes(event);
        REQUEST_OVERHEAD
            + line.len()
            + 5 * escapes
            + self
                .texts
                .origin(event)
                .len()
                .saturating_sub(ORDINARY_ORIGIN)
            + detail
            + 2 * detail.min(LARGEST_BODILESS_DETAIL)
    }
}

/// The events of a piece that have been weighed so far.
#[derive(Default)]
struct Scale {
    bytes: usize,
    weight: usize,
    allowance: usize,
    last_time: i64,
}
