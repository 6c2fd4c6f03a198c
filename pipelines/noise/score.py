"""Judges the replays that `collect` wrote, and prints a Markdown table.

Usage: score.py DIR...   (with replay-diff on PATH)
"""

import json
import random
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SAMPLES = 100
# Markup and entities, or else a word or number that a reader sees.
VISIBLE = re.compile(
    r"<!--.*?-->|<(script|style)\b.*?</\1>|<[^>]*>|&#?\w+;|(?P<word>[A-Za-z]{3,}|[0-9]+)",
    re.DOTALL | re.IGNORECASE,
)


@dataclass
class Word:
    record: int
    start: int
    end: int


def findings(folder: Path, actual: str, noise: bool) -> int:
    command = ["replay-diff", "--quiet", str(folder / "expected.ndjson"), "-"]
    if noise:
        command += ["--noise", str(folder / "noise.ndjson")]
    ran = subprocess.run(
        command, input=actual, stdout=subprocess.PIPE, text=True, check=False
    )
    if ran.returncode > 1:
        sys.exit(f"replay-diff failed on {folder}")
    return int(json.loads(ran.stdout.split("\n")[-2])["findings"])


def page_of(record: dict[str, Any]) -> str:
    response = record.get("response", {})
    is_html = "html" in dict(response.get("headers", [])).get("content-type", "")
    return str(response.get("body", {}).get("text", "")) if is_html else ""


def visible_words(records: list[dict[str, Any]], numbers: bool) -> list[Word]:
    return [
        Word(index, *found.span("word"))
        for index, record in enumerate(records)
        for found in VISIBLE.finditer(page_of(record))
        if found["word"] and found["word"].isdigit() == numbers
    ]


def changed(word: str) -> str:
    """The smallest of changes: the last character becomes the next one."""
    last = {"9": "0", "z": "a", "Z": "A"}.get(word[-1], chr(ord(word[-1]) + 1))
    return word[:-1] + last


def sampled_changes(folder: Path) -> list[tuple[str, str]]:
    """Copies of a clean replay with one visible word or number changed, each with its context."""
    lines = (folder / "clean-1.ndjson").read_text().rstrip("\n").split("\n")
    records = [json.loads(line) for line in lines]
    chooser = random.Random(0)
    copies = []
    for numbers in (True, False):
        words = visible_words(records, numbers)
        for word in chooser.sample(words, min(SAMPLES // 2, len(words))):
            record = json.loads(lines[word.record])
            page = page_of(record)
            before, old, after = (
                page[: word.start],
                page[word.start : word.end],
                page[word.end :],
            )
            record["response"]["body"]["text"] = before + changed(old) + after
            copy = [
                *lines[: word.record],
                json.dumps(record),
                *lines[word.record + 1 :],
            ]
            copies.append((f"{before[-30:]}[{old}]{after[:20]}", "\n".join(copy)))
    return copies


def share(
    folder: Path, cases: list[tuple[str, str]], noise: bool, should_differ: bool
) -> str:
    """How many cases give a finding. Those that go against expectation are named on stderr."""
    found = 0
    for label, replay in cases:
        differs = findings(folder, replay, noise) > 0
        found += differs
        if differs != should_differ:
            verdict = "a finding in" if differs else "missed"
            print(f"{folder.name}, noise={noise}: {verdict} {label!r}", file=sys.stderr)
    return f"{found} of {len(cases)}"


def replays(folder: Path, prefix: str) -> list[tuple[str, str]]:
    return [
        (path.stem, path.read_text())
        for path in sorted(folder.glob(f"{prefix}-*.ndjson"))
    ]


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    print(
        "| Subject | Exchanges | `--noise` | Clean, with a finding | Planted, found | Sampled, found |"
    )
    print("|---|---|---|---|---|---|")
    for folder in map(Path, sys.argv[1:]):
        exchanges = (folder / "expected.ndjson").read_text().count('{"type":"exchange"')
        sampled = sampled_changes(folder)
        for noise in (False, True):
            cells = [
                share(folder, replays(folder, "clean"), noise, should_differ=False),
                share(folder, replays(folder, "planted"), noise, should_differ=True),
                share(folder, sampled, noise, should_differ=True),
            ]
            print(
                f"| {folder.name} | {exchanges} | {'yes' if noise else 'no'} | {' | '.join(cells)} |"
            )


if __name__ == "__main__":
    main()
