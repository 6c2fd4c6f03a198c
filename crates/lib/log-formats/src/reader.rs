//! Finds the format of each line, and hands on what it holds.

use std::io::{self, Read};

use anyhow::{Result, bail};

use crate::cleaner::Cleaner;
use crate::clock::Clock;
use crate::details::Details;
use crate::escapes::Escapes;
use crate::fields::{Fields, Parsed};
use crate::formats::{combined, elb, envoy, haproxy, notices, w3c};
use crate::source::Origin;
use crate::wrapper::{self, Wrapped};
use crate::{Entry, Line, Skip, Tally, json, scan};

/// Wrappers around one line: syslog, then Docker, a colour, a service name and a colour again.
const MAX_WRAPPERS: usize = 8;

/// What a line is, as far as its outermost layer tells.
pub(crate) enum Found<'a> {
    Request(Fields<'a>),
    Skipped(Skip),
    Wrapped(Wrapped<'a>),
    /// Two lines that lost the line end between them.
    Glued(&'a [u8], &'a [u8]),
    Repeated(i64, &'a [u8]),
    /// A program's own message in JSON.
    Message,
    Capture,
    /// The `error` record of an earlier stage.
    Failure,
    Unknown,
}

impl<'a> From<Parsed<'a>> for Found<'a> {
    #[inline]
    fn from(parsed: Parsed<'a>) -> Self {
        parsed.map_or_else(Self::Skipped, Self::Request)
    }
}

/// A line of the source, and what its wrappers have said so far.
#[derive(Clone, Copy, Default)]
pub(crate) struct Place<'a> {
    number: u64,
    text: &'a [u8],
    wrappers: usize,
    time: Option<i64>,
    is_stderr: bool,
    is_repeated: bool,
}

impl<'a> Place<'a> {
    #[inline]
    pub(crate) fn new(number: u64, text: &'a [u8]) -> Self {
        Self {
            number,
            text,
            ..Self::default()
        }
    }

    #[inline]
    fn counted(&self, entry: Entry<'a>, tally: &mut Tally) -> Line<'a> {
        let line = Line {
            number: self.number,
            text: self.text,
            entry,
        };
        tally.count(&line);
        line
    }
}

/// The state of the thread that parses a chunk.
pub(crate) struct Reader<'c> {
    origin: &'c Origin,
    pub clock: Clock,
    pub details: Details,
    pub directives: w3c::Directives,
    pub tally: Tally,
    cleaner: Cleaner<'c>,
    scanner: json::Scanner<'c>,
    spare_buffers: Vec<Vec<u8>>,
    visit: &'c mut dyn FnMut(Line) -> Result<()>,
}

impl<'c> Reader<'c> {
    pub(crate) fn new(
        origin: &'c Origin,
        chunk: &'c [u8],
        visit: &'c mut dyn FnMut(Line) -> Result<()>,
    ) -> Self {
        Self {
            origin,
            clock: Clock::new(origin.options.zone.clone()),
            details: Details::default(),
            directives: w3c::Directives::default(),
            tally: Tally::default(),
            cleaner: Cleaner::new(chunk),
            scanner: json::Scanner::new(&origin.options.keys, &origin.learnt_keys),
            spare_buffers: Vec::new(),
            visit,
        }
    }

    /// Reads `text`, which is the line at `place` or a layer inside it.
    pub(crate) fn read<'a>(&mut self, mut text: &'a [u8], mut place: Place<'a>) -> Result<()> {
        loop {
            text = scan::trimmed(text);
            return match self.recognise(text, &place) {
                Found::Request(fields) => self.request(&fields, &place),
                Found::Skipped(skip) => self.report(Entry::Skipped(skip), &place),
                Found::Wrapped(wrapped) if place.wrappers < MAX_WRAPPERS => {
                    place.wrappers += 1;
                    place.time = wrapped.time.or(place.time);
                    place.is_stderr |= wrapped.is_stderr;
                    if wrapped.escapes != Escapes::None {
                        return self.read_escaped(wrapped, place);
                    }
                    text = wrapped.text;
                    continue;
                }
                Found::Glued(first, second) => {
                    self.read(
                        first,
                        Place {
                            text: first,
                            ..place
                        },
                    )?;
                    (text, place.text) = (second, second);
                    continue;
                }
                Found::Repeated(count, text) if !place.is_repeated => {
                    place.is_repeated = true;
                    (0..count).try_for_each(|_| self.read(text, place))
                }
                Found::Capture => self.report(
                    str::from_utf8(text).map_or(Entry::Rejected, Entry::Capture),
                    &place,
                ),
                Found::Message => self.report(Entry::Skipped(notices::of_message(text)), &place),
                Found::Failure if place.wrappers == 0 => self.refuse_failure(text, place.number),
                _ => self.unknown(text, &place),
            };
        }
    }

    fn read_escaped(&mut self, wrapped: Wrapped, place: Place) -> Result<()> {
        let mut buffer = self.spare_buffers.pop().unwrap_or_default();
        buffer.clear();
        wrapped.escapes.undo(wrapped.text, &mut buffer);
        let result = self.read(&buffer, place);
        self.spare_buffers.push(buffer);
        result
    }

    #[inline]
    fn recognise<'a>(&mut self, text: &'a [u8], place: &Place) -> Found<'a> {
        self.details.clear();
        let options = &self.origin.options;
        if !options.layouts.is_empty()
            && let Some(fields) = self.described(text, place.wrappers)
        {
            return Found::Request(fields);
        }
        match text.first() {
            None => return Found::Skipped(Skip::Notice),
            Some(b'{') => {
                return json::parse(
                    text,
                    place.time,
                    &mut self.scanner,
                    &mut self.clock,
                    &mut self.details,
                );
            }
            Some(b'#') => {
                self.directives.read(text, &mut self.clock);
                return Found::Skipped(Skip::Notice);
            }
            _ => {}
        }
        // A priority or a colour has no space after it, and would pass for a part of the address.
        if options.detects_formats && !matches!(text[0], b'<' | 0x1b) {
            if let Some(fields) = combined::parse_plain(text, &mut self.clock) {
                return Found::Request(fields);
            }
            if let Some(parsed) = self.strict_format(text) {
                return parsed.into();
            }
        }
        match wrapper::peel(text, &mut self.clock) {
            Some(wrapped) => Found::Wrapped(wrapped),
            None => self.lenient_format(text),
        }
    }

    /// The user's layouts. A prefix is taken off first, since a layout's first fields would swallow it.
    fn described<'a>(&mut self, text: &'a [u8], wrappers: usize) -> Option<Fields<'a>> {
        let prefixed = wrapper::peel(text, &mut self.clock)
            .filter(|inner| inner.escapes == Escapes::None && wrappers < MAX_WRAPPERS);
        prefixed
            .and_then(|inner| self.described(scan::trimmed(inner.text), wrappers + 1))
            .or_else(|| {
                let mut layouts = self.origin.options.layouts.iter();
                layouts.find_map(|layout| layout.parse(text, &mut self.clock, &mut self.details))
            })
    }

    /// The formats that no wrapper can be mistaken for.
    #[inline]
    fn strict_format<'a>(&mut self, text: &'a [u8]) -> Option<Parsed<'a>> {
        let (clock, details) = (&mut self.clock, &mut self.details);
        if let Some(fields) = self.directives.parse(text, clock, details) {
            return Some(Ok(fields));
        }
        details.clear();
        let fields = envoy::parse(text, clock).or_else(|| elb::parse(text, clock));
        fields
            .map(Ok)
            .or_else(|| haproxy::parse(text, clock, details))
    }

    fn lenient_format<'a>(&mut self, text: &'a [u8]) -> Found<'a> {
        let (clock, details) = (&mut self.clock, &mut self.details);
        if let Some((count, text)) = wrapper::repeated(text) {
            return Found::Repeated(count, text);
        }
        if self.origin.options.detects_formats {
            if let Some(fields) =
                combined::parse(text, clock).or_else(|| w3c::parse_headless(text, clock, details))
            {
                return Found::Request(fields);
            }
            if let Some((first, second)) = combined::unglue(text, clock) {
                return Found::Glued(first, second);
            }
        }
        notices::parse(text).map_or(Found::Unknown, Found::Skipped)
    }

    /// Hands on a request, with the details gathered since they were last cleared.
    #[inline]
    pub(crate) fn request(&mut self, fields: &Fields, place: &Place) -> Result<()> {
        let hit = self.cleaner.hit(fields, &self.details);
        let entry = hit
            .as_ref()
            .map_or(Entry::Skipped(Skip::NoPath), Entry::Hit);
        (self.visit)(place.counted(entry, &mut self.tally))
    }

    pub(crate) fn report(&mut self, entry: Entry, place: &Place) -> Result<()> {
        (self.visit)(place.counted(entry, &mut self.tally))
    }

    fn unknown(&mut self, text: &[u8], place: &Place) -> Result<()> {
        if place.wrappers == 0 && text.starts_with(&[0x1f, 0x8b, 0x08]) {
            let (source, number) = (&self.origin.name, place.number);
            bail!(
                "{source}: line {number}: gzip data follows plain text; name the files instead of joining them"
            );
        }
        let entry = match place.wrappers {
            0 => Entry::Rejected,
            _ if place.is_stderr => Entry::Skipped(notices::of_message(text)),
            _ if scan::contains(text, b" HTTP/") => Entry::Rejected,
            _ => Entry::Skipped(Skip::OtherOutput),
        };
        self.report(entry, place)
    }

    fn refuse_failure(&mut self, record: &[u8], number: u64) -> Result<()> {
        // Blank lines stand for the earlier ones, so that the message has the right number.
        let in_place = io::repeat(b'\n').take(number - 1).chain(record);
        let read = suite_records::Reader::new(in_place, &self.origin.name).for_each(|_| Ok(()));
        let entry = match read.map_err(anyhow::Error::downcast::<suite_records::UpstreamFailure>) {
            Ok(()) => Entry::Rejected,
            // A recorder writes one only if it never started, so the runs around it are whole.
            Err(Ok(upstream)) if upstream.failure.tool == "suite-record" => {
                self.tally.failed_start = Some(upstream.to_string());
                Entry::Skipped(Skip::Notice)
            }
            Err(Ok(upstream)) => return Err(upstream.into()),
            Err(Err(error)) => return Err(error),
        };
        self.report(entry, &Place::new(number, record))
    }
}
