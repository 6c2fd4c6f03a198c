//! What the keys of a JSON log mean.

use anyhow::{Context, Result, bail};

use crate::formats::w3c;
use crate::roles::{Role, Slot};

/// The usual names of Caddy, Traefik, nginx, Envoy, Elastic's schema and Google's, as [`normal`] spells them.
const USUAL: &[(Slot, &[&str])] = &[
    (
        Slot::StartTime,
        &["startutc", "start_time", "starttime", "msec", "time_msec"],
    ),
    (
        Slot::Time,
        &[
            "time_iso8601",
            "time_local",
            "startlocal",
            "ts",
            "datetime",
            "time_iso",
        ],
    ),
    (Slot::VagueTime, &["time", "timestamp", "@timestamp"]),
    (Slot::Date, &["date"]),
    (
        Slot::Forwarded,
        &[
            "x_forwarded_for",
            "x_forward_for",
            "xff",
            "forwarded_for",
            "proxy_add_x_forwarded_for",
        ],
    ),
    (
        Slot::RealIp,
        &["x_real_ip", "real_ip", "the_real_ip", "proxy_protocol_addr"],
    ),
    (
        Slot::Client,
        &[
            "client_ip",
            "clientip",
            "clienthost",
            "client_addr",
            "client",
            "client.ip",
            "source.ip",
        ],
    ),
    (
        Slot::Peer,
        &[
            "remote_addr",
            "remoteaddr",
            "remote_ip",
            "remoteip",
            "remote_address",
            "remote_host",
            "remote",
            "ip",
            "clientaddr",
            "src_ip",
            "source.address",
            "downstream_remote_address",
        ],
    ),
    (
        Slot::Method,
        &[
            "method",
            "request_method",
            "requestmethod",
            "http_method",
            "verb",
            "http.method",
        ],
    ),
    (
        Slot::Target,
        &[
            "request_uri",
            "requesturi",
            "requestpath",
            "request_url",
            "requesturl",
            "url.original",
            "x_envoy_origin_path",
        ],
    ),
    (
        Slot::RequestLine,
        &["request", "request_line", "http_request"],
    ),
    (
        Slot::Path,
        &["uri", "path", "url", "request_path", "uri_path", "url.path"],
    ),
    (
        Slot::Query,
        &[
            "args",
            "query",
            "query_string",
            "querystring",
            "request_query",
            "uri_query",
            "url.query",
        ],
    ),
    (
        Slot::Status,
        &[
            "status",
            "downstreamstatus",
            "status_code",
            "statuscode",
            "response_code",
            "response_status",
            "http_status",
            "code",
            "response",
            "response.status",
            "http.response.status_code",
        ],
    ),
    (
        Slot::Host,
        &[
            "requesthost",
            "authority",
            ":authority",
            "vhost",
            "domain",
            "url.domain",
        ],
    ),
    (Slot::ServerName, &["host", "server_name"]),
    (
        Slot::Agent,
        &[
            "user_agent",
            "useragent",
            "agent",
            "ua",
            "user_agent.original",
        ],
    ),
    (Slot::Cookies, &["cookie", "cookies"]),
    (
        Slot::Body,
        &[
            "request_body",
            "requestbody",
            "req_body",
            "body",
            "post_data",
        ],
    ),
    (Slot::BodyLength, &["content_length"]),
    (Slot::Message, &["log", "message", "textpayload"]),
    (Slot::Level, &["level", "severity"]),
    (Slot::Logger, &["logger"]),
    (Slot::Stream, &["stream"]),
    (Slot::RecordType, &["type"]),
];

/// Objects whose keys mean what they would at the top.
const TRANSPARENT: [&str; 7] = [
    "http.request.",
    "httprequest.",
    "request.",
    "req.",
    "nginx.",
    "@fields.",
    "jsonpayload.",
];

/// The fields that `--json-keys` can name.
const FIELDS: [(&str, Slot); 13] = [
    ("time", Slot::StartTime),
    ("client", Slot::Client),
    ("forwarded", Slot::Forwarded),
    ("request", Slot::RequestLine),
    ("method", Slot::Method),
    ("target", Slot::Target),
    ("path", Slot::Path),
    ("query", Slot::Query),
    ("status", Slot::Status),
    ("host", Slot::Host),
    ("agent", Slot::Agent),
    ("cookies", Slot::Cookies),
    ("body", Slot::Body),
];

/// The user's own keys, which go before the usual ones.
#[derive(Clone, Debug, Default)]
pub(crate) struct KeyMap(Vec<(String, Role)>);

impl KeyMap {
    /// Reads `field=key` pairs.
    pub(crate) fn new(pairs: &[String]) -> Result<Self> {
        let pairs = pairs
            .iter()
            .map(|pair| pair.trim())
            .filter(|pair| !pair.is_empty());
        let read = |pair: &str| {
            let (field, key) = pair
                .split_once('=')
                .with_context(|| format!("{pair:?} is not FIELD=KEY"))?;
            Ok((key.trim().to_owned(), named_field(field.trim())?))
        };
        pairs.map(read).collect::<Result<_>>().map(Self)
    }

    /// The meaning of a key, with those of the objects around it before it and dots between.
    pub(super) fn role(&self, path: &str) -> Role {
        if let Some((_, role)) = self.0.iter().find(|(key, _)| key == path) {
            return role.clone();
        }
        let is_replaced = |slot| {
            self.0
                .iter()
                .any(|(_, own)| matches!(own, Role::Slot(own) if replaces(*own, slot)))
        };
        match usual_role(path) {
            Role::Slot(slot) if is_replaced(slot) => Role::Ignored,
            role => role,
        }
    }
}

/// Whether a key that the user named leaves no room for a usual one.
fn replaces(own: Slot, usual: Slot) -> bool {
    own == usual
        || match own {
            Slot::StartTime => matches!(usual, Slot::Time | Slot::VagueTime),
            Slot::Client => matches!(usual, Slot::Forwarded | Slot::RealIp | Slot::Peer),
            Slot::RequestLine | Slot::Target | Slot::Path => {
                matches!(usual, Slot::RequestLine | Slot::Target | Slot::Path)
            }
            _ => false,
        }
}

fn named_field(field: &str) -> Result<Role> {
    match field.split_once('.') {
        Some(("header", name)) => return Ok(Role::header(name)),
        Some(("cookie", name)) => return Ok(Role::Cookie(name.to_owned())),
        _ if field == "set-cookie" => return Ok(Role::response_header(field)),
        _ => {}
    }
    match FIELDS
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(field))
    {
        Some((_, slot)) => Ok(Role::Slot(*slot)),
        None => {
            let names = FIELDS.map(|(name, _)| name).join(", ");
            bail!(
                "there is no field {field:?}; there are {names}, set-cookie, cookie.NAME and header.NAME"
            )
        }
    }
}

fn normal(path: &str) -> String {
    path.to_ascii_lowercase().replace('-', "_")
}

fn usual_role(path: &str) -> Role {
    let name = normal(path);
    if let Some((slot, _)) = USUAL
        .iter()
        .find(|(_, names)| names.contains(&name.as_str()))
    {
        return Role::Slot(*slot);
    }
    let after = |prefixes: &[&str]| {
        let prefix = prefixes.iter().find(|prefix| name.starts_with(**prefix))?;
        path.get(prefix.len()..)
    };
    if let Some(inner) = after(&TRANSPARENT) {
        return match usual_role(inner) {
            Role::Slot(Slot::RecordType | Slot::Logger | Slot::Message) => Role::Ignored,
            role => role,
        };
    }
    if let Some(cookie) = after(&["cookie_", "cookies."]) {
        return Role::Cookie(cookie.to_owned());
    }
    if let Some(header) = after(&[
        "resp_headers.",
        "response_headers.",
        "sent_http_",
        "downstream_",
    ]) {
        return Role::logged_response_header(header);
    }
    if let Some(header) = after(&["headers.", "request_headers."]) {
        return Role::logged_header(header);
    }
    // Traefik capitalises its headers, which tells them from nginx's `request_time` and `request_id`.
    if let Some(header) = after(&["request_"])
        .filter(|header| header.starts_with(|first: char| first.is_ascii_uppercase()))
    {
        return Role::logged_header(header);
    }
    match after(&["http_"]).unwrap_or(path) {
        header if is_usual_header(&normal(header)) => Role::logged_header(header),
        "set_cookie" => Role::logged_response_header("set-cookie"),
        _ => w3c::role(&path.to_ascii_lowercase(), true),
    }
}

/// People also write `http_version` and `http_proto`, so `http_` alone makes no header.
fn is_usual_header(name: &str) -> bool {
    const NAMES: [&str; 12] = [
        "host",
        "user_agent",
        "cookie",
        "referer",
        "origin",
        "accept",
        "accept_language",
        "authorization",
        "content_type",
        "forwarded",
        "cf_connecting_ip",
        "true_client_ip",
    ];
    NAMES.contains(&name)
        || name.starts_with("x_") && !name.starts_with("x_edge") && name != "x_host_header"
}
