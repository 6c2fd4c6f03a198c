#!/usr/bin/env python3
"""Compare what Hurl and mitmproxy send for an exported suite with what suite-replay sends.

    scripts/check-export-requests.py [SEED]

All programs are taken from PATH; scripts/check-export installs and runs them. The requests
go to one mock on loopback, which answers from a table and notes what it got.
"""

import base64
import email.parser
import email.policy
import html
import json
import random
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, quote, unquote_to_bytes

Record = dict[str, Any]

TIME = "2025-03-10T10:00:00Z"
FORM = "application/x-www-form-urlencoded"
JSON = "application/json"
JSF = '<c><update id="j_id1:jakarta.faces.ViewState:0"><![CDATA[%s]]></update></c>'
PASSWORD = "p \"a\\s/s&=+%41<'é$1{{x}}#`"
SECRETS = f"password={PASSWORD}\nauthorization=Bearer k3y\npin=4711\n"

# fmt: off
AWKWARD = [
    "{{target}}", "{{", "}}", "{", "{{newUuid}}", "#", " # x", "`", "```", '"', "'", "\\", "\\u{41}",
    "\\n", "\n", "\r\n", "\t", " ", "\0", "\x7f", "é", "\u202e", "\U0001f600", "%", "%41", "%ff", "+",
    "&", "=", "?", ";", "/", "//other.test", "@other.test", "/../", ":", "[Options]", "[", "$1", "a",
    "file,/etc/passwd;", "\nGET http://other.test/\n", "@cookie_storage_clear", "HTTP 500", "b7",
]
# fmt: on


@dataclass
class Message:
    """A request, with its method and target as `line`; or a response, with its status."""

    line: str
    body: str | bytes = ""
    media: str = ""
    headers: dict[str, str] = field(default_factory=dict)

    def content(self) -> bytes:
        return self.body.encode() if isinstance(self.body, str) else self.body

    def all_headers(self) -> list[tuple[str, str]]:
        typed = [("Content-Type", self.media)] if self.media else []
        return [*self.headers.items(), *typed]


def page(markup: str) -> Message:
    return Message("200", markup, "text/html; charset=utf-8")


def data(value: object) -> Message:
    return Message("200", json.dumps(value), JSON)


def moved(location: str) -> Message:
    return Message("302", headers={"Location": location})


OK = Message("200", "fine by me", "text/plain")


class Mock(ThreadingHTTPServer):
    """Gives the answers in order, and then `OK`."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answers: list[Message] = []
        self.seen: list[Record] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def run(
        self, answers: list[Message], *command: str
    ) -> tuple[int, list[Record], str]:
        self.answers, self.seen = list(answers), []
        ran = subprocess.run(
            command, check=False, capture_output=True, text=True, errors="replace"
        )
        return ran.returncode, self.seen, ran.stderr


class Handler(BaseHTTPRequestHandler):
    server: Mock

    def __getattr__(self, name: str) -> Callable[[], None]:
        if name.startswith("do_"):
            return self.answer
        raise AttributeError(name)

    def log_message(self, *_: object) -> None:
        pass

    def answer(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answer = OK
        # The request that an export adds before the first one.
        if self.requestline != "OPTIONS / HTTP/1.1":
            self.server.seen.append(self.meaning(body))
            answer = self.server.answers.pop(0) if self.server.answers else OK
        self.send_response(int(answer.line))
        for name, value in answer.all_headers():
            self.send_header(name, value)
        self.send_header("Connection", "close")
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(answer.content())

    def meaning(self, body: bytes) -> Record:
        """The request, but for what may differ: escapes in a form, a boundary, an upload's folder."""
        headers = sorted((name.lower(), value) for name, value in self.headers.items())
        media = self.headers.get("Content-Type", "")
        ignored = ["connection", "content-length"]
        content: object = body
        if media.startswith(FORM):
            content = parse_qsl(body.decode("latin1"), True, encoding="latin1")
        elif media.startswith("multipart/"):
            ignored.append("content-type")
            whole = f"Content-Type: {media}\r\n\r\n".encode() + body
            form = email.parser.BytesParser(policy=email.policy.HTTP).parsebytes(whole)
            content = [
                (
                    part.get_param("name", header="content-disposition"),
                    (part.get_filename() or "").split("/")[-1],
                    part.get_content_type(),
                    part.get_payload(decode=True),
                )
                for part in form.iter_parts()
            ]
        kept = [header for header in headers if header[0] not in ignored]
        return {"line": self.requestline, "headers": kept, "body": content}


def multipart(value: str, file: bytes) -> Message:
    head = '--B\r\nContent-Disposition: form-data; name="%s"%s\r\n\r\n'
    upload = head % ("f", '; filename="a.gif"\r\nContent-Type: image/gif')
    text = head % ("v", "") + value + "\r\n" + upload
    body = text.encode() + file + b"\r\n--B--\r\n"
    return Message("POST /take", body, "multipart/form-data; boundary=B")


def sendings(value: str) -> list[Message]:
    """Requests that carry a value, one for each way to escape it."""
    escaped = quote(value, safe="")
    return [
        Message(f"GET /take?v={escaped}&w=1"),
        Message(f"GET /take/{escaped}/more"),
        Message(f"GET /take?next={quote(f'/a?v={escaped}', safe='')}"),
        Message("GET /take", headers={"X-Value": value}),
        Message("POST /take", f"a=b+c&v={escaped}", FORM),
        Message("POST /take", f"a+b&v={escaped}", FORM),
        Message("POST /take", f"j={quote(json.dumps({'v': value}))}", FORM),
        Message("POST /take", json.dumps({"v": value, "n": [1]}), JSON),
        Message("POST /take", f"<a><v>{html.escape(value)}</v></a>", "text/xml"),
        multipart(value, b"text"),
        multipart(value, b"GIF\xff\0"),
    ]


def offers(value: str) -> dict[str, Message]:
    """Responses that offer a value, one for each kind of place."""
    text, escaped = html.escape(value), quote(value, safe="")
    return {
        "input": page(f'<form><INPUT value="{text}" type=hidden name="it\'s">'),
        "field": page(f'<input name=code value="{text}">'),
        "choice": page(f'<select name=c><option value="">-<option value="{text}">A'),
        "meta": page(f'<meta content="{text}" name=m>'),
        "attribute": page(f'<p data-x="{text}">'),
        "link query": page(
            f'<a href="http://shop.test/a?x=y&amp;%40q={escaped}">A</a>'
        ),
        "link path": page(f"<a href=a/{escaped}/b>A</a>"),
        "link in JSON": Message("200", f'{{"u":"\\/a?x=y\\u0026q={escaped}"}}', JSON),
        "location": moved(f"http://shop.test/a/{escaped}?x=y"),
        "location query": moved(f"a?x=y&q={escaped}"),
        "fragment": moved(f"/a#x=y&t={escaped}"),
        "json": data({"a'b": [{"c/d": value}]}),
        "markup in JSON": data({"h": f'<input type="hidden" name="n" value="{text}">'}),
        "xml": Message("200", f"<r xmlns='u:x'><ref>{text}</ref></r>", "text/xml"),
        "pairs": Message("200", f"a=b&t={escaped}", FORM),
        "cookie": Message("200", headers={"Set-Cookie": f"c={escaped}; Path=/other"}),
    }


def plain_offers(value: str) -> dict[str, Message]:
    """The same, for places that hold only words."""
    return {
        "header": Message("200", headers={"X-Ref": value}),
        "word": Message("200", value + "\n", "text/plain"),
        "textarea": page(f"<textarea name=code>{value}</textarea>"),
        "JSF": Message("200", JSF % value, "text/xml"),
        "UpdatePanel": Message(
            "200", f"1|#||4|12|hiddenField|__VIEWSTATE|{value}|", "text/plain"
        ),
        "script": page(f"<script>let a = 1; window.app = {{ref: '{value}'}}</script>"),
    }


@dataclass
class Case:
    """A visit as it was recorded, and what the application answers now."""

    name: str
    requests: list[Message]
    recorded: list[Message]
    live: list[Message]
    # What the last request must hold, or None if the replay must leave the recording.
    sends: str | None


def place_cases() -> Iterator[Case]:
    old, word, odd = "k3J9x2Qw7Zp1", "w8Lm4+/Tn6==", "m5+/=&\"<'\\$1%2F{{x}}#7Rv"
    for kinds, new in [(offers, odd), (plain_offers, word)]:
        for name, offer in kinds(old).items():
            is_thorough = name in ["input", "json", "link query"]
            requests = sendings(old) if is_thorough else sendings(old)[:1]
            requests = [Message("GET /offer"), *requests]
            yield Case(name, requests, [offer], [kinds(new)[name]], new[:2])


def list_cases() -> Iterator[Case]:
    lists: dict[str, tuple[Callable[[list[int]], Message], Message]] = {
        "links": (
            lambda ids: page("".join(f"<a href=/notes/{n}>Note</a>" * 2 for n in ids)),
            Message("GET /notes/12"),
        ),
        "options": (
            lambda ids: page(
                "<select name=note>" + "".join(f"<option value={n}>N" for n in ids)
            ),
            Message("POST /pick", "note=12", FORM),
        ),
        "objects": (
            lambda ids: data({"notes": [{"id": n} for n in ids]}),
            Message("POST /pick", '{"note_id":12}', JSON),
        ),
    }
    show, write = Message("GET /notes"), Message("POST /notes", "text=a", FORM)
    for name, (listing, pick) in lists.items():
        recorded = [listing([11, 12, 13])]
        for kind, ids, sends in [
            ("recorded", [12, 40], "12"),
            ("position", [21, 22, 23], "22"),
            ("gone", [21, 22], None),
        ]:
            yield Case(f"{name}, {kind}", [show, pick], recorded, [listing(ids)], sends)
        recorded = [listing([11, 13]), OK, *recorded]
        live = [listing([12, 30]), OK, listing([12, 77, 30])]
        yield Case(f"{name}, new", [show, write, show, pick], recorded, live, "77")

    def forms(tokens: list[str]) -> list[Message]:
        form = "<form action=/%s><input type=hidden name=csrf value=%s><input name=%s></form>"
        rows = zip(["find", "save", "drop"], tokens, "qtt")
        return [page("".join(form % row for row in rows))]

    requests = [show, Message("POST /drop", "csrf=c3c3c3c3c3&t=x", FORM)]
    recorded = forms(["a1a1a1a1a1", "b2b2b2b2b2", "c3c3c3c3c3"])
    live = forms(["d4d4d4d4d4", "e5e5e5e5e5", "f6f6f6f6f6"])
    yield Case("a token for each form", requests, recorded, live, "f6f6f6f6f6")


def name_cases() -> Iterator[Case]:
    old, new = "5d1e8c47a90b36f2e7c45d1e8c47a90b", "f90b36f2e7c45d1e8c47a90b5d1e8c40"
    hidden, link = "<input type=hidden name=%s value=1>", '<a href="/out?a=b&amp;%s=1">'
    upload = multipart("1", b"GIF\xff")
    upload.body = upload.content().replace(b'"v"', f'"{old}"'.encode())
    for name, offer, request in [
        ("form", hidden, Message("POST /take", f"a=b&{old}=1", FORM)),
        ("upload", hidden, upload),
        ("link", link, Message(f"GET /out?a=b&{old}=1")),
    ]:
        pages = [page(offer % old)], [page(offer % new)]
        yield Case(f"token as a name: {name}", [Message("GET /"), request], *pages, new)
    row = '<input name="quantity[%d]" value=2>'
    requests = [Message("GET /"), Message("POST /", "quantity%5B17%5D=3", FORM)]
    yield Case("id in a name", requests, [page(row % 17)], [page(row % 4)], "ty[4]")


def secret_cases() -> Iterator[Case]:
    basic = "Basic " + base64.b64encode(b"ann@a.org:old-secret").decode()
    logins = {
        "form": Message("POST /in", "user=ann&password=old-secret", FORM),
        "JSON": Message("POST /in", '{"user":"ann","password":"old-secret"}', JSON),
        "XML": Message(
            "POST /in", "<a><password>old-secret</password></a>", "text/xml"
        ),
        "query": Message("GET /in?user=ann&password=old-secret"),
    }
    for name, login in logins.items():
        yield Case(
            f"password in {name}",
            [login],
            [OK],
            [OK],
            "$1" if name != "query" else "%241",
        )
    for name, request, sends in [
        ("basic", Message("GET /", headers={"Authorization": basic}), "Basic YW5u"),
        ("bearer", Message("GET /", headers={"Authorization": "Bearer 0ld"}), "r k3y"),
        ("number", Message("POST /", '{"pin":1234}', JSON), ":4711}"),
    ]:
        yield Case(name, [request], [OK], [OK], sends)
    refused = [Message("401")]
    yield Case("failed login", [logins["form"]], refused, refused, "Wrong-")

    def jar(value: str) -> list[Message]:
        return [
            Message("200", "<p>", "text/html", {"Set-Cookie": f"XSRF-TOKEN={value}"})
        ]

    old = "a81f0c77d2e94b35a81f0c77"
    echo = {"Cookie": f"XSRF-TOKEN={old}", "X-XSRF-TOKEN": old}
    requests = [Message("GET /"), Message("POST /a", "{}", JSON, echo)]
    yield Case("cookie in a header", requests, jar(old), jar("n3w%3Dc00k1e"), "n3w=c00")
    origin = {"Origin": "https://shop.test", "Referer": "https://shop.test/notes/17"}
    back = Message("POST /a", "back=https%3A%2F%2Fshop.test%2Fb", FORM, origin)
    requests = [Message("GET /notes/new"), Message("GET /notes/17"), back]
    yield Case("origin", requests, [moved("/notes/17")], [moved("18")], "/notes/18")


def departure_cases() -> Iterator[Case]:
    login = "<form><input type=password name=p></form>"
    pairs = [
        ("status", OK, Message("500"), False),
        ("304", Message("304"), OK, True),
        ("304 gone", Message("304"), Message("404"), False),
        ("redirect", moved("/orders/1"), moved("/login"), False),
        ("redirect to a word", moved("/orders/1"), moved("/orders/failed"), False),
        ("redirect's query", moved("/a?do=show"), moved("/a?do=login"), False),
        ("same redirect", moved("/a/1?x=1&y=z"), moved("//b.test/a/2/?y=z&x=2"), True),
        ("login", page("<p>Hello"), page(login), False),
        ("logged in", page("<p>Hello"), page(login + "<a href=/logout>"), True),
        ("empty page", page("<p>Hello"), page(""), True),
        ("error", data({"a": 1}), data({"errors": [{"text": "no"}]}), False),
        ("not ok", data({"ok": True}), data({"ok": False}), False),
        ("no error", data({"error": "no"}), data({"error": None}), False),
        ("empty errors", data([]), data({"errors": [], "error": 0}), True),
        ("type", data({}), page("<p>"), False),
        ("other type", OK, page("<p>"), False),
    ]
    for name, recorded, live, passes in pairs:
        yield Case(name, [Message("GET /")], [recorded], [live], "" if passes else None)
    offer = offers("k3J9x2Qw7Zp1")["input"]
    requests = [Message("GET /"), *sendings("k3J9x2Qw7Zp1")[:1]]
    yield Case("value", requests, [offer], [page("<p>")], None)


def har_of(case: Case) -> str:
    def pairs(message: Message) -> list[Record]:
        return [{"name": name, "value": text} for name, text in message.all_headers()]

    def content(message: Message) -> Record:
        return {
            "encoding": "base64",
            "text": base64.b64encode(message.content()).decode(),
        }

    entries = []
    for request, response in zip(case.requests, case.recorded + [OK] * 20):
        method, target = request.line.split(" ")
        agent = [{"name": "User-Agent", "value": "generated"}]
        entries.append(
            {
                "startedDateTime": TIME,
                "request": {
                    "method": method,
                    "url": "https://shop.test" + target,
                    "headers": pairs(request) + agent,
                    "postData": content(request),
                },
                "response": {
                    "status": int(response.line),
                    "headers": pairs(response),
                    "content": content(response),
                },
            }
        )
    return json.dumps({"log": {"entries": entries}})


def logged_cases() -> Iterator[tuple[Case, str]]:
    """Visits as an access log has them, with no response."""
    image = Message("200", b"\xff\xfe", "image/png")
    link = page('<a href="/a?do=x&amp;sectok=n3wt0ken%2B99">')
    hidden = page('<input value="n3wt0ken+99" type="hidden" name="sectok">')
    token = "/a?do=x&sectok=0123456789abcdef0123456789abcdef 200"
    for name, lines, live, sends in [
        ("link", ["/ 200", "/i 200", token], [link, image], "n3wt0ken%2B99"),
        ("input", ["/ 200", "/b 200", token], [hidden, page("<p>")], "n3wt0ken%2B99"),
        (
            "name",
            ["/ 200", f"/a?{'5d1e8c47' * 4}=1 200"],
            [page(f"<input name={'f90b36f2' * 4} value=1>")],
            "f90b",
        ),
        ("no token", ["/ 200", token], [page("<p>")], None),
        (
            "redirect",
            ["/new 302", "/notes/17?v=3 200"],
            [moved("/notes/4?v=5")],
            "4?v=5",
        ),
        ("other redirect", ["/new 302", "/notes/17 200"], [moved("/a/4")], "/notes/17"),
    ]:
        line = '192.0.2.1 - - [10/Mar/2025:10:00:00 +0000] "GET %s HTTP/1.1" %s 1 "-" "generated"\n'
        log = "".join(line % tuple(each.split(" ")) for each in lines)
        yield Case(f"log: {name}", [], [], live, sends), log


def awkward_text(rng: random.Random, without: str = "") -> str:
    pieces = [piece for piece in AWKWARD if not set(piece) & set(without)]
    return "".join(rng.choices(pieces, k=rng.randint(0, 5)))


def tangled_session(rng: random.Random, number: int) -> Record:
    """Awkward text in all that becomes a capture or an assert. No application could meet them."""
    text = partial(awkward_text, rng)
    kinds = "input field name choice meta attribute xml json script header cookie body fragment"

    def request() -> Record:
        place = rng.choice(
            [
                f"{rng.choice(kinds.split())}:{rng.choice(['', '/', '/*/'])}{text()}",
                f"{rng.choice(['link', 'location'])}:/{text()}/*>path:2",
                f"{rng.choice(['link', 'location'])}:/a/*>query:{text()}",
            ]
        )
        live: Record = {"field": rng.choice(["path:2", "query:v"]), "place": place}
        live |= {"from": rng.randrange(3), "listed": rng.random() < 0.5, "new_since": 0}
        value = rng.choice([quote(text()), "{{token:t}}", "{{secret:s~0A:~23}}", "17"])
        made: Record = {"method": "GET", "status": rng.choice([200, 302])}
        made["target"] = f"/a/{value}?{quote(text())}={value}&v={value}"
        if rng.random() < 0.7:
            made["live"] = [live]
            made["expect"] = {"media": text() + "json", "redirect": "/" + text()}
        return made

    requests = [request() for _ in range(6)]
    return {"type": "session", "id": str(number), "requests": requests}


def awkward_session(rng: random.Random, number: int) -> Record:
    text = partial(awkward_text, rng)

    def request() -> Record:
        in_line = "\n\r\0\x7f"
        name = rng.choice(["X-A", "x#'`|~", "X.B$", "X-A"])
        headers = [[name, text(in_line).strip(" \t")] for _ in range(rng.randint(0, 2))]
        form = "&".join(
            f"{rng.choice(['a', 'b[]', '[c'])}={quote(text())}" for _ in "ab"
        )
        binary = base64.b64encode(rng.randbytes(rng.choice([3, 70_000]))).decode()
        body, media = rng.choice(
            [
                ({"text": text()}, "text/plain"),
                ({"text": form}, FORM),
                ({"text": text()}, FORM),
                ({"text": json.dumps({text(): {text(): text()}})}, JSON),
                ({"base64": binary}, "image/png"),
            ]
        )
        made: Record = {
            "time": TIME,
            "method": "GET",
            "status": 200,
            "headers": headers,
        }
        made["target"] = rng.choice(["/", "/", "/a?", ""]) + text()
        if rng.random() < 0.6:
            made |= {
                "method": rng.choice(["POST", "PUT", "PURGE", "HTTP"]),
                "body": body,
            }
            headers.append(["Content-Type", media + "; charset=utf-8"])
        return made

    def unsendable() -> Record:
        """What neither program sends, and only a comment may show."""
        method = rng.choice(["POST", "GET\n" + text(), "CONNECT"])
        return {"time": TIME, "method": method, "target": "/" + text()}

    requests = [request() for _ in range(10)]
    requests.insert(rng.randrange(10), unsendable())
    agent = f"generated {text()}."
    return {
        "type": "session",
        "id": f"{text()}{number}",
        "agent": agent,
        "requests": requests,
    }


class Check:
    def __init__(self, folder: Path) -> None:
        self.mock = Mock()
        self.suite, self.tests = str(folder / "suite"), folder / "tests"
        self.secrets, self.hurl_secrets = str(folder / "secrets"), str(folder / "hurl")
        Path(self.secrets).write_text(SECRETS)
        self.failures: list[str] = []

    def expect(self, holds: bool, name: str, *details: object) -> None:
        if not holds:
            self.failures.append(name)
            print(f"FAILED {name}", *details, sep="\n", file=sys.stderr)

    def export(self, suite: str, *flags: str) -> list[str]:
        Path(self.suite).write_text(suite)
        secrets = ["--secrets", self.secrets, "--secrets-out", self.hurl_secrets]
        tool(
            "suite-export",
            "--to",
            "hurl",
            "-o",
            str(self.tests),
            *secrets,
            *flags,
            text=suite,
        )
        files = sorted(map(str, self.tests.glob("*.hurl")))
        tool("hurlfmt", "--check", *files)
        return [
            "hurl",
            "--test",
            "--jobs",
            "1",
            "--secrets-file",
            self.hurl_secrets,
            *files,
        ]

    def both(
        self, name: str, suite: str, live: list[Message]
    ) -> tuple[int, int, list[Record]]:
        """The exit statuses of suite-replay and Hurl, and what the first sent."""
        hurl = [*self.export(suite), "--variable", f"target={self.mock.url}"]
        replay = ["suite-replay", "--target", self.mock.url, "--secrets", self.secrets]
        status, wanted, said = self.mock.run(live, *replay, self.suite)
        hurl_status, sent, hurl_said = self.mock.run(live, *hurl)
        if hurl_status == 0:
            self.expect_same(name, wanted, sent)
        elif status == 0:
            print(said, hurl_said, file=sys.stderr)
        return status, hurl_status, wanted

    def expect_same(self, name: str, wanted: list[Record], sent: list[Record]) -> None:
        pairs = [pair for pair in zip(wanted, sent) if pair[0] != pair[1]]
        shown = [str(request)[:1000] for pair in pairs[:2] for request in pair]
        self.expect(
            wanted == sent, name, f"{len(wanted)} and {len(sent)} requests", *shown
        )

    def case(self, case: Case, source: str) -> None:
        suite = tool("log2sess", text=source)
        status, hurl_status, sent = self.both(case.name, suite, case.live)
        if case.sends is None:
            self.expect(
                status == 1 and hurl_status in [3, 4], case.name, status, hurl_status
            )
        else:
            self.expect(status == hurl_status == 0, case.name, status, hurl_status)
            self.expect(case.sends in str(sent[-1]), case.name, suite, sent[-1])

    def guard(self) -> None:
        """`shop.test` leads to the mock too, but is not loopback by its name."""
        write = {"method": "DELETE", "target": "/"}
        suite = json.dumps({"type": "session", "id": "a", "requests": [write]})
        address = f"shop.test:{self.mock.server_port}"
        flags = [
            "--resolve",
            f"{address}:127.0.0.1",
            "--variable",
            f"target=http://{address}",
        ]
        for allowed in [[], ["--allow-writes"]]:
            hurl = [*self.export(suite, *allowed), *flags, "--continue-on-error"]
            status, sent, said = self.mock.run([], *hurl)
            self.expect(
                (status == 0, len(sent)) == (bool(allowed), len(allowed)), "guard", said
            )

    def awkward(self, seed: int) -> int:
        rng = random.Random(seed)
        sessions = [awkward_session(rng, number) for number in range(30)]
        # Sessions that overlapped would take turns in a replay, which no export does.
        for number, session in enumerate(sessions):
            for request in session["requests"]:
                request["time"] = f"2025-03-10T09:{number:02}:00Z"
        suite = "".join(json.dumps(session) + "\n" for session in sessions)
        _, hurl_status, sent = self.both("awkward requests", suite, [])
        self.expect(
            hurl_status == 0 and len(sent) == 300, "awkward", hurl_status, len(sent)
        )
        self.har(sessions)
        return len(sent)

    def tangled(self, seed: int) -> None:
        """Hurl's parser must find the session's requests in each file, and no other."""
        rng = random.Random(seed)
        sessions = [tangled_session(rng, number) for number in range(100)]
        suite = "".join(json.dumps(session) + "\n" for session in sessions)
        tool("suite-export", "--to", "hurl", "-o", str(self.tests), text=suite)
        for file in self.tests.glob("*.hurl"):
            entries = json.loads(tool("hurlfmt", "--out", "json", str(file)))["entries"]
            requests = [entry["request"] for entry in entries]
            starts = [it["url"][:11] for it in requests if it["method"] != "OPTIONS"]
            self.expect(starts == ["{{target}}/"] * 6, "tangled", file.read_text())

    def har(self, sessions: list[Record]) -> None:
        """A HAR file holds every request, and its readers take bodies for text."""
        for session in sessions:
            requests = [each for each in session["requests"] if "status" in each]
            session["requests"] = [
                each for each in requests if "base64" not in each.get("body", {})
            ]
        suite = "".join(json.dumps(session) + "\n" for session in sessions)
        Path(self.suite).write_text(suite)
        target = ["--target", self.mock.url]
        har = self.tests.with_name("suite.har")
        har.write_text(tool("suite-export", "--to", "har", *target, text=suite))
        _, wanted, _ = self.mock.run([], "suite-replay", *target, self.suite)
        settings = [
            "--no-server",
            "--set",
            f"confdir={self.tests.with_name('mitmproxy')}",
        ]
        _, sent, _ = self.mock.run(
            [], "mitmdump", *settings, "--client-replay", str(har)
        )

        def essence(requests: list[Record]) -> list[Record]:
            # mitmproxy drops a `;` or a `?` that nothing follows.
            lines = [
                unquote_to_bytes(it["line"]).translate(None, b";?") for it in requests
            ]
            return [
                {"line": line, "body": it["body"]} for line, it in zip(lines, requests)
            ]

        self.expect_same("HAR", essence(wanted), essence(sent))


def tool(*command: str, text: str = "") -> str:
    ran = subprocess.run(command, check=False, input=text.encode(), capture_output=True)
    if ran.returncode != 0:
        sys.exit(f"{command[0]} failed: {ran.stdout.decode()}{ran.stderr.decode()}")
    return ran.stdout.decode()


def main() -> None:
    seed = int(sys.argv[1]) if len(sys.argv) > 1 else 0
    recorded = [
        *place_cases(),
        *list_cases(),
        *name_cases(),
        *secret_cases(),
        *departure_cases(),
    ]
    cases = [(case, har_of(case)) for case in recorded] + list(logged_cases())
    with tempfile.TemporaryDirectory() as folder:
        check = Check(Path(folder))
        for case, source in cases:
            check.case(case, source)
        check.guard()
        check.tangled(seed)
        requests = check.awkward(seed)
    if check.failures:
        sys.exit("failed: " + ", ".join(check.failures))
    print(
        f"{len(cases)} visits and {requests} awkward requests went as in suite-replay"
    )


if __name__ == "__main__":
    main()
