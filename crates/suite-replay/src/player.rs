//! One session, request by request.

use std::ops::Range;
use std::sync::Arc;
use std::vec;

use anyhow::{Context, Result, bail};
use live_values::{Focus, LivePages, Page, SecretOrigins, is_scanned};
use request_fields::media_type;
use suite_records::{Body, Exchange, Links, Request, header};
use url::{Position, Url};

use crate::departures::{Credentials, Recording, departure, missing_body};
use crate::fill::Filler;
use crate::jar::Jar;
use crate::made::Duties;
use crate::pace::Pace;
use crate::reply::Reply;
use crate::run::Replay;
use crate::scrub::Scrubber;
use crate::suite::{NO_ROOM, Suite};
use crate::transcript::Transcript;

/// A session that has begun.
pub struct Player {
    replay: Arc<Replay>,
    suite: Arc<Suite>,
    id: String,
    occurrence: u32,
    /// Those that are yet to be sent.
    requests: vec::IntoIter<Request>,
    links: Links,
    duties: Duties,
    origins: SecretOrigins,
    origin: String,
    host: Option<String>,
    agent: Option<String>,
    jar: Jar,
    pages: LivePages,
    scrubber: Scrubber,
    by_rule: Vec<Option<String>>,
    pace: Pace,
    credentials: Credentials,
    transcript: Transcript,
}

impl Player {
    pub fn new(replay: Arc<Replay>, suite: Arc<Suite>, number: usize) -> Result<Self> {
        let mut session = suite.sessions.session(number)?;
        if let Some(uses) = &mut session.links.uses {
            uses.sort_by_key(|it| it.request);
        }
        let listed = &suite.sessions.listed()[number];
        let mut pages = LivePages::new(&session.requests);
        Ok(Self {
            occurrence: listed.occurrence,
            duties: suite
                .made
                .duties_of(&session.id, &session.links, &mut pages),
            origins: suite.origins.get(&number).cloned().unwrap_or_default(),
            id: session.id,
            requests: session.requests.into_iter(),
            links: session.links,
            origin: replay.sender.apparent_origin(),
            host: session.host,
            agent: session.agent,
            jar: Jar::default(),
            pages,
            scrubber: replay.scrubber.for_session(),
            pace: Pace::new(replay.longest_pause),
            credentials: Credentials::default(),
            by_rule: vec![None; replay.rules.list.len()],
            transcript: Transcript::new(listed.is_only_needed),
            replay,
            suite,
        })
    }

    /// Sends the next requests, which have these places in the session.
    pub async fn play(&mut self, places: Range<usize>) -> Result<()> {
        for index in places {
            let request = self.requests.next().context("internal error")?;
            let mut exchange = Exchange {
                session: self.id.clone(),
                occurrence: self.occurrence,
                index: index as u32,
                method: request.method.clone(),
                target: request.target.clone(),
                ..Exchange::default()
            };
            let recorded_time = request.time.clone();
            self.suite.made.note_request(&self.duties, index, &request);
            let reply = self.exchange(request, &mut exchange).await;
            let sender = &self.replay.sender;
            if let Some(cause) = sender.unreachable() {
                bail!("cannot reach {}: {cause}", sender.origin());
            }
            self.suite
                .made
                .note_response(&self.duties, index, &self.pages);
            self.pace.note(recorded_time);
            self.transcript
                .add(exchange, reply, &self.scrubber)
                .context(NO_ROOM)?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Transcript> {
        self.transcript
            .write_pending(&self.scrubber)
            .context(NO_ROOM)?;
        Ok(self.transcript)
    }

    async fn exchange(&mut self, mut request: Request, exchange: &mut Exchange) -> Option<Reply> {
        let made = self
            .suite
            .made
            .values_for(&self.id, &self.links, exchange.index as usize);
        let found = self.pages.find_with(&request, made);
        if let Some(turn) = self.pace.turn_of(&request, &found) {
            tokio::time::sleep_until(turn).await;
        }
        exchange.time = now();
        if let Some(reason) = missing_body(&request) {
            exchange.departures.push(departure("body", reason.clone()));
            if !self.replay.send_without_body {
                exchange.failure = Some(format!("not sent: {reason}"));
                return None;
            }
            request.body = Some(Body::Text(String::new()));
        }
        let recording = Recording::of(&request);
        let url = self.prepare(&mut request, found, exchange);
        let sender = &self.replay.sender;
        let sent = match sender.build(url.clone(), request) {
            Ok(request) => {
                if sender.wait_for_turn().await {
                    exchange.time = now();
                }
                sender
                    .send(request)
                    .await
                    .map_err(|error| ("failure", error))
            }
            Err(error) => Err(("invalid", error.context("not sent"))),
        };
        match sent {
            Ok(reply) => {
                self.take_in(&url, &reply, &recording, exchange);
                Some(reply)
            }
            Err((kind, error)) => {
                exchange.failure = Some(format!("{error:#}"));
                if !recording.was_dropped() {
                    let departure = departure(kind, format!("{error:#}"));
                    exchange.departures.push(departure);
                }
                None
            }
        }
    }

    fn prepare(
        &mut self,
        request: &mut Request,
        found: live_values::Found,
        exchange: &mut Exchange,
    ) -> Url {
        if let Some(agent) = self
            .agent
            .as_ref()
            .filter(|_| header(&request.headers, "user-agent").is_none())
        {
            // A logged agent may hold bytes that no header can.
            request.headers.push((
                "User-Agent".to_owned(),
                agent.replace(char::is_control, " "),
            ));
        }
        self.credentials.is_login = false;
        let filler = Filler {
            credentials: &mut self.credentials,
            replay: &self.replay,
            origins: &self.origins,
            origin: &self.origin,
            host: self.host.as_deref(),
            jar: &self.jar,
            scrubber: &mut self.scrubber,
            found,
            by_rule: &self.by_rule,
            rebound: &mut exchange.rebound,
            departures: &mut exchange.departures,
        };
        let brought = filler.fill(request);
        let url = self.replay.sender.url_of(&request.target);
        request.headers.extend(
            self.jar
                .header(&url, &brought)
                .map(|line| ("Cookie".to_owned(), line)),
        );
        exchange.sent = (target_of(&url) != exchange.target).then(|| target_of(&url).to_owned());
        url
    }

    fn take_in(
        &mut self,
        url: &Url,
        reply: &Reply,
        recording: &Recording,
        exchange: &mut Exchange,
    ) {
        let (index, target) = (exchange.index as usize, target_of(url));
        let content_type = header(&reply.headers, "content-type");
        let text = if is_scanned(content_type) {
            &reply.body[..]
        } else {
            &[]
        };
        let is_json = media_type(content_type.unwrap_or_default()).ends_with("json")
            || text.starts_with(b"{\"");
        self.jar.store(url, &reply.headers);
        self.scrubber.learn(&reply.headers, is_json, text);
        for (rule, latest) in self.replay.rules.list.iter().zip(&mut self.by_rule) {
            *latest = rule
                .extract(target, &reply.headers, &reply.body)
                .or(latest.take());
        }
        // Most responses hold nothing that a later request wants, and are never parsed.
        let focus = self
            .pages
            .focus(index)
            .max(header(&reply.headers, "location").map(|_| Focus::Headers))
            .max(recording.needs_page(text, is_json).then_some(Focus::Names));
        let page = focus.map(|focus| Page::read(target, &reply.headers, text, focus));
        let departure = recording.compare(target, reply, page.as_ref());
        exchange
            .departures
            .extend(departure.map(|departure| self.credentials.explain(departure, reply.status)));
        for (name, token) in page
            .map(|page| self.pages.take_in(index, target, page))
            .unwrap_or_default()
        {
            self.scrubber.hide_token(&name, &token);
        }
    }
}

fn target_of(url: &Url) -> &str {
    &url[Position::BeforePath..]
}

fn now() -> String {
    format!("{:.3}", jiff::Timestamp::now())
}
