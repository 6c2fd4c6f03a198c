//! A held request as the carry file has it.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use suite_records::Text;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use crate::Settings;
use crate::dictionary::{Dictionary, LONGEST_INLINE_DETAIL, origin_text};
use crate::event::{Draft, Event, Extra};
use crate::sort::Key;

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename = "held")]
pub struct Held<'a> {
    /// The number of the night after which it was held.
    pub after: u64,
    /// The start of its session and a number, where that is settled.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    session: Option<(i64, u32)>,
    /// Microseconds since 1970.
    pub time: i64,
    /// Orders requests of equal time.
    pub position: u64,
    /// This and the cookies are keyed hashes.
    visitor: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    cookies: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    later_cookies: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    login_cookies: Vec<String>,
    marks: u8,
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    client: Text<'a>,
    #[serde(borrow)]
    origin: Origin<'a>,
    #[serde(borrow)]
    method: Text<'a>,
    #[serde(borrow)]
    target: Text<'a>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    status: Option<u16>,
    #[serde(borrow, default, skip_serializing_if = "Option::is_none")]
    detail: Option<&'a RawValue>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Origin<'a> {
    #[serde(borrow)]
    host: Text<'a>,
    #[serde(borrow)]
    agent: Text<'a>,
}

impl<'a> Held<'a> {
    pub fn new(
        event: Event<'a>,
        origin: &'a [u8],
        detail: &'a [u8],
        after: u64,
        session: Option<(i64, u32)>,
    ) -> Result<Self> {
        let text = |bytes| str::from_utf8(bytes).map(Text::from);
        let hex = |hash: u64| format!("{hash:016x}");
        let (method, target) = event.method_and_target();
        let detail = Some(detail).filter(|detail| !detail.is_empty());
        Ok(Self {
            after,
            session,
            time: event.time(),
            position: event.tie() as u64,
            visitor: hex(event.address()),
            cookies: event.hashes(Extra::Cookies).map(hex).collect(),
            later_cookies: event.hashes(Extra::LaterCookies).map(hex).collect(),
            login_cookies: event.hashes(Extra::LoginCookies).map(hex).collect(),
            marks: event.marks(),
            client: text(event.extra(Extra::Client))?,
            origin: serde_json::from_slice(origin)?,
            method: text(method)?,
            target: text(target)?,
            status: event.status(),
            detail: detail.map(serde_json::from_slice).transpose()?,
        })
    }

    pub fn append_event(
        &self,
        settings: &Settings,
        dictionary: &Dictionary,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        ensure!(
            jiff::Timestamp::from_microsecond(self.time).is_ok(),
            "the time is out of range"
        );
        let (cookies, later_cookies) = (hashes(&self.cookies)?, hashes(&self.later_cookies)?);
        let login_cookies = hashes(&self.login_cookies)?;
        let tie = xxh3_64(&self.position.to_le_bytes()).to_le_bytes();
        let pin = self.session.map(|(time, number)| {
            Key {
                time,
                tie: 2 * i64::from(number) + 1,
            }
            .to_bytes()
        });
        let origin = origin_text(&self.origin.host, &self.origin.agent);
        let large = self
            .detail
            .filter(|detail| detail.get().len() > LONGEST_INLINE_DETAIL);
        let filed = large.map(|detail| dictionary.file(detail)).transpose()?;

        let mut draft = Draft {
            time: self.time,
            address: hash(&self.visitor)?,
            status: self.status,
            marks: self.marks,
            method: &self.method,
            target: &self.target,
            ..Draft::default()
        };
        match dictionary.number(xxh3_128(&origin), || origin.clone()) {
            Ok(number) => draft.origin = number,
            Err(_) => draft.set(Extra::Origin, &origin),
        }
        if settings.keep_client {
            draft.set(Extra::Client, self.client.as_bytes());
        }
        draft.set(Extra::Tie, &tie);
        draft.set(Extra::Pin, pin.as_ref().map_or(&[], |pin| pin));
        draft.set(Extra::Cookies, cookies.as_flattened());
        draft.set(Extra::LaterCookies, later_cookies.as_flattened());
        draft.set(Extra::LoginCookies, login_cookies.as_flattened());
        match &filed {
            Some(place) => draft.set(Extra::SharedDetail, place),
            None => draft.set(
                Extra::Detail,
                self.detail.map_or("", RawValue::get).as_bytes(),
            ),
        }
        draft.append_to(out);
        Ok(())
    }
}

fn hash(digits: &str) -> Result<u64> {
    u64::from_str_radix(digits, 16).context("a hash is not 16 hexadecimal digits")
}

fn hashes(all: &[String]) -> Result<Vec<[u8; 8]>> {
    all.iter()
        .map(|digits| hash(digits).map(u64::to_le_bytes))
        .collect()
}
