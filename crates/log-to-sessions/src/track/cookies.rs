//! Which session a request joins in a log that has session cookies.
//!
//! A cookie that was seen or set before decides. Where there is none, the browser does: that is
//! the address together with the agent.

use std::io;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::ahead::Lookahead;
use super::open::{OpenSessions, Role};
use crate::Settings;
use crate::dictionary::SharedTexts;
use crate::event::{Event, Extra, mark};
use crate::sort::{Key, Sorted};

/// How long a browser may take to follow a redirect, in microseconds.
const AT_ONCE: i64 = 60_000_000;

pub struct CookieRules<'a> {
    ahead: Lookahead,
    texts: &'a SharedTexts,
}

impl<'a> CookieRules<'a> {
    pub fn new(by_time: Sorted, texts: &'a SharedTexts, settings: &Settings) -> io::Result<Self> {
        Ok(Self {
            ahead: Lookahead::new(by_time, settings)?,
            texts,
        })
    }

    /// Must see every event, in order.
    pub fn session_of(&mut self, event: Event, open: &mut OpenSessions) -> io::Result<Key> {
        self.ahead.step(event.time())?;
        let by_login = self.by_login_cookie(event, open)?;
        let session = if !event.extra(Extra::Cookies).is_empty() {
            self.with_cookie(event, by_login, open)?
        } else if by_login.is_some() || event.is_marked(mark::NO_ADDRESS) {
            settle(event, by_login, open)?
        } else {
            self.without_cookie(event, open)?
        };
        for cookie in event.hashes(Extra::LoginCookies) {
            if open.find(cookie)? == Some(session) {
                open.note(cookie, session)?;
            }
        }
        for cookie in event
            .hashes(Extra::Cookies)
            .chain(event.hashes(Extra::LaterCookies))
        {
            if event.is_marked(mark::HANDS_OUT)
                && open.find(cookie)?.is_some_and(|other| other != session)
            {
                open.note(Role::Shared.of(cookie), session)?;
            }
            open.note(cookie, session)?;
        }
        if event.is_marked(mark::BEARER) {
            self.note_bearer(event, session, open)?;
        }
        Ok(session)
    }

    fn by_login_cookie(&self, event: Event, open: &mut OpenSessions) -> io::Result<Option<Key>> {
        for cookie in event.hashes(Extra::LoginCookies) {
            let Some(session) = open.find(cookie)? else {
                continue;
            };
            match open.find(Role::Shared.of(cookie))? {
                Some(_) => open.note(Role::Shared.of(cookie), session)?,
                None => return Ok(Some(session)),
            }
        }
        Ok(None)
    }

    fn note_bearer(
        &mut self,
        event: Event,
        session: Key,
        open: &mut OpenSessions,
    ) -> io::Result<()> {
        let browser = self.browser(event);
        let going_on = Role::BearerGoingOn.of(browser);
        let tokens = event
            .hashes(Extra::Cookies)
            .chain(event.hashes(Extra::LaterCookies));
        match self.ahead.sees_again(tokens)? {
            true => open.note(going_on, session)?,
            false => open.forget(going_on, session)?,
        }
        open.note(Role::Bearer.of(browser), session)
    }

    /// The session of a request without a token, as for a page or a picture, beside those with one.
    fn beside_bearer(
        event: Event,
        browser: u64,
        anonymous: Option<Key>,
        open: &mut OpenSessions,
    ) -> io::Result<Option<Key>> {
        match open.find(Role::BearerGoingOn.of(browser))? {
            None if anonymous.is_none() && event.is_marked(mark::REFERRED) => {
                open.find(Role::Bearer.of(browser))
            }
            found => Ok(found),
        }
    }

    fn with_cookie(
        &mut self,
        event: Event,
        by_login: Option<Key>,
        open: &mut OpenSessions,
    ) -> io::Result<Key> {
        let mut cookies = event.hashes(Extra::Cookies);
        let known = cookies
            .find_map(|cookie| open.find(cookie).transpose())
            .transpose()?
            .or(by_login);
        if known.is_some() || event.is_marked(mark::NO_ADDRESS) {
            let session = settle(event, known, open)?;
            return self.expect_rotation(event, session, open).map(|()| session);
        }
        let browser = self.browser(event);
        let expecting = open.find(Role::Expecting.of(browser))?;
        let session = settle(event, expecting, open)?;
        end_anonymity(event, browser, session, open)?;
        self.expect_rotation(event, session, open).map(|()| session)
    }

    /// Lets the browser's next unknown cookie continue the session, if this one is used for the last time.
    fn expect_rotation(
        &mut self,
        event: Event,
        session: Key,
        open: &mut OpenSessions,
    ) -> io::Result<()> {
        let may_rotate = event.is_marked(mark::MAY_ROTATE | mark::MAY_ROTATE_AT_ONCE);
        if !may_rotate || self.ahead.sees_again(event.hashes(Extra::Cookies))? {
            return Ok(());
        }
        let patience = if event.is_marked(mark::MAY_ROTATE) {
            i64::MAX
        } else {
            AT_ONCE
        };
        open.note_for(patience, Role::Expecting.of(self.browser(event)), session)
    }

    fn without_cookie(&mut self, event: Event, open: &mut OpenSessions) -> io::Result<Key> {
        let browser = self.browser(event);
        let (anonymous, offered) = (Role::Anonymous.of(browser), Role::Offered.of(browser));
        let by_browser = self.ahead.has_cookies_near(event.address())?;
        let mut earlier = open.find(if by_browser {
            anonymous
        } else {
            event.address()
        })?;

        let keeps_cookie = self.ahead.sees_again(event.hashes(Extra::LaterCookies))?;
        if keeps_cookie {
            // A session that was offered a cookie and came back without it is someone else's.
            if earlier == open.find(offered)? {
                earlier = None;
            }
            let session = settle(event, earlier, open)?;
            return end_anonymity(event, browser, session, open).map(|()| session);
        }
        if let Some(session) = Self::beside_bearer(event, browser, earlier, open)? {
            return settle(event, Some(session), open);
        }
        let expecting = Role::Expecting.of(browser);
        if earlier.is_none()
            && !event.extra(Extra::LoginCookies).is_empty()
            && let Some(session) = open.find(expecting)?
        {
            // The log does not show the login's answer, so any of the browser's cookies may have taken over.
            let session = settle(event, Some(session), open)?;
            let mut of_browser = event.hashes(Extra::LoginCookies).step_by(2);
            of_browser.try_for_each(|cookie| open.note(cookie, session))?;
            return open.forget(expecting, session).map(|()| session);
        }
        let session = settle(event, earlier, open)?;
        open.note(event.address(), session)?;
        open.note(anonymous, session)?;
        let sets_cookie = event.has_cookies();
        open.note(if sets_cookie { offered } else { expecting }, session)?;
        Ok(session)
    }

    fn browser(&self, event: Event) -> u64 {
        xxh3_64_with_seed(self.texts.origin(event), event.address())
    }
}

/// What an earlier run decided, else the session found, else a new one.
fn settle(event: Event, found: Option<Key>, open: &mut OpenSessions) -> io::Result<Key> {
    event
        .pin()
        .or(found)
        .map_or_else(|| open.start_one_of_many(event), Ok)
}

/// The session has a cookie now, so the next request without one is someone else's.
fn end_anonymity(
    event: Event,
    browser: u64,
    session: Key,
    open: &mut OpenSessions,
) -> io::Result<()> {
    [
        event.address(),
        Role::Anonymous.of(browser),
        Role::Expecting.of(browser),
    ]
    .into_iter()
    .try_for_each(|name| open.forget(name, session))
}
