//! A request in the compact form in which it is sorted and spilled.
//!
//! A fixed header comes first, then the [`Extra`]s that the header's bits announce, each after its
//! length, and last the method, a space and the target. A line of a plain log has no extras.

use crate::sort::Key;

const TIME: usize = 4;
const ADDRESS: usize = 12;
const ORIGIN: usize = 20;
const STATUS: usize = 24;
const MARKS: usize = 26;
const PRESENT: usize = 27;
pub const HEADER_BYTES: usize = 29;

/// The parts that most events lack.
#[derive(Clone, Copy)]
pub enum Extra {
    /// Host and agent, where the dictionary had no room for them.
    Origin,
    /// The address itself, for `--keep-client`.
    Client,
    /// What orders a session that starts here among those of equal time, if not the address.
    /// Once an event that may be held has its session, this is its position in the order of time.
    Tie,
    /// The session that an earlier run gave the event to.
    Pin,
    /// Hashes of the cookies that name the visitor.
    Cookies,
    /// Hashes of the cookies that may name the visitor later: those set, and weaker ones sent.
    LaterCookies,
    /// Hashes of what the request sends that names the visitor only if a login handed it out.
    /// Each cookie stands twice: for this browser alone, and for any.
    LoginCookies,
    /// The number of a detail in the dictionary, or its place in the dictionary's file.
    SharedDetail,
    /// JSON: a capture record, or else the headers and body that a log holds.
    Detail,
}

const EXTRAS: usize = Extra::Detail as usize + 1;

/// Bits that say more about an event. Carry files hold them, so none may change its meaning.
pub mod mark {
    /// The source names no address, so only a cookie can join the event with another.
    pub const NO_ADDRESS: u8 = 1;
    /// The response may have replaced the cookie, unseen, and the next request would follow at once.
    pub const MAY_ROTATE_AT_ONCE: u8 = 2;
    /// The response has likely replaced the cookie, unseen.
    pub const MAY_ROTATE: u8 = 4;
    /// The detail is a capture record.
    pub const CAPTURED: u8 = 8;
    /// A logged write with its body.
    pub const HAS_BODY: u8 = 16;
    /// The visitor goes by a bearer token, which the request sends or the response hands out.
    pub const BEARER: u8 = 32;
    /// A read that another page led to.
    pub const REFERRED: u8 = 64;
    /// The response hands out a cookie or a token of a name that is not known to be a session's.
    pub const HANDS_OUT: u8 = 128;
}

/// An event that is yet to be encoded.
#[derive(Default)]
pub struct Draft<'a> {
    pub time: i64,
    pub address: u64,
    /// A number in the dictionary, unless there is an [`Extra::Origin`].
    pub origin: u32,
    pub status: Option<u16>,
    pub marks: u8,
    pub method: &'a str,
    pub target: &'a str,
    pub extras: [&'a [u8]; EXTRAS],
}

impl<'a> Draft<'a> {
    #[inline]
    pub fn set(&mut self, extra: Extra, bytes: &'a [u8]) {
        self.extras[extra as usize] = bytes;
    }

    #[inline]
    pub fn append_to(&self, out: &mut Vec<u8>) {
        let start = out.len();
        let mut header = [0; HEADER_BYTES];
        header[TIME..ADDRESS].copy_from_slice(&self.time.to_le_bytes());
        header[ADDRESS..ORIGIN].copy_from_slice(&self.address.to_le_bytes());
        header[ORIGIN..STATUS].copy_from_slice(&self.origin.to_le_bytes());
        header[STATUS..MARKS].copy_from_slice(
            &self
                .status
                .map_or(0, |code| code.wrapping_add(1))
                .to_le_bytes(),
        );
        header[MARKS] = self.marks;
        out.extend_from_slice(&header);
        for (bit, extra) in self.extras.iter().enumerate() {
            if !extra.is_empty() {
                out[start + PRESENT + bit / 8] |= 1 << (bit % 8);
                out.extend_from_slice(&(extra.len() as u32).to_le_bytes());
                out.extend_from_slice(extra);
            }
        }
        out.extend_from_slice(self.method.as_bytes());
        out.push(b' ');
        out.extend_from_slice(self.target.as_bytes());
        let bytes = (out.len() - start) as u32;
        out[start..start + TIME].copy_from_slice(&bytes.to_le_bytes());
    }
}

#[derive(Clone, Copy)]
pub struct Event<'a>(&'a [u8]);

/// The events that stand one after the other in `bytes`.
#[inline]
pub fn events(mut bytes: &[u8]) -> impl Iterator<Item = Event<'_>> + Clone {
    std::iter::from_fn(move || {
        let length = u32::from_le_bytes(*bytes.first_chunk()?);
        bytes.split_off(..length as usize).map(Event)
    })
}

impl<'a> Event<'a> {
    #[inline]
    pub fn bytes(self) -> &'a [u8] {
        self.0
    }

    /// Microseconds since 1970.
    #[inline]
    pub fn time(self) -> i64 {
        i64::from_le_bytes(bytes_at(self.0, TIME))
    }

    /// A hash of the host and the client's address, and of the agent if that is part of the key.
    #[inline]
    pub fn address(self) -> u64 {
        u64::from_le_bytes(bytes_at(self.0, ADDRESS))
    }

    #[inline]
    pub fn origin_number(self) -> u32 {
        u32::from_le_bytes(bytes_at(self.0, ORIGIN))
    }

    #[inline]
    pub fn status(self) -> Option<u16> {
        u16::from_le_bytes(bytes_at(self.0, STATUS)).checked_sub(1)
    }

    #[inline]
    pub fn marks(self) -> u8 {
        self.0[MARKS]
    }

    #[inline]
    pub fn is_marked(self, mark: u8) -> bool {
        self.marks() & mark != 0
    }

    /// The method, a space and the target.
    #[inline]
    pub fn request_line(self) -> &'a [u8] {
        self.after_extras(self.present())
    }

    #[inline]
    pub fn method_and_target(self) -> (&'a [u8], &'a [u8]) {
        let line = self.request_line();
        let space = line.iter().position(|byte| *byte == b' ').unwrap_or(0);
        (&line[..space], &line[space + 1..])
    }

    /// Empty if the event lacks it.
    #[inline]
    pub fn extra(self, extra: Extra) -> &'a [u8] {
        let (present, bit) = (self.present(), 1 << extra as u8);
        if present & bit == 0 {
            return &[];
        }
        split_extra(self.after_extras(present & (bit - 1))).0
    }

    #[inline]
    pub fn tie(self) -> i64 {
        let own = self.extra(Extra::Tie).first_chunk();
        own.map_or(self.address() as i64, |tie| i64::from_le_bytes(*tie))
    }

    /// A copy in `buffer` with another [`Extra::Tie`], if the event has one.
    pub fn with_tie(self, tie: i64, buffer: &mut Vec<u8>) -> Event<'_> {
        self.0.clone_into(buffer);
        let old = self.extra(Extra::Tie).first();
        if let Some(at) = old.and_then(|byte| self.0.element_offset(byte)) {
            buffer[at..at + size_of::<i64>()].copy_from_slice(&tie.to_le_bytes());
        }
        Event(buffer)
    }

    #[inline]
    pub fn pin(self) -> Option<Key> {
        self.extra(Extra::Pin)
            .first_chunk()
            .copied()
            .map(Key::from_bytes)
    }

    /// The hashes in one of the extras for cookies.
    pub fn hashes(self, extra: Extra) -> impl ExactSizeIterator<Item = u64> + Clone + use<'a> {
        self.extra(extra)
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(u64::from_le_bytes)
    }

    pub fn has_cookies(self) -> bool {
        self.present() & (1 << Extra::Cookies as u8 | 1 << Extra::LaterCookies as u8) != 0
    }

    #[inline]
    fn present(self) -> u16 {
        u16::from_le_bytes(bytes_at(self.0, PRESENT))
    }

    #[inline]
    fn after_extras(self, mut skipped: u16) -> &'a [u8] {
        let mut rest = &self.0[HEADER_BYTES..];
        while skipped != 0 {
            rest = split_extra(rest).1;
            skipped &= skipped - 1;
        }
        rest
    }
}

#[inline]
fn split_extra(bytes: &[u8]) -> (&[u8], &[u8]) {
    bytes[4..].split_at(u32::from_le_bytes(bytes_at(bytes, 0)) as usize)
}

#[inline]
pub fn bytes_at<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    let mut array = [0; N];
    array.copy_from_slice(&bytes[at..at + N]);
    array
}
