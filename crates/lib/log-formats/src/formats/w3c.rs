//! The W3C extended format of IIS, CloudFront and others, whose directives name its columns.

use std::sync::{Arc, LazyLock};

use super::quoted;
use crate::clock::Clock;
use crate::details::Details;
use crate::escapes::Escapes;
use crate::fields::Fields;
use crate::roles::{Role, Slot, Values};
use crate::scan::{self, word};

/// Far more than any server has. A longer `#Fields` directive is ignored.
const MAX_COLUMNS: usize = 1000;

/// What the directives so far have said.
#[derive(Clone, Default)]
pub(crate) struct Directives {
    columns: Option<Arc<Columns>>,
    is_iis: bool,
    /// For logs with a time column and no date column.
    started: Option<i64>,
}

struct Columns {
    roles: Vec<Role>,
    /// The column of the user's name.
    user: Option<usize>,
    is_cloudfront: bool,
}

/// The servers' default columns, for a log whose head was cut off.
static DEFAULTS: LazyLock<[Directives; 3]> = LazyLock::new(|| {
    const IIS: &str =
        "date time s-ip cs-method cs-uri-stem cs-uri-query s-port cs-username c-ip cs(User-Agent)";
    const IIS_END: &str = "sc-status sc-substatus sc-win32-status time-taken";
    const CLOUDFRONT: &str = "date time x-edge-location sc-bytes c-ip cs-method cs(Host) cs-uri-stem sc-status \
        cs(Referer) cs(User-Agent) cs-uri-query cs(Cookie) x-edge-result-type x-edge-request-id x-host-header \
        cs-protocol cs-bytes time-taken x-forwarded-for";
    [
        format!("{IIS} cs(Referer) {IIS_END}"),
        format!("{IIS} {IIS_END}"),
        CLOUDFRONT.to_owned(),
    ]
    .map(|names| {
        let columns = Columns::named(&names);
        Directives {
            is_iis: !columns.is_cloudfront,
            columns: Some(Arc::new(columns)),
            started: None,
        }
    })
});

impl Directives {
    /// Takes note of a line that starts with `#`.
    pub(crate) fn read(&mut self, line: &[u8], clock: &mut Clock) {
        let Some((name, value)) = scan::split_once(&line[1..], b':') else {
            return;
        };
        let value = value.trim_ascii();
        match name.trim_ascii().to_ascii_lowercase().as_slice() {
            b"fields" => {
                let columns = Columns::named(&String::from_utf8_lossy(value));
                self.columns = (columns.roles.len() <= MAX_COLUMNS).then(|| Arc::new(columns));
            }
            b"software" => self.is_iis = scan::contains(value, b"Internet Information"),
            b"date" | b"start-date" => {
                self.started = clock.numeric_day(value).map(|(day, rest)| {
                    day + crate::clock::time_of_day(rest.trim_ascii_start())
                        .map_or(0, |(time, _)| time)
                });
            }
            _ => {}
        }
    }

    #[inline]
    pub(crate) fn parse<'a>(
        &self,
        line: &'a [u8],
        clock: &mut Clock,
        details: &mut Details,
    ) -> Option<Fields<'a>> {
        let columns = self.columns.as_deref()?;
        let escapes = if columns.is_cloudfront {
            Escapes::Percent
        } else {
            Escapes::Plus
        };
        let mut values = Values::new(escapes);
        let has_quotes = columns.split(line, 0, &mut values, details).or_else(|| {
            values = Values::new(escapes);
            columns.split_with_spaced_user(line, &mut values, details)
        })?;
        let time = match values.get(Slot::Date) {
            b"" => self
                .time_without_date(&values)
                .or_else(|| values.time(clock))?,
            date => values.time_on(clock.numeric_day(date)?.0)?,
        };
        let mut fields = values.fields(time, details);
        fields.take_host_from_url();
        (fields.target_escapes, fields.query_escapes) = match fields.status {
            _ if columns.is_cloudfront => (Escapes::PercentInUrl, Escapes::PercentInUrl),
            // IIS answers 404 to a real `+` in a path, unless it is told otherwise.
            status if self.is_iis && status != Some(404) => (Escapes::PlusInPath, Escapes::None),
            _ => (Escapes::None, Escapes::None),
        };
        if has_quotes && !self.is_iis {
            fields.header_escapes = Escapes::DoubledQuotes;
        }
        Some(fields)
    }

    /// A time of day long before the log's start belongs to the next day.
    fn time_without_date(&self, values: &Values) -> Option<i64> {
        const DAY: i64 = 86_400 * crate::clock::SECOND;
        let started = self.started?;
        let day = started - started.rem_euclid(DAY);
        let time = values.time_on(day)?;
        if time < started - DAY / 24 {
            values.time_on(day + DAY)
        } else {
            Some(time)
        }
    }
}

/// A line that fits a server's default columns.
pub(crate) fn parse_headless<'a>(
    line: &'a [u8],
    clock: &mut Clock,
    details: &mut Details,
) -> Option<Fields<'a>> {
    let [iis, older_iis, cloudfront] = &*DEFAULTS;
    let candidates: &[_] = match clock.numeric_day(line)?.1.first()? {
        b'\t' => &[cloudfront],
        _ => &[iis, older_iis],
    };
    candidates.iter().find_map(|directives| {
        details.clear();
        let fields = directives.parse(line, clock, details)?;
        (fields.target.starts_with(b"/")
            && crate::address::client(fields.peer).is_some_and(crate::address::is_ip))
        .then_some(fields)
    })
}

impl Columns {
    fn named(names: &str) -> Self {
        let names = names.to_ascii_lowercase();
        let is_cloudfront = names.contains("x-edge-location") || names.contains("x-host-header");
        let names = names.split_ascii_whitespace().take(MAX_COLUMNS + 1);
        let user = names.clone().position(|name| name == "cs-username");
        let mut roles: Vec<_> = names.map(|name| role(name, is_cloudfront)).collect();
        // CloudFront adds columns at the end over the years, and none of its last ones matters.
        while is_cloudfront && roles.last() == Some(&Role::Ignored) {
            roles.pop();
        }
        Self {
            roles,
            user,
            is_cloudfront,
        }
    }

    /// Some servers leave the spaces in a user's name, which then takes up the words that are too many.
    #[cold]
    fn split_with_spaced_user<'a>(
        &self,
        line: &'a [u8],
        values: &mut Values<'a>,
        details: &mut Details,
    ) -> Option<bool> {
        let words = line
            .split(u8::is_ascii_whitespace)
            .filter(|word| !word.is_empty());
        let surplus = words.count().checked_sub(self.roles.len())?;
        details.clear();
        let has_quotes = self.split(line, surplus, values, details)?;
        crate::fields::status(values.get(Slot::Status)).map(|_| has_quotes)
    }

    /// Gives whether any field was quoted, or `None` if the line has another number of fields.
    #[inline]
    fn split<'a>(
        &self,
        line: &'a [u8],
        more_user_words: usize,
        values: &mut Values<'a>,
        details: &mut Details,
    ) -> Option<bool> {
        let is_tabbed = scan::find_either(line, b' ', b'\t').is_some_and(|at| line[at] == b'\t');
        let mut has_quotes = false;
        let mut rest = line;
        for (column, role) in self.roles.iter().enumerate() {
            if more_user_words > 0 && self.user == Some(column) {
                // A lone `-` is no name, so the surplus is elsewhere.
                rest = scan::skip_words(
                    Some(rest).filter(|rest| !rest.starts_with(b"- "))?,
                    more_user_words,
                );
            }
            let value;
            (value, rest) = match *rest.first()? {
                b'"' if rest.len() > 1 => {
                    has_quotes = true;
                    quoted::field(rest)
                }
                _ if is_tabbed => scan::split_once(rest, b'\t').unwrap_or((rest, &[])),
                _ => word(rest),
            };
            values.put(role, value, details);
        }
        (rest.is_empty() || self.is_cloudfront).then_some(has_quotes)
    }
}

/// The meaning of a column's name in lower case.
pub(crate) fn role(name: &str, is_cloudfront: bool) -> Role {
    let header = |prefix: &str| name.strip_prefix(prefix)?.strip_suffix(')');
    Role::Slot(match name {
        "date" => Slot::Date,
        "time" => Slot::Time,
        "c-ip" => Slot::Client,
        "c-dns" => Slot::Peer,
        "cs-method" => Slot::Method,
        "cs-uri" => Slot::Target,
        "cs-uri-stem" => Slot::Path,
        "cs-uri-query" => Slot::Query,
        "sc-status" => Slot::Status,
        // This one is the distribution's own name.
        "cs(host)" if is_cloudfront => Slot::ServerName,
        "cs-host" | "x-host-header" => Slot::Host,
        "cs-user-agent" => Slot::Agent,
        "cs-cookie" => Slot::Cookies,
        // IIS lets each site name its custom fields.
        "x-forwarded-for" | "xff" | "x-forwardedfor" | "originalip" | "original-ip"
        | "clientip" | "client-ip" => Slot::Forwarded,
        "x-real-ip" | "cf-connecting-ip" | "true-client-ip" => Slot::RealIp,
        _ => {
            let request = header("cs(").map(Role::logged_header);
            return request
                .or(header("sc(").map(Role::logged_response_header))
                .unwrap_or_default();
        }
    })
}
