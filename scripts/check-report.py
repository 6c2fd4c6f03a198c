#!/usr/bin/env python3
"""Open a report on 10,000 generated sessions in headless Chromium, and use it.

    pip install playwright
    scripts/check-report.py target/debug [FOLDER_FOR_SCREENSHOTS]

Chromium is taken from PATH, or from $CHROMIUM.
"""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, expect, sync_playwright

Record = dict[str, Any]

SESSIONS = 10_000
PATIENCE_MS = 120_000
MARKUP = "</pre></title></svg></script><img src=x onerror=alert(1)>\"'&lt;"
LONG_WORD = "w" * 5_000
# The test needs no network, so Chromium is kept from its own uses of it.
OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-sync"]


def sessions() -> Iterator[Record]:
    rng = random.Random(1)
    routes = [f"/{a}/{b}" for a in ["shop", "help", "user"] for b in "ghjkmnpqrs"]
    for number in range(SESSIONS):
        targets = [f"/{MARKUP}", *rng.choices(routes, k=rng.randint(1, 18))]
        requests = [{"method": "GET", "target": t, "status": 200} for t in targets]
        name = f"visit-{number:05}"
        yield {"type": "session", "id": name, "agent": MARKUP, "requests": requests}


def results() -> Iterator[Record]:
    place = {"session": "visit-09000", "index": 0, "method": "GET", "target": MARKUP}
    for changed in [MARKUP, LONG_WORD]:
        yield place | {
            "type": "finding",
            "kind": "text",
            "place": changed,
            "expected": {"before": "Total: ", "changed": "12.00"},
            "actual": {"before": "Total: ", "changed": changed},
            "count": 1,
            "sessions": 1,
            "replay": changed,
        }
    yield {"type": "comparison", "sessions": 1, "exchanges": 2, "differing": 2}
    yield place | {"type": "exchange", "failure": MARKUP}
    yield {"type": "coverage", "file": MARKUP, "lost": 1, "lost_lines": [[7, 7]]}
    yield {"type": "summary", "a_covered": 9, "b_covered": 8, "lost": 1, "gained": 0}
    for k in range(1, 6):
        yield {"type": "size", "heuristic": "k-limited", "k": k, "sessions": 90 * k}


def write_report(tools: Path, path: Path) -> None:
    why = {"why": {"reason": "use-case", "level": 1, "only": [MARKUP]}}
    records = [*sessions(), *(session | why for session in sessions()), *results()]
    stream = "".join(json.dumps(record) + "\n" for record in records)
    command = [
        str(tools / "suite-report"),
        "--quiet",
        "--title",
        MARKUP,
        "-o",
        str(path),
    ]
    subprocess.run(command, input=stream, text=True, check=True)


def check_text_stays_text(page: Page) -> None:
    expect(page.locator("img")).to_have_count(0)
    expect(page.locator("script")).to_have_count(1)
    expect(page.locator("h1")).to_have_text(MARKUP)
    expect(page.locator(".actual mark").first).to_have_text(MARKUP)
    for section in ["replays", "coverage", "routes"]:
        expect(page.locator(f"#{section}")).to_contain_text(MARKUP)


def check_long_list(page: Page) -> None:
    listed = page.locator("#sessions details:not([hidden])")
    expect(listed).to_have_count(25)
    page.locator("#sessions button").click()
    expect(listed).to_have_count(225)
    page.locator("#sessions input").fill("VISIT-09999")
    expect(listed).to_have_count(1)
    listed.locator("summary").click()
    expect(listed.locator("pre").first).to_be_visible()
    expect(listed).to_contain_text(MARKUP)
    page.locator("#sessions input").fill("")

    # A finding leads to its session, far down the list.
    page.locator(".finding a").first.click()
    expect(page.locator("#session-9001 pre").first).to_be_in_viewport()


def check_lattice(page: Page) -> None:
    expect(page.locator("#lattice")).to_contain_text("Only the 11 most frequent")
    page.locator(".lattice .node .share").first.hover()
    expect(page.locator(".tip")).to_contain_text("10,000 sessions at or below")
    expect(page.locator(".tip")).to_contain_text("<img src=x")
    page.mouse.move(0, 0)
    expect(page.locator(".tip")).to_be_hidden()

    spills = page.evaluate("""[...document.querySelectorAll(".lattice .node text")]
        .filter((text) => {
            const own = text.getBoundingClientRect();
            return ![...text.parentNode.querySelectorAll("rect")].some((plate) => {
                const box = plate.getBoundingClientRect();
                return box.left <= own.left && own.right <= box.right
                    && box.top <= own.top && own.bottom <= box.bottom;
            });
        }).map((text) => text.textContent)""")
    assert not spills, f"labels leave their boxes: {spills}"


def check_looks(page: Page, screenshots: Path | None) -> None:
    expect(page.locator(".notices li").first).to_contain_text("2 differences")
    expect(page.locator(".plot circle")).to_have_count(5)
    backgrounds = set()
    for scheme, width in [("light", 1280), ("dark", 1280), ("light", 390)]:
        page.emulate_media(color_scheme="dark" if scheme == "dark" else "light")
        page.set_viewport_size({"width": width, "height": 900})
        backgrounds.add(page.evaluate("getComputedStyle(document.body).background"))
        spill = page.evaluate("document.documentElement.scrollWidth") - width
        assert spill <= 0, f"the page is {spill} px wider than a window of {width}"
        if screenshots:
            page.screenshot(path=screenshots / f"{scheme}-{width}.png", full_page=True)
    assert len(backgrounds) == 2, "light and dark look the same"


def main() -> None:
    screenshots = Path(sys.argv[2]) if len(sys.argv) > 2 else None
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        report = Path(folder, "report.html")
        write_report(Path(sys.argv[1]), report)
        browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
        page = browser.new_page()
        page.set_default_timeout(PATIENCE_MS)
        expect.set_options(timeout=PATIENCE_MS)
        events: list[str] = []
        page.on("request", lambda request: events.append(request.url))
        page.on("console", lambda message: events.append(message.text))
        page.on("pageerror", lambda error: events.append(error.message))

        start = time.monotonic()
        page.goto(report.as_uri())
        seconds = time.monotonic() - start
        check_looks(page, screenshots)
        page.set_viewport_size({"width": 1280, "height": 900})
        check_text_stays_text(page)
        check_lattice(page)
        check_long_list(page)
        assert events == [report.as_uri()], f"the page fetched or logged: {events}"
        megabytes = report.stat().st_size / 1e6
    print(
        f"a report of {SESSIONS:,} sessions ({megabytes:.1f} MB) opened in {seconds:.1f} s and works"
    )


if __name__ == "__main__":
    main()
