//! What a line of a log turns out to be.

use suite_records::Body;

/// One request, borrowed from its chunk. Text that the source does not have is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Hit<'a> {
    /// The leftmost forwarded address, or else the peer's, without port or zone.
    pub client: &'a str,
    /// Microseconds since 1970 in UTC, before the year 9999.
    pub time: i64,
    pub method: &'a str,
    /// Path and query: starts with `/`, and holds printable ASCII only.
    pub target: &'a str,
    pub status: Option<u16>,
    /// In lower case, without a port.
    pub host: &'a str,
    pub agent: &'a str,
    /// As in a `Cookie` header. A placeholder such as `REDACTED` is left out.
    pub cookies: &'a str,
    /// The request's headers, but for `Host`, `User-Agent`, `Cookie` and those that name the client.
    pub headers: HeaderLines<'a>,
    pub body: Option<&'a Body>,
    /// `Set-Cookie` is among these.
    pub response_headers: HeaderLines<'a>,
    pub response_body: Option<&'a Body>,
}

/// Headers as lines of `name:value`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct HeaderLines<'a>(pub(crate) &'a str);

impl<'a> HeaderLines<'a> {
    #[inline]
    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    /// All the lines, which is handy for telling whether two requests have the same headers.
    #[inline]
    pub fn as_str(self) -> &'a str {
        self.0
    }

    /// Names and values, in the order logged.
    pub fn iter(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let lines = self.0.split_terminator('\n');
        lines.filter_map(|line| line.split_once(':'))
    }

    pub fn to_vec(self) -> suite_records::Headers {
        let owned = |(name, value): (&str, &str)| (name.to_owned(), value.to_owned());
        self.iter().map(owned).collect()
    }
}

/// A line of a log, an entry of a HAR file or a GoReplay request. Blank lines are passed over.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    /// From 1, after decompression.
    pub number: u64,
    /// As in the source, without the line end.
    pub text: &'a [u8],
    pub entry: Entry<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Entry<'a> {
    Hit(&'a Hit<'a>),
    /// A record of a `suite-record` capture, not yet parsed.
    Capture(&'a str),
    /// Understood, and not a request to keep.
    Skipped(Skip),
    /// In no known format.
    Rejected,
}

/// Why a line that was understood gives no request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Skip {
    /// `OPTIONS *`, `CONNECT`, `-`, TLS bytes, or a bare TCP connection.
    NoPath,
    /// A W3C directive, a rotation banner, or a server's own message.
    Notice,
    /// Whatever else a program wrote to its container's output or to syslog.
    OtherOutput,
    /// A browser's request to another site, in a HAR file.
    OtherSite,
}
