//! One request of a HAR file, with its response. Exporters leave out, or set to null, almost any field.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use suite_records::{Body, Text};

use crate::clock::Clock;
use crate::details::Details;
use crate::escapes::Escapes;
use crate::fields::{self, Fields};
use crate::roles::{Role, Values};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Entry<'a> {
    #[serde(borrow)]
    started_date_time: Text<'a>,
    #[serde(borrow)]
    request: Message<'a>,
    #[serde(borrow, default, deserialize_with = "or_default")]
    response: Message<'a>,
    #[serde(borrow, rename = "_resourceType")]
    resource_type: Option<Text<'a>>,
}

/// A request or a response.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Message<'a> {
    #[serde(borrow)]
    method: Text<'a>,
    #[serde(borrow)]
    url: Text<'a>,
    status: Value,
    #[serde(borrow, deserialize_with = "or_default")]
    headers: Vec<Pair<'a>>,
    #[serde(borrow, deserialize_with = "or_default")]
    cookies: Vec<Pair<'a>>,
    #[serde(borrow, alias = "postData")]
    content: Option<Content<'a>>,
    body_size: Option<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Pair<'a> {
    #[serde(borrow, deserialize_with = "or_default")]
    name: Text<'a>,
    #[serde(borrow, deserialize_with = "or_default")]
    value: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Content<'a> {
    #[serde(borrow, deserialize_with = "or_default")]
    mime_type: Text<'a>,
    /// Still JSON, since a script's strings may hold half a surrogate pair. A number stands for a text that was too long.
    #[serde(borrow)]
    text: Option<&'a serde_json::value::RawValue>,
    #[serde(borrow, alias = "_encoding")]
    encoding: Option<Text<'a>>,
    #[serde(borrow, deserialize_with = "or_default")]
    params: Vec<Pair<'a>>,
}

fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    input: D,
) -> Result<T, D::Error> {
    Ok(Option::deserialize(input)?.unwrap_or_default())
}

impl<'a> Entry<'a> {
    pub(super) fn parse(json: &'a [u8]) -> Option<Self> {
        let entry: Self = serde_json::from_slice(json).ok()?;
        (!entry.request.url.is_empty()).then_some(entry)
    }

    /// Without the fragment, which was never sent.
    pub(super) fn url(&self) -> &str {
        self.request.url.split('#').next().unwrap_or_default()
    }

    fn status(&self) -> Option<u16> {
        fields::status(
            self.response
                .status
                .to_string()
                .trim_matches('"')
                .as_bytes(),
        )
    }

    /// Whether this is a page in the browser's window. An address that has moved for good is not the site's own.
    pub(super) fn is_page(&self) -> bool {
        let is_html = |content: &Content| content.mime_type.starts_with("text/html");
        let is_document = match self
            .request
            .header("sec-fetch-dest")
            .or(self.resource_type.as_deref())
        {
            Some(kind) => kind.eq_ignore_ascii_case("document"),
            None => {
                self.request
                    .header("accept")
                    .is_some_and(|accepted| accepted.starts_with("text/html"))
                    || self.response.content.as_ref().is_some_and(is_html)
            }
        };
        is_document && !matches!(self.status(), Some(301 | 308))
    }

    pub(super) fn fields(&self, clock: &mut Clock, details: &mut Details) -> Option<Fields<'_>> {
        let time = clock.field(self.started_date_time.as_bytes())?;
        let mut values = Values::new(Escapes::None);
        for Pair { name, value } in &self.request.headers {
            values.put(&Role::header(name), value.as_bytes(), details);
        }
        if self.request.header("cookie").is_none() {
            for Pair { name, value } in &self.request.cookies {
                details.add_cookies(Some(name), value.as_bytes(), Escapes::None);
            }
        }
        let mut fields = values.fields(time, details);
        (fields.method, fields.target) = (self.request.method.as_bytes(), self.url().as_bytes());
        (fields.host, fields.status) = (&[], self.status());
        fields.take_host_from_url();
        self.read_body(details);
        self.read_response(details);
        Some(fields)
    }

    fn read_body(&self, details: &mut Details) {
        let Message {
            method,
            content,
            body_size,
            ..
        } = &self.request;
        if let Some(content) = content
            && !content.mime_type.is_empty()
            && !details.headers.has("content-type")
        {
            details
                .headers
                .push("content-type", content.mime_type.as_bytes(), Escapes::None);
        }
        let declared = self
            .request
            .header("content-length")
            .and_then(|length| length.parse().ok());
        let size = declared.or(body_size
            .filter(|size| *size >= 0.0)
            .map(|size| size as u64));
        details.body = match (content.as_ref().and_then(Content::body), size) {
            (Some(body), _) => Some(body),
            (None, Some(bytes @ 1..)) => Some(Body::Omitted {
                bytes,
                digest: None,
            }),
            _ if matches!(&**method, "GET" | "HEAD" | "OPTIONS") => None,
            _ => Some(Body::Text(String::new())),
        };
    }

    fn read_response(&self, details: &mut Details) {
        let response = &self.response;
        let headers = &mut details.response_headers;
        for Pair { name, value } in &response.headers {
            // The file holds the body decoded. Firefox puts all cookies in one value, a line each.
            if let Role::ResponseHeader(name) = Role::response_header(name)
                && name != "content-encoding"
            {
                value
                    .lines()
                    .for_each(|line| headers.push(&name, line.as_bytes(), Escapes::None));
            }
        }
        if !headers.has("set-cookie") {
            for Pair { name, value } in &response.cookies {
                headers.push(
                    "set-cookie",
                    format!("{}={}", &**name, &**value).as_bytes(),
                    Escapes::None,
                );
            }
        }
        let Some(content) = &response.content else {
            return;
        };
        if !content.mime_type.is_empty() && !headers.has("content-type") {
            headers.push("content-type", content.mime_type.as_bytes(), Escapes::None);
        }
        let is_media = ["image/", "video/", "audio/", "font/"]
            .iter()
            .any(|kind| content.mime_type.starts_with(kind));
        details.response_body = if is_media { None } else { content.body() };
    }
}

impl Message<'_> {
    fn header(&self, name: &str) -> Option<&str> {
        let found = self
            .headers
            .iter()
            .find(|header| header.name.eq_ignore_ascii_case(name));
        found.map(|header| &*header.value)
    }
}

impl Content<'_> {
    fn body(&self) -> Option<Body> {
        let json = self.text.map_or("\"\"", |text| text.get());
        if let Ok(bytes) = json.parse() {
            return Some(Body::Omitted {
                bytes,
                digest: None,
            });
        }
        let mut bytes = Vec::new();
        Escapes::Json.undo(crate::scan::unquoted(json.as_bytes()), &mut bytes);
        if bytes.is_empty() {
            return self.form();
        }
        if self.encoding.as_deref() == Some("base64") {
            bytes = STANDARD.decode(&bytes).ok()?;
        }
        Some(Body::from_bytes(bytes))
    }

    /// A form that is given only as its fields. Some exporters decode them and some do not.
    fn form(&self) -> Option<Body> {
        if self.params.is_empty() || self.mime_type.starts_with("multipart/") {
            return None;
        }
        let encoded = |text: &str| {
            let is_encoded = text
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"%+-._*".contains(&byte))
                && percent_encoding::percent_decode_str(text).count() < text.len();
            if is_encoded {
                text.to_owned()
            } else {
                form_urlencoded::byte_serialize(text.as_bytes()).collect()
            }
        };
        let pairs = self
            .params
            .iter()
            .map(|pair| format!("{}={}", encoded(&pair.name), encoded(&pair.value)));
        Some(Body::Text(pairs.collect::<Vec<_>>().join("&")))
    }
}
