"""Checks that each write of a replayed suite is in the database, and went to the right thing.

Usage: subject wagtail writes | check_writes.py SUITE RECORDED_WRITES
"""

import base64
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

PART = re.compile(r'name="([^"]+)"\r\n\r\n(.*?)\r\n--', re.DOTALL)


def fields_of(request: dict[str, Any]) -> dict[str, str]:
    body = request["body"]
    text = body.get("text", base64.b64decode(body.get("base64", "")).decode("latin-1"))
    pairs = PART.findall(text) if text.startswith("--") else parse_qsl(text)
    return {name: " ".join(value.split()) for name, value in pairs}


def line_for(request: dict[str, Any], user: str) -> str | None:
    """A pattern for the line that this request must leave, if it was accepted."""
    target, fields = request["target"], fields_of(request)
    title = re.escape(fields.get("title", ""))
    if target == "/admin/images/multiple/add/" and title:
        return rf"image {title} \| {user}"
    if request["status"] != 302:
        return None
    if target == "/admin/users/new/":
        return rf"user {re.escape(fields['username'])} .*"
    if found := re.fullmatch(r"/admin/pages/\d+/(delete|unpublish)/", target):
        return rf"page {found[1]} \| .* \| {user} \| .*"
    if action := fields.get("workflow-action-name"):
        return rf"page workflow\.{action} \| {title} \| {user} \| .*"
    if target.startswith("/admin/pages/"):
        action = "create" if "/add/" in target else "edit"
        return rf"page {action} \| {title} \| {user} \| .*"
    return None


def expected_lines(suite: Path) -> Iterator[str]:
    for line in suite.read_text().splitlines():
        user = ""
        for request in json.loads(line)["requests"]:
            if request["method"] != "POST":
                continue
            if request["target"].startswith("/admin/login/"):
                user = re.escape(fields_of(request).get("username", ""))
            elif pattern := line_for(request, user):
                yield pattern


def messages_sent(suite: Path, recorded: Counter[str]) -> Iterator[str]:
    """A contact form answers 200 either way, so the recording's own data tells which were taken."""
    for line in suite.read_text().splitlines():
        for request in json.loads(line)["requests"]:
            if (request["method"], request["target"]) == ("POST", "/contact/"):
                fields = fields_of(request)
                cells = (
                    fields.get(name) or "-" for name in ("name", "subject", "message")
                )
                if (message := "message " + " | ".join(cells)) in recorded:
                    yield message


def matches(pattern: str, lines: Counter[str]) -> int:
    return sum(count for line, count in lines.items() if re.fullmatch(pattern, line))


def main() -> None:
    suite = Path(sys.argv[1])
    recorded = Counter(Path(sys.argv[2]).read_text().splitlines())
    written = Counter(sys.stdin.read().splitlines())
    expected = Counter(expected_lines(suite))
    expected.update(re.escape(line) for line in set(messages_sent(suite, recorded)))
    # Wagtail logs no edit where nothing changed, in the recording as in the replay.
    faults = [
        f"not written: {pattern}"
        for pattern, count in expected.items()
        if matches(pattern, written) < min(count, matches(pattern, recorded))
    ]
    # A deleted page takes its revisions along, and a suite may lack the deletion.
    faults += [
        f"never recorded: {line}"
        for line in written - recorded
        if not line.startswith("revision ")
    ]
    if faults or not expected:
        sys.exit("\n".join(faults) or "the suite has no write")
    print(f"all {expected.total()} writes of the suite are in the database")


if __name__ == "__main__":
    main()
