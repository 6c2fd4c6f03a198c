//! One session as a Hurl script.

mod asserts;
mod body;
mod fill;
mod guesses;
mod marks;
mod patterns;
mod places;
mod secrets;
mod syntax;
mod variables;

use std::sync::LazyLock;

use anyhow::Result;
use jiff::Timestamp;
use live_values::SecretPlan;
use suite_records::{Links, LiveValue, Request, Session, header};
use suite_replay::conduct::{Recording, Secrets, missing_body, url_on};
use url::{Position, Url};

use crate::gaps::{Gap, Gaps};
use crate::suite::{Brought, Placing, prepare_headers, time_of};
use fill::Filler;
pub use secrets::{Needed, write_private};
use syntax::{Piece, comment, key_value, regex};
use variables::{After, Sections, Variable};

const LOOPBACK: &str = r"^(https?://(?:localhost|127(?:\.[0-9]{1,3}){3}|\[::1\])(?::[0-9]+)?)$";

/// Only its path and query are ever written.
static ANY_ORIGIN: LazyLock<Url> = LazyLock::new(|| "http://host".parse().expect("a valid URL"));

/// Where a script may send more than GET, HEAD and OPTIONS.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Writes {
    OnLoopback,
    Anywhere,
}

/// One session's file for Hurl.
#[derive(Debug)]
pub struct Script {
    /// The session's start and its id, as the stem of a file's name.
    pub name: String,
    pub text: String,
    /// The files that it sends, by their paths from its own folder.
    pub bodies: Vec<(String, Vec<u8>)>,
    pub(crate) needed: Needed,
    pub(crate) gaps: Gaps,
}

/// A request's lines, which wait for the captures that later requests ask of its response.
struct Entry {
    text: String,
    /// What follows `HTTP`, and the asserts. None if the request is left out.
    response: Option<(String, Vec<String>)>,
}

struct Writer {
    filler: Filler,
    links: Links,
    writes: Writes,
    agent: Option<String>,
    bodies: Vec<(String, Vec<u8>)>,
    gaps: Gaps,
    has_lost_cookies: bool,
    /// Whether a body was never logged, so that later responses need not be the recorded ones.
    has_lost_write: bool,
    /// The target, once it is known to be loopback.
    loopback: Option<Variable>,
}

impl Script {
    /// For a session that stands alone.
    pub fn of(session: Session, writes: Writes) -> Result<Self> {
        let placing = Placing {
            origins: SecretPlan::default().add(&session),
            named_millisecond: None,
        };
        Self::placed(session, writes, placing, None)
    }

    /// `secrets` may have lines for those that would be made up.
    pub(crate) fn placed(
        session: Session,
        writes: Writes,
        placing: Placing,
        secrets: Option<&Secrets>,
    ) -> Result<Self> {
        let name = file_stem(&session, placing.named_millisecond)?;
        let mut writer = Writer {
            filler: Filler::on(
                session.host,
                placing.origins.with_lines(|secret| {
                    secrets.is_some_and(|secrets| secrets.has_own_line(secret))
                }),
            ),
            links: session.links,
            writes,
            agent: session.agent,
            bodies: Vec::new(),
            gaps: Gaps::default(),
            has_lost_cookies: false,
            has_lost_write: false,
            loopback: None,
        };
        let requests = session.requests.into_iter().enumerate();
        let entries = requests.map(|(index, request)| writer.entry(index, request));
        let entries = entries.collect::<Result<_>>()?;
        Ok(Self {
            name,
            text: writer.text(&session.id, entries),
            bodies: writer.bodies,
            needed: writer.filler.needed,
            gaps: writer.gaps,
        })
    }
}

/// Names sort as the sessions started, and stay as they are when the suite changes around them.
fn file_stem(session: &Session, millisecond: Option<i64>) -> Result<String> {
    let start = session.requests.first().map(time_of).transpose()?;
    let start = millisecond
        .map(Timestamp::from_millisecond)
        .transpose()?
        .or(start);
    let is_hash = |id: &&str| {
        !id.is_empty() && (id.bytes()).all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
    };
    let hashed = || blake3::hash(session.id.as_bytes()).to_string();
    let id = Some(session.id.as_str())
        .filter(is_hash)
        .map_or_else(hashed, str::to_owned);
    let start = start.unwrap_or_default().strftime("%Y%m%dT%H%M%S%.3f");
    Ok(format!("{start}-{}", &id[..id.len().min(16)]))
}

impl Writer {
    fn entry(&mut self, index: usize, mut recorded: Request) -> Result<Entry> {
        let brought = prepare_headers(&mut recorded, self.agent.as_deref());
        let written = match why_not_to_send(&recorded, &brought) {
            Some(reason) => Err(reason),
            None => {
                let request = self.filler.fill(&recorded);
                self.request(request, brought)?
            }
        };
        let is_tied =
            |value: &&LiveValue| recorded.live.iter().any(|live| live.field == value.field);
        let uses = self
            .links
            .uses()
            .iter()
            .filter(|it| it.request == self.links.number_of(index));
        for value in uses
            .filter_map(|it| it.value.as_ref())
            .filter(|value| !is_tied(value))
        {
            let note = format!(
                "{} is as recorded: it names what an earlier write made, which Hurl cannot follow",
                value.field
            );
            self.filler.notes.push((Gap::NotLive, note));
        }
        let mut text = comment(&format!("Request {index}"));
        if let Err(reason) = &written {
            let Request { method, target, .. } = &recorded;
            let note = format!("left out, since {reason}: {method} {target}");
            self.filler.notes = vec![(Gap::LeftOut, note)];
        }
        for (gap, note) in self.filler.notes.drain(..) {
            self.gaps.count(gap);
            text += &comment(&format!("NOTE: {note}"));
        }
        let (lines, target) = written.ok().unzip();
        let response = lines.map(|lines| {
            text += &lines;
            match self.has_lost_write {
                true => ("*".to_owned(), vec!["status < 500".to_owned()]),
                false => asserts::of(&recorded),
            }
        });
        self.has_lost_write |= missing_body(&recorded).is_some();
        self.filler.advance(recorded, target);
        Ok(Entry { text, response })
    }

    /// The lines of a request with marks and its target as sent, or why it is left out.
    fn request(
        &mut self,
        mut request: Request,
        brought: Brought,
    ) -> Result<Result<(String, String), String>> {
        let content = request
            .body
            .as_ref()
            .map(|body| body.bytes())
            .transpose()?
            .flatten();
        let content_type = header(&request.headers, "content-type");
        let body = match content.as_deref() {
            None | Some([]) => body::Written::default(),
            Some(content) => match body::write(content, content_type, &mut self.filler) {
                Some(body) => body,
                None => return Ok(Err("Hurl cannot put a variable into binary data".to_owned())),
            },
        };
        let is_empty = content.is_some_and(|content| content.is_empty());
        if is_empty && request.method != "GET" {
            request.headers.push(("Content-Length".into(), "0".into()));
        }
        let origin = self.origin_for(&request);
        let Filler {
            marks,
            variables,
            basic_auth,
            hold,
            notes,
            ..
        } = &mut self.filler;
        let mut template = |text: &str| marks.template(text, 0, variables);
        let target = url_on(&ANY_ORIGIN, &request.target)[Position::BeforePath..].to_owned();
        let mut url = template(&target);
        url.0.insert(0, Piece::Variable(origin));
        let mut lines = format!("{} {}\n", request.method, url.bare());
        for (name, value) in &request.headers {
            let is_replaced = (body.sets_type && name.eq_ignore_ascii_case("content-type"))
                || (basic_auth.is_some() && name.eq_ignore_ascii_case("authorization"));
            if !is_replaced {
                lines += &key_value(name, &template(value));
            }
        }
        if let Some(hold) = hold {
            lines += &format!("[Options]\ndelay: {}ms\n", hold.as_millis());
        }
        if let Some((account, password)) = basic_auth {
            lines.extend(["[BasicAuth]\n", &key_value(account, &template(password))]);
        }
        lines += &body.section;
        if !brought.kept.is_empty() {
            lines += "[Cookies]\n";
            lines.extend(
                (brought.kept.iter()).map(|(name, value)| key_value(name, &value.as_str().into())),
            );
        }
        lines += &body.literal;
        if !brought.unknown.is_empty() && !std::mem::replace(&mut self.has_lost_cookies, true) {
            let names = brought.unknown.join(", ");
            let note = format!("the visitor came with cookies that are not sent: {names}");
            notes.push((Gap::Cookies, note));
        }
        self.bodies.extend(body.files);
        Ok(Ok((lines, target)))
    }

    /// A write goes to a variable that exists only if the target is loopback, so not even
    /// `--continue-on-error` gets it past the guard.
    fn origin_for(&mut self, request: &Request) -> String {
        if self.writes == Writes::Anywhere || request.write_method().is_none() {
            return "target".to_owned();
        }
        let variables = &mut self.filler.variables;
        let loopback = self.loopback.get_or_insert_with(|| {
            let filter = format!(
                "regex {} # to write to another host, export with --allow-writes",
                regex(LOOPBACK)
            );
            variables.derive(&Variable::given("target"), "loopback", &filter)
        });
        loopback.name.clone()
    }

    fn text(&mut self, id: &str, entries: Vec<Entry>) -> String {
        let mut text = comment(&format!("Session {id}"));
        text += "# Needs --variable target=URL, with no slash at the end\n";
        for name in self.filler.needed.names() {
            text += &comment(&format!("Needs --secret {name}=VALUE"));
        }
        let variables = &mut self.filler.variables;
        let opening = variables.take(After::Opening);
        if !opening.captures.is_empty() {
            text += "\n# Not recorded: Hurl can work on a variable only after a response\n";
            text += "OPTIONS {{target}}/\n";
            write_response("*", opening, &mut text);
        }
        for (index, entry) in entries.into_iter().enumerate() {
            text.extend(["\n", &entry.text]);
            if let Some((status, asserts)) = entry.response {
                let mut sections = variables.take(After::Request(index));
                sections.asserts.splice(..0, asserts);
                write_response(&status, sections, &mut text);
            }
        }
        text
    }
}

fn write_response(status: &str, sections: Sections, text: &mut String) {
    text.extend(["HTTP ", status, "\n"]);
    for (title, lines) in [
        ("[Captures]\n", sections.captures),
        ("[Asserts]\n", sections.asserts),
    ] {
        if !lines.is_empty() {
            text.push_str(title);
            text.extend(lines.iter().flat_map(|line| [line, "\n"]));
        }
    }
}

fn why_not_to_send(request: &Request, brought: &Brought) -> Option<String> {
    let method = request.method.as_str();
    let is_token = |name: &str| {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c);
        !name.is_empty() && name.chars().all(is_allowed)
    };
    let is_line = |value: &str| !value.contains(|c: char| c.is_ascii_control() && c != '\t');
    let media = request.expect.as_ref().and_then(|it| it.media.as_deref());
    let never_ends = request.status == Some(101)
        || media.or(header(&request.headers, "accept")) == Some("text/event-stream");
    let reason = if method.is_empty()
        || method == "CONNECT"
        || !method.bytes().all(|byte| byte.is_ascii_uppercase())
    {
        "Hurl cannot send its method"
    } else if !request
        .headers
        .iter()
        .all(|(name, value)| is_token(name) && is_line(value))
        || !(brought.kept.iter())
            .all(|(name, value)| !name.is_empty() && is_line(name) && is_line(value))
    {
        "a header is not valid"
    } else if Recording::of(request).was_dropped() {
        "the server dropped it when it was recorded"
    } else if never_ends {
        "Hurl would wait for the end of a stream"
    } else {
        return missing_body(request);
    };
    Some(reason.to_owned())
}
