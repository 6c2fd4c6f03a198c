"""Prints the `subject` record for the Oscar in the given folder."""

import ast
import json
import sys
from importlib.metadata import version
from pathlib import Path

KINDS: dict[str, tuple[type, ...]] = {
    "classes": (ast.ClassDef,),
    "methods": (ast.FunctionDef,),
    "conditions": (ast.If, ast.IfExp, ast.While, ast.For),
    "lines": (ast.stmt,),
}


def main() -> None:
    oscar = Path(sys.argv[1])
    nodes = [
        node
        for file in oscar.rglob("*.py")
        if not {"test", "migrations"} & set(file.relative_to(oscar).parts)
        for node in ast.walk(ast.parse(file.read_bytes()))
    ]
    size = {
        name: sum(isinstance(node, kinds) for node in nodes)
        for name, kinds in KINDS.items()
    }
    subject = {
        "type": "subject",
        "name": "django-oscar",
        "version": version("django-oscar"),
        "language": "Python",
        "counted_by": "Python's ast, without tests, migrations and templates; statements",
    }
    print(json.dumps(subject | size))


if __name__ == "__main__":
    main()
