"""Scripted visitors of a Roundup tracker: six in Chromium, and one client of its REST API.

    visitors.py http://127.0.0.1:8081/tracker/ PASSWORD

Chromium is taken from PATH, or from $CHROMIUM.
"""

import base64
import os
import shutil
import sys
from collections.abc import Callable

from playwright.sync_api import APIRequestContext, Page, expect, sync_playwright

TRACKER, PASSWORD = sys.argv[1:]


def log_in(page: Page, name: str, password: str) -> None:
    page.fill("[name=__login_name]", name)
    page.fill("[name=__login_password]", password)
    page.click("[value=Login][type=submit]")


def submit_issue(page: Page) -> None:
    page.click("[name=submit_button]")
    expect(page.locator(".ok-message")).to_be_visible()


def browse(page: Page) -> None:
    page.click("text=Kettle whistles")
    page.click("text=msg1")


def search(page: Page) -> None:
    page.fill("#search-text", "kettle")
    page.click("#submit")
    page.click("text=Kettle whistles")
    page.click("text=msg1")


def report_an_issue(page: Page) -> None:
    log_in(page, "alice", "not her password")
    expect(page.locator(".error-message")).to_contain_text("Invalid login")
    log_in(page, "alice", PASSWORD)
    page.click("text=Create New")
    page.fill("[name=title]", "Oven runs cold")
    page.select_option("[name=priority]", label="bug")
    page.fill("[name='@note']", "It stays 20 degrees under the dial.")
    readings = b"dial,measured\n180,161\n200,179\n"
    page.set_input_files(
        "[name='@file']",
        {"name": "readings.csv", "mimeType": "text/csv", "buffer": readings},
    )
    submit_issue(page)
    page.fill("[name=title]", "Oven runs 20 degrees cold")
    page.select_option("[name=assignedto]", label="bob")
    submit_issue(page)
    with page.expect_download():
        page.locator(".files a").first.click()
    page.click("text=Logout")
    expect(page.locator("[name=__login_name]")).to_be_visible()


def comment(page: Page) -> None:
    log_in(page, "bob", PASSWORD)
    page.click("text=Toaster needs a timer")
    page.fill("[name='@note']", "An egg timer would do.")
    submit_issue(page)
    expect(page.locator("[name=status] option:checked")).to_have_text("chatting")
    page.click("text=Your Details")


def register(page: Page) -> None:
    page.click("text=Register")
    page.fill("[name=username]", "carol")
    page.fill("[name=password]", PASSWORD)
    page.fill("[name='@confirm@password']", PASSWORD)
    page.fill("[name=address]", "carol@example.org")
    # Roundup takes whoever fills this form within four seconds for a robot.
    page.wait_for_timeout(4_500)
    page.click("[type=submit][value=Register]")
    expect(page.locator(".ok-message")).to_contain_text("You are now registered")


def use_the_api(api: APIRequestContext) -> None:
    issues = f"{TRACKER}rest/data/issue"
    api.get(issues, params={"@fields": "title,status,activity"})
    created = api.post(issues, data={"title": "Tap drips", "priority": "bug"})
    issue = created.json()["data"]["link"]
    version = api.get(issue).headers["etag"]
    api.put(issue, data={"status": "in-progress"}, headers={"If-Match": version})
    api.get(issue, params={"@verbose": 2, "@protected": "true"})


def main() -> None:
    visits: list[Callable[[Page], None]]
    visits = [browse, search, browse, report_an_issue, comment, register]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium"),
            args=["--disable-gpu", "--disable-quic", "--disable-sync"],
        )
        for number, visit in enumerate(visits, 1):
            # Until they log in, only their addresses tell visitors apart.
            address = {"X-Forwarded-For": f"192.0.2.{number}"}
            with browser.new_context(extra_http_headers=address) as context:
                page = context.new_page()
                page.goto(TRACKER)
                visit(page)
        browser.close()

        account = base64.b64encode(f"bob:{PASSWORD}".encode()).decode()
        headers = {
            "Authorization": f"Basic {account}",
            "Origin": TRACKER.removesuffix("/tracker/"),
            "Referer": TRACKER,
            "X-Requested-With": "rest",
        }
        use_the_api(
            playwright.request.new_context(
                extra_http_headers=headers, fail_on_status_code=True
            )
        )


if __name__ == "__main__":
    main()
