"""check_routes.py SESSIONS: how well ctx's routes match Oscar's own URL patterns.

A request is mapped one to one if its route holds the requests of one pattern, and all of them.
"""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from tempfile import NamedTemporaryFile

import django
from django.urls import Resolver404, resolve


def ctx(records: str, *flags: str) -> str:
    command = ["ctx", "--quiet", *flags]
    return subprocess.check_output(command, input=records, text=True)


def patterns_by_path(sessions: str) -> tuple[dict[str, str], Counter[str]]:
    patterns: dict[str, str] = {}
    requests: Counter[str] = Counter()
    for line in sessions.splitlines():
        for request in json.loads(line)["requests"]:
            path = request["target"].split("?")[0]
            try:
                patterns[path] = resolve(path).route
            except Resolver404:
                continue
            requests[path] += 1
    return patterns, requests


def routes_by_path(paths: list[str], *flags: str) -> dict[str, str]:
    visits = [
        {"type": "session", "id": path, "requests": [{"method": "GET", "target": path}]}
        for path in paths
    ]
    records = map(
        json.loads, ctx("\n".join(map(json.dumps, visits)), *flags).splitlines()
    )
    return {row["session"]: row["attrs"][0] for row in records if row["type"] == "row"}


def report(name: str, sessions: str, *flags: str) -> None:
    patterns, requests = patterns_by_path(sessions)
    routes = routes_by_path(list(patterns), *flags)
    pairs = {(route, patterns[path]) for path, route in routes.items()}
    partners = Counter(side for pair in pairs for side in pair)
    matched = {
        route for route, pattern in pairs if partners[route] == partners[pattern] == 1
    }
    mapped = sum(requests[path] for path, route in routes.items() if route in matched)
    print(
        f"{name}: {len(matched)} of {len(set(routes.values()))} routes match one of the",
        f"{len(set(patterns.values()))} patterns in use;",
        f"{mapped / requests.total():.1%} of {requests.total()} requests map one to one",
    )
    for route, pattern in sorted(pairs) if flags else []:
        if route not in matched:
            print(f"  {route}  ~  {pattern}")


def main() -> None:
    django.setup()
    sessions = Path(sys.argv[1]).read_text()
    report("default", sessions)
    with NamedTemporaryFile("w") as learned:
        learned.write(ctx(sessions, "--learn-routes"))
        learned.flush()
        report("learned", sessions, "--routes", learned.name)


if __name__ == "__main__":
    main()
