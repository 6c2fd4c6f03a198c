//! What a run did, and how it says so.

use std::fmt;

use suite_cli::{counted, grouped};

const PLACES_SHOWN: usize = 5;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// Records written.
    pub sessions: u64,
    /// Requests in those.
    pub requests: u64,
    pub by_cookie: bool,
    /// Sessions that need another.
    pub needing: u64,
    /// The most agents in one session, if any has very many.
    pub most_agents: u64,
    /// How often a session was too large for one record.
    pub splits: u64,
    /// Sessions held in the carry file, if there is one.
    pub held: Option<u64>,
    /// Lines that were understood and have no request with a path.
    pub skipped: u64,
    /// Directives, banners and whatever else a server wrote that is not about a request.
    pub notices: u64,
    /// Requests to other sites in a HAR file.
    pub other_sites: u64,
    /// Requests that a filter left out.
    pub filtered: u64,
    /// Requests with neither an address nor a cookie, each a session of its own.
    pub unattributed: u64,
    /// Lines in no known format.
    pub rejected: u64,
    /// The first few of those, as `access.log: line 41`.
    pub first_rejected: Vec<(String, u64)>,
    /// What the user must hear, even with `--quiet`.
    pub warnings: Vec<String>,
}

impl Summary {
    pub(crate) fn reject(&mut self, source: &str, count: u64, first_lines: &[u64]) {
        self.rejected += count;
        self.first_rejected
            .extend(first_lines.iter().map(|line| (source.to_owned(), *line)));
        self.first_rejected.truncate(PLACES_SHOWN);
    }

    /// The lines that gave no request, each kind as a clause.
    pub(crate) fn left_out(&self) -> String {
        let mut clauses = String::new();
        for (count, noun, rest) in [
            (self.filtered, "request", "filtered out"),
            (self.other_sites, "request", "to other sites left out"),
            (self.skipped, "line", "without a request path skipped"),
            (self.notices, "line", "of directives or messages skipped"),
            (self.rejected, "unreadable line", "skipped"),
        ] {
            if count > 0 {
                clauses += &format!("; {} {rest}", counted(count, noun));
            }
        }
        if self.rejected > 0 {
            clauses += &format!(" ({})", self.rejected_places());
        }
        clauses
    }

    fn rejected_places(&self) -> String {
        let sources = self
            .first_rejected
            .chunk_by(|a, b| a.0 == b.0)
            .map(|places| {
                let lines: Vec<_> = places
                    .iter()
                    .map(|(_, line)| format!("line {line}"))
                    .collect();
                format!("{}: {}", places[0].0, lines.join(", "))
            });
        let more = if self.rejected > self.first_rejected.len() as u64 {
            ", ..."
        } else {
            ""
        };
        sources.collect::<Vec<_>>().join("; ") + more
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = if self.by_cookie { "cookie" } else { "address" };
        let (requests, sessions) = (
            counted(self.requests, "request"),
            counted(self.sessions, "session"),
        );
        write!(f, "{requests} in {sessions}, by {key}")?;
        if self.needing > 0 {
            write!(
                f,
                "; {} what others made",
                match self.needing {
                    1 => "1 uses".to_owned(),
                    count => format!("{} use", grouped(count)),
                }
            )?;
        }
        if self.splits > 0 {
            write!(
                f,
                "; {} of sessions too large for a record",
                counted(self.splits, "split")
            )?;
        }
        if self.unattributed > 0 {
            write!(
                f,
                "; {} with no address or cookie, each alone (`--key address-agent` groups those by agent)",
                grouped(self.unattributed)
            )?;
        }
        if let Some(held) = self.held {
            write!(f, "; {} held over", counted(held, "open session"))?;
        }
        f.write_str(&self.left_out())?;
        if self.most_agents > 0 {
            write!(
                f,
                "\n  one session has {} user agents: if its address is a proxy's, log X-Forwarded-For or give `--key address-agent`",
                grouped(self.most_agents)
            )?;
        }
        Ok(())
    }
}
