//! Secrets and addresses are planted in every place of a request, and sought in every output.

use std::collections::BTreeSet;
use std::fs;
use std::io::{Read, Write};

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use request_fields::percent_decoded;
use serde_json::{Value, json};
use suite_redaction::Placeholder;

use crate::mock::{Mock, Recorder, response};
use crate::shell::Shell;

const IPV4: &str = "203.0.113.9";
const IPV6: &str = "2001:db8:0:0:a1b2::c9";

/// What the tables write for short.
const PLANTS: [(&str, &str); 5] = [
    ("$WORD", "plant3d"),
    ("$KEY", "Zq8plant3dXk3Vb1Nc6Xm3Ks"),
    ("$MAIL", "plant3d@mail.test"),
    ("$HEX", "5ec2e7c0de5ec2e7c0de5ec2e7c0de11"),
    ("$CARD", "4111111111111111"),
];

/// No output may hold any of these, in lower case.
#[rustfmt::skip]
const SOUGHT: [&str; 10] = [
    "plant3d", "5ec2e7c0de", "411111111111", "1111 1111", "867-5309",
    "203.0.113.9", "203-0-113-9", "113.009", "cb00:7109", "a1b2:",
];

const TARGETS: &[&str] = &[
    "/u/$MAIL/x",
    "/u/plant3d%40mail.test",
    "/pay/$CARD",
    "/bot123:$KEY/sendMessage",
    "/services/T0123ABCD/B0456EFGH/$KEY",
    "/api/webhooks/1234567890/$KEY",
    "/reset/MQ/c5x3ab-$HEX/",
    "/token/$KEY",
    "/a;jsessionid=$WORD",
    "/a;x=1;to=$MAIL/b",
    "/a;$MAIL",
    "/?password=$WORD",
    "/?a=1;password=$WORD",
    "/?a=1&b=2;password=$WORD",
    "/?pass%77ord=$WORD",
    "/?u=ann&p=$WORD",
    "/?$MAIL",
    "/?$MAIL=1",
    "/?to[$MAIL]=1",
    "/?password[$MAIL]=x",
    "/?$MAIL=$CARD",
    "/?task=logout&$HEX=1",
    "/?password=$WORD%3Dx",
    "/?tel=415-867-5309",
    "/?next=%2Fa%3Ftoken%3D$WORD",
    "/?next=%252Fa%253Ftoken%253D$WORD",
    "/?to=plant3d%2540mail.test",
    "/?next=https://ann:$WORD@a.test/",
    "/?next=https://$WORD@localhost/",
    "/?state=%7B%22password%22%3A%22$WORD%22%7D",
    "/?e=cGxhbnQzZEBtYWlsLnRlc3Q=",
    "/s/eyJwYXNzd29yZCI6InBsYW50M2QifQ",
    "/from/203.0.113.9",
    "/?203.0.113.9=x",
    "/?x=203%2E0%2E113%2E9",
    "/?x=203.000.113.009",
    "/?x=ip-203-0-113-9.isp.test",
    "/?x=::ffff:203.0.113.9",
    "/?x=::FFFF:CB00:7109",
];

const TARGETS_FROM_IPV6: &[&str] = &[
    "/?x=2001:db8::a1b2:0:0:c9",
    "/?x=2001%3Adb8%3A%3Aa1b2%3A0%3A0%3Ac9",
    "/from/2001:0DB8:0000:0000:A1B2:0000:0000:00C9",
    "/?x=http://[2001:db8::a1b2:0:0:c9]:80/",
    "/?x=source:2001:db8::a1b2:0:0:c9.",
];

const HEADERS: &[&str] = &[
    "Authorization: Bearer $WORD",
    "Authorization: Basic YW5uOnBsYW50M2Q=",
    "Authorization: Acme $KEY",
    "Authorization: $WORD $WORD",
    "Authorization: Digest username=\"ann\", response=\"$WORD\"",
    "Proxy-Authorization: Basic $WORD",
    "X-Api-Key: $WORD",
    "X-Note: write to $MAIL",
    "X-User: plant3d%40mail.test",
    "X-Meta: {\"password\":\"$WORD\"}",
    "X-Edge: seen at 203.0.113.9:4711",
    "Forwarded: for=203.0.113.9",
    "True-Client-IP: 203.0.113.9",
    "From: $MAIL",
    "Accept: application/json; api_key=$WORD",
    "Accept-Token: $WORD",
    "Content-Type: text/plain; owner=$MAIL",
    "Sec-WebSocket-Protocol: chat, $KEY",
    "Origin: http://203.0.113.9",
    "Referer: http://shop.test/?access_token=$WORD",
    "Referer: http://shop.test/#access_token=$WORD",
    "Referer: http://shop.test/#/to/$MAIL",
    "Referer: http://shop.test/#/in?password=$WORD",
    "Referer: http://ann:$WORD,$WORD@shop.test/",
    "Cookie: sid=$WORD; theme=$WORD",
    "Cookie: $WORD",
    "Cookie: sid=a;$WORD",
    "Cookie: sid=a;$WORD=1",
    "Cookie: sid=a; $KEY==",
    "Cookie: a=\"x; $WORD=1\"; b=2",
    "Cookie: a={\"b\":\"c;$WORD=1\"}",
    "Cookie: id.plant3d%40mail.test.token=1",
    "User-Agent: app ($MAIL; 203.0.113.9)",
    "User-Agent: app/1 api_key=$WORD",
    "User-Agent: app (+http://a.test/?to=plant3d%40mail.test)",
    "User-Agent: app (ip-203-0-113-9)",
    "Host: ann:$WORD@shop.test",
    "Host: 203.0.113.9",
];

const FORM: &str = "application/x-www-form-urlencoded";
const JSON: &str = "application/json";
const XML: &str = "text/xml";
const MULTIPART: &str = "multipart/form-data; boundary=b";

/// In these, `$PART` starts a part of a multipart body, and `|` ends a line.
#[rustfmt::skip]
const BODIES: &[(&str, &str)] = &[
    (FORM, "user=ann&password=$WORD&again=$WORD"),
    (FORM, "a=1;password=$WORD;b=2"),
    (FORM, "password=x;$WORD=y&a=1"),
    (FORM, "password=token+$WORD"),
    (FORM, "note=my+card+is+4111+1111+1111+1111&from=203.0.113.9"),
    (FORM, "task=save&$HEX=1"),
    (FORM, "note=plant3d%26%2364%3Bmail.test"),
    (JSON, r#"{"a":[{"b":{"password":"$WORD"}}],"card":$CARD}"#),
    (JSON, r#"{"$MAIL":{"password":"x"},"203.0.113.9":1,"$HEX":1}"#),
    (JSON, r#"{"pass\u0077ord":"$WORD","to":"plant3d\u0040mail.test"}"#),
    (JSON, r#"{"a":"{\"b\":\"{\\\"secret\\\":\\\"$WORD\\\"}\"}"}"#),
    (JSON, r#"{"password":{"plain":"$WORD"},"cut":{"token":"$WORD"#),
    (JSON, r#"{"query":"mutation { in(password: \"$WORD\", pin: 411111111111) }"}"#),
    (JSON, r#"{"log":"sent Bearer $KEY"}"#),
    ("application/x-ndjson", r#"{"a":1}|{"password":"$WORD"}|"#),
    ("application/graphql", r#"mutation { in(password: """$WORD""") }"#),
    ("text/plain", r#"42["in",{"password":"$WORD"}]"#),
    ("text/plain", "-----BEGIN PRIVATE KEY-----|$WORD|-----END PRIVATE KEY-----"),
    (XML, "<a password='$WORD'><w:Password>$WORD</w:Password></a>"),
    (XML, "<a>|  <password>|    $WORD|  </password>|</a>"),
    (XML, "<password><![CDATA[a]$WORD]]></password>"),
    (XML, "<a to='plant3d&#64;mail.test'><!-- $MAIL --></a>"),
    (MULTIPART, "$PART name=\"password\"||$WORD|--b--|"),
    (MULTIPART, "$PART name=\"$MAIL\"||x|$PART name=\"$HEX\"||1|--b--|"),
    (MULTIPART, "$PART name=\"f\"; filename=\"$MAIL\"; filename*=UTF-8''plant3d%40mail.test||x|--b--|"),
    (MULTIPART, "$PART name=\"f\"; filename=\"a\"|X-Owner: $MAIL||password=$WORD|--b--|"),
    (MULTIPART, "$MAIL|$PART name=\"a\"||x|--b--|$MAIL"),
    ("multipart/form-data; boundary=other", "$PART name=\"password\"||$WORD|--b--|"),
    ("", "$PART name=\"password\"||$WORD|--b--|"),
];

struct Planted {
    client: &'static str,
    target: String,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
}

fn planted(text: &str) -> String {
    let plant = |text: String, (short, long): &(&str, &str)| text.replace(short, long);
    PLANTS.iter().fold(text.to_owned(), plant)
}

fn request(target: &str, headers: &[&str], body: impl Into<Vec<u8>>) -> Planted {
    let pairs = headers.iter().filter_map(|line| line.split_once(": "));
    let mut headers: Vec<_> = pairs
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| (name.to_owned(), planted(value)))
        .collect();
    if headers.iter().all(|(name, _)| name != "Host") {
        headers.push(("Host".into(), "shop.test".into()));
    }
    Planted {
        client: IPV4,
        target: planted(target),
        headers,
        body: body.into(),
    }
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(planted(text).as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn requests() -> Vec<Planted> {
    let mut all: Vec<_> = TARGETS
        .iter()
        .map(|target| request(target, &[], ""))
        .collect();
    all.extend(TARGETS_FROM_IPV6.iter().map(|target| Planted {
        client: IPV6,
        ..request(target, &[], "")
    }));
    all.extend(HEADERS.iter().map(|header| request("/", &[header], "")));
    let with_type = |media: &str, body| request("/", &[&format!("Content-Type: {media}")], body);
    let text = |body: &str| {
        let body = planted(body).replace("$PART", "--b|Content-Disposition: form-data;");
        body.replace('|', "\r\n").into_bytes()
    };
    all.extend(
        BODIES
            .iter()
            .map(|(media, body)| with_type(media, text(body))),
    );
    let beside_a_file = text("$PART name=\"to\"||$MAIL|$PART name=\"f\"; filename=\"f\"||");
    let login = r#"{"password":"$WORD"}"#;
    all.extend([
        request("/", &["Cookie: user=$WORD"], "password=x"),
        request("/", &["Cookie: sid=$KEY", "X-Echo: $KEY"], ""),
        request("/", &["Content-Encoding: gzip"], gzip(login)),
        with_type("text/plain", gzip(login)),
        with_type("text/csv", b"Jos\xE9,plant3d@mail.test".to_vec()),
        with_type(
            "application/msgpack",
            b"\x81\xA8password\xA7plant3d".to_vec(),
        ),
        with_type(
            MULTIPART,
            [&beside_a_file[..], b"\0\xFF\r\n--b--\r\n"].concat(),
        ),
    ]);
    all
}

/// The bytes, and all that comes of undoing URL escapes, base64 and gzip in them.
fn spellings(bytes: &[u8], depth: usize) -> Vec<String> {
    let text = String::from_utf8_lossy(bytes);
    let mut inner = vec![percent_decoded(bytes).into_owned().into_bytes()];
    inner.retain(|decoded| decoded != text.as_bytes());
    let mut unpacked = Vec::new();
    if GzDecoder::new(bytes).read_to_end(&mut unpacked).is_ok() {
        inner.push(unpacked);
    }
    for (engine, marks) in [(STANDARD_NO_PAD, "+/"), (URL_SAFE_NO_PAD, "-_")] {
        let runs = text.split(|c: char| !c.is_ascii_alphanumeric() && !marks.contains(c));
        let runs: BTreeSet<_> = runs.filter(|run| run.len() >= 12).collect();
        inner.extend(runs.iter().filter_map(|run| engine.decode(run).ok()));
    }
    let deeper = inner.iter().filter(|_| depth > 0);
    let deeper = deeper.flat_map(|bytes| spellings(bytes, depth - 1));
    deeper.chain([text.to_string()]).collect()
}

/// Each find, with the text around it.
fn finds(bytes: &[u8]) -> BTreeSet<String> {
    let mut finds = BTreeSet::new();
    for text in spellings(bytes, 3) {
        let text = text.to_lowercase();
        for (at, _) in SOUGHT.iter().flat_map(|sought| text.match_indices(sought)) {
            let start = text.floor_char_boundary(at.saturating_sub(50));
            finds.insert(text[start..text.floor_char_boundary(at + 40)].to_owned());
        }
    }
    finds
}

impl Planted {
    fn method(&self) -> &str {
        if self.body.is_empty() { "GET" } else { "POST" }
    }

    fn header(&self, name: &str) -> &str {
        let found = self.headers.iter().find(|(known, _)| known == name);
        found.map_or("-", |(_, value)| value)
    }

    fn access_line(&self, hour: usize) -> String {
        let Self { client, target, .. } = self;
        let (referer, agent) = (self.header("Referer"), self.header("User-Agent"));
        let time = format!("10/Mar/2025:{:02}:00:00 +0000", hour % 24);
        let time = time.replacen("10", &(10 + hour / 24).to_string(), 1);
        format!(
            "{client} - plant3d [{time}] \"GET {target} HTTP/1.1\" 200 1 {referer:?} {agent:?}\n"
        )
    }

    fn json_line(&self, hour: usize) -> String {
        let mut line = json!({
            "time_iso8601": time(hour), "remote_addr": self.client, "status": 200,
            "request_method": self.method(), "request_uri": self.target,
            "request_body": str::from_utf8(&self.body).unwrap_or_default(),
        });
        for (name, value) in &self.headers {
            line[format!("http_{}", name.to_lowercase().replace('-', "_"))] = json!(value);
        }
        format!("{line}\n")
    }

    fn har_entry(&self, hour: usize) -> Value {
        let forwarded = ("X-Forwarded-For".to_owned(), self.client.to_owned());
        let headers = self.headers.iter().chain([&forwarded]);
        let headers: Vec<_> = headers
            .map(|(name, value)| json!({"name": name, "value": value}))
            .collect();
        json!({
            "startedDateTime": time(hour),
            "request": {
                "method": self.method(), "url": format!("http://shop.test{}", self.target), "headers": headers,
                "postData": {"text": str::from_utf8(&self.body).unwrap_or_default()},
            },
            "response": {"status": 200, "headers": [], "content": {"mimeType": "text/html", "text": page()}},
        })
    }

    fn goreplay_message(&self, hour: usize) -> Vec<u8> {
        let nanohours = (1_741_600_000 + hour * 3600) * 1_000_000_000;
        let head = format!("1 {hour:024x} {nanohours} 0\n");
        [
            head.as_bytes(),
            &self.on_the_wire(),
            "\n🐵🙈🙉\n".as_bytes(),
        ]
        .concat()
    }

    fn on_the_wire(&self) -> Vec<u8> {
        let mut headers = vec![format!("X-Forwarded-For: {}", self.client)];
        headers.extend(
            self.headers
                .iter()
                .map(|(name, value)| format!("{name}: {value}")),
        );
        let headers: Vec<&str> = headers.iter().map(String::as_str).collect();
        let line = format!("{} {} HTTP/1.1", self.method(), self.target);
        crate::mock::message(&line, &headers, &self.body)
    }
}

/// An hour apart, so that each request is a session, and shows its own agent.
fn time(hour: usize) -> String {
    format!("2025-03-{}T{:02}:00:00Z", 10 + hour / 24, hour % 24)
}

/// Names and links of a response are written down too.
fn page() -> String {
    planted(
        "<a href='/u/$MAIL/1?$HEX=1'>$MAIL</a><form action='/u/$MAIL'><input type=password name=x>\
         <input type=hidden name=$HEX value=1><input type=hidden name='to[$MAIL]' value=1>",
    )
}

/// Takes `input` through every tool, and searches all that they write.
fn assert_nothing_leaks(shell: &Shell, input: &str, sessions: usize) {
    let reduction = shell.ok(&format!(
        "mkdir -p out; cd out
        log2sess ../{input} --gap 1s > sessions
        log2sess ../{input} --carry carry --gap 9000h > closed
        ctx --literal --attrs base,name,name-value,seq2-name,shape < sessions | tee rows | lattice > lattice
        for format in cxt csv con; do ctx --attrs name-value --to $format < sessions > context.$format; done
        reduce --heuristic one-per-node < lattice > suite
        suite-update --store store --changes changes < rows > stored"
    ));
    let written = fs::read(shell.path("out/sessions")).unwrap();
    assert!(written.split(|&byte| byte == b'\n').count() > sessions);
    let texts = spellings(&written, 3);
    let placeholders = texts.iter().flat_map(|text| Placeholder::find_all(text));
    let lines = placeholders.map(|(_, secret)| format!("{}=plant3dGiven\n", secret.name));
    shell.write("secrets", lines.collect::<String>());
    for (name, price) in [("before", "one"), ("after", "two")] {
        let echo = Mock::answering(move |seen| {
            let page = format!("<p>{price}</p>{}{}", seen.head, seen.text());
            response(
                200,
                &["Content-Type: text/html", "Set-Cookie: sid=plant3d"],
                page,
            )
        });
        let flags = format!(
            "--target {} --secrets ../secrets --host shop.test",
            echo.url
        );
        let replay = shell.run(&format!(
            "cd out; suite-replay {flags} sessions > {name} 2>> messages"
        ));
        assert!(replay.status < 2 && echo.seen().len() > TARGETS.len());
    }
    let comparison = shell.ok("cd out
        replay-diff before after --junit junit.xml > findings || test $? = 1
        replay-diff before after --format text > findings.txt || test $? = 1
        for page in html md; do suite-report lattice suite findings -o report.$page; done
        suite-export --to har --host shop.test sessions > suite.har
        suite-export --to hurl --host shop.test --out ../hurl sessions
        find ../hurl -type f -exec cat {} + > suite.hurl");
    shell.write("out/summaries", reduction.stderr + &comparison.stderr);
    for file in fs::read_dir(shell.path("out")).unwrap() {
        let path = file.unwrap().path();
        let finds = finds(&fs::read(&path).unwrap());
        assert!(finds.is_empty(), "{}: {finds:#?}", path.display());
    }
}

fn assert_log_leaks_nothing(name: &str, log: impl AsRef<[u8]>) {
    let shell = Shell::new();
    shell.write(name, log);
    assert_nothing_leaks(&shell, name, requests().len() - 1);
}

#[test]
fn the_search_finds_what_each_request_holds() {
    for Planted {
        target,
        headers,
        body,
        ..
    } in requests()
    {
        let pieces = [
            target.replace("/s/", " ").into_bytes(),
            format!("{headers:?}").into_bytes(),
            body,
        ];
        let record = pieces
            .each_ref()
            .map(|piece| STANDARD.encode(piece))
            .join(" ");
        assert!(!finds(record.as_bytes()).is_empty(), "{target} {headers:?}");
    }
}

#[test]
fn nothing_leaks_from_an_access_log() {
    let lines = (0..)
        .zip(requests())
        .map(|(hour, request)| request.access_line(hour));
    assert_log_leaks_nothing("access.log", lines.collect::<String>());
}

#[test]
fn nothing_leaks_from_a_json_log() {
    let lines = (0..)
        .zip(requests())
        .map(|(hour, request)| request.json_line(hour));
    assert_log_leaks_nothing("json.log", lines.collect::<String>());
}

#[test]
fn nothing_leaks_from_a_har_file() {
    let entries: Vec<_> = (0..)
        .zip(requests())
        .map(|(hour, request)| request.har_entry(hour))
        .collect();
    assert_log_leaks_nothing(
        "visit.har",
        json!({"log": {"entries": entries}}).to_string(),
    );
}

#[test]
fn nothing_leaks_from_a_goreplay_file() {
    let messages = (0..)
        .zip(requests())
        .flat_map(|(hour, request)| request.goreplay_message(hour));
    assert_log_leaks_nothing("traffic.gor", messages.collect::<Vec<u8>>());
}

#[test]
fn nothing_leaks_from_the_recorder() {
    let headers = [
        "Content-Type: text/html",
        "Location: /in?u=ann&p=plant3d&to=plant3d%40mail.test",
        "Set-Cookie: id.plant3d%40mail.test=3f9a1c07be",
    ];
    let (shell, mock) = (
        Shell::new(),
        Mock::answering(move |_| response(200, &headers, page())),
    );
    shell.ok("mkdir out");
    let recorder = Recorder::start(&shell, &mock.url, "--key-file key -o out/capture");
    for request in requests() {
        let mut stream = recorder.connect();
        stream.get_mut().write_all(&request.on_the_wire()).unwrap();
        crate::mock::Message::read(&mut stream).unwrap();
    }
    assert_eq!(mock.seen().len(), requests().len());
    shell.write("out/last-words", recorder.stop("TERM").1);
    assert_nothing_leaks(&shell, "out/capture", 1);
}

#[test]
fn an_error_record_quotes_no_request() {
    let shell = Shell::new();
    shell.write("unknown", planted("/in?password=$WORD from 203.0.113.9\n"));
    for tool in [
        "log2sess",
        "ctx",
        "lattice",
        "reduce",
        "suite-update --store store",
    ] {
        let ran = shell.fails(&format!("{tool} < unknown"), "line 1");
        assert_eq!(finds(ran.stdout.as_bytes()), BTreeSet::new(), "{tool}");
    }
}

#[test]
fn a_made_up_address_says_nothing_of_the_real_one() {
    let shell = Shell::new();
    let session = |addresses: [&str; 3], hour, flags: &str| {
        let target = format!(
            "/?a={}&b={}&next=/x?c%3D{}",
            addresses[0], addresses[1], addresses[2]
        );
        shell.write("log", request(&target, &[], "").access_line(hour));
        shell.ok(&format!("log2sess log {flags}")).stdout
    };
    let addresses = ["ann@mail.test", "bob@mail.test", "Ann@mail.test"];
    let marks = |session: &str| -> Vec<String> {
        session
            .split("user-")
            .skip(1)
            .map(|rest| rest[..12].to_owned())
            .collect()
    };
    let first = session(addresses, 0, "");
    assert_eq!(
        first,
        session(["eve@a.test", "dan@a.test", "eve@a.test"], 0, "")
    );
    assert_eq!(first, session(addresses, 0, "--carry carry --flush"));
    let [a, b, c] = &marks(&first)[..] else {
        panic!("{first}")
    };
    assert!(a != b && a == c, "{first}");
    assert!(!marks(&session(addresses, 1, "")).contains(a));
}

#[test]
fn kept_passwords_are_no_attributes() {
    let shell = Shell::new();
    shell.write("log", request("/in?u=ann&p=$WORD", &[], "").access_line(0));
    let rows = shell
        .ok("log2sess --keep-secrets log | ctx --attrs name-value")
        .records("row");
    let attributes = rows[0]["attrs"].to_string();
    assert!(
        attributes.contains("ann") && !attributes.contains("plant3d"),
        "{attributes}"
    );
}
