"""The shop under coverage. /coverage.lcov gives the lines run since it was last asked."""

import contextlib
import importlib
import pkgutil
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import coverage
import oscar
from django.template.base import Node, TextNode
from shop.wsgi import application as shop

OSCAR = Path(oscar.__file__).parent
tracer = coverage.Coverage(data_file=None, include=[f"{OSCAR}/*"])
rendered: dict[str, set[int]] = defaultdict(set)


def trace_templates(node_class: Any) -> None:
    """Counts template lines too, as the paper counts those of its JSPs."""
    render = node_class.render_annotated

    def render_traced(node: Any, context: Any) -> Any:
        if node.token is not None and node.origin.name.startswith(str(OSCAR)):
            first = node.token.lineno
            last = first + node.token.contents.rstrip().count("\n")
            rendered[node.origin.name].update(range(first, last + 1))
        return render(node, context)

    node_class.render_annotated = render_traced


def import_everything() -> None:
    """Or the first session to need a module would get the credit for its definitions."""
    for module in pkgutil.walk_packages([str(OSCAR)], "oscar."):
        if not {"test", "migrations", "management"} & set(module.name.split(".")):
            with contextlib.suppress(ImportError):
                importlib.import_module(module.name)
    importlib.import_module("shop.urls")


def take_report() -> bytes:
    data = tracer.get_data()
    lines = {file: set(data.lines(file) or []) for file in data.measured_files()}
    report = "".join(
        f"SF:{Path(file).relative_to(OSCAR.parent)}\n"
        + "".join(f"DA:{line},1\n" for line in sorted(numbers) if line > 0)
        + "end_of_record\n"
        for file, numbers in (lines | rendered).items()
    )
    data.erase()
    rendered.clear()
    return report.encode()


def application(environ: dict[str, Any], start_response: Callable[..., Any]) -> Any:
    if environ["PATH_INFO"] == "/coverage.lcov":
        start_response("200 OK", [("Content-Type", "text/plain")])
        return [take_report()]
    tracer.start()
    try:
        return shop(environ, start_response)
    finally:
        tracer.stop()


trace_templates(Node)
trace_templates(TextNode)
import_everything()
