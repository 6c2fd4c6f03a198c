//! One session, request by request.

use anyhow::{Context, Result, bail};
use live_values::{Focus, LivePages, Page, is_scanned};
use request_fields::media_type;
use suite_records::{Body, Exchange, Request, header};
use url::{Position, Url};

use crate::departures::{Credentials, Recording, departure, missing_body};
use crate::fill::Filler;
use crate::jar::Jar;
use crate::pace::Pace;
use crate::reply::Reply;
use crate::run::Replay;
use crate::scrub::Scrubber;
use crate::suite::{NO_ROOM, Numbered};
use crate::transcript::Transcript;

struct Player<'a> {
    replay: &'a Replay,
    origin: String,
    host: Option<String>,
    agent: Option<String>,
    jar: Jar,
    pages: LivePages,
    scrubber: Scrubber,
    by_rule: Vec<Option<String>>,
    pace: Pace,
    credentials: Credentials,
}

pub async fn play(
    replay: &Replay,
    Numbered {
        session,
        occurrence,
    }: Numbered,
) -> Result<Transcript> {
    let mut player = Player {
        replay,
        origin: replay.sender.apparent_origin(),
        host: session.host,
        agent: session.agent,
        jar: Jar::default(),
        pages: LivePages::new(&session.requests),
        scrubber: replay.scrubber.for_session(),
        pace: Pace::new(replay.longest_pause),
        credentials: Credentials::default(),
        by_rule: vec![None; replay.rules.list.len()],
    };
    let mut transcript = Transcript::new();
    for (index, request) in session.requests.into_iter().enumerate() {
        let mut exchange = Exchange {
            session: session.id.clone(),
            occurrence,
            index: index as u32,
            method: request.method.clone(),
            target: request.target.clone(),
            ..Exchange::default()
        };
        let recorded_time = request.time.clone();
        let reply = player.exchange(request, &mut exchange).await;
        if let Some(cause) = replay.sender.unreachable() {
            bail!("cannot reach {}: {cause}", replay.sender.origin());
        }
        player.pace.note(recorded_time);
        transcript
            .add(exchange, reply, &player.scrubber)
            .context(NO_ROOM)?;
    }
    transcript
        .write_pending(&player.scrubber)
        .context(NO_ROOM)?;
    Ok(transcript)
}

impl Player<'_> {
    async fn exchange(&mut self, mut request: Request, exchange: &mut Exchange) -> Option<Reply> {
        let found = self.pages.find(&request);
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
            replay: self.replay,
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
