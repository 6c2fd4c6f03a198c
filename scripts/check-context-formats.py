#!/usr/bin/env python3
"""Check our context files against the Python package `concepts`, both ways.

It must read what `ctx --to` writes and find the lattice that `lattice --from` finds, and
`lattice --from` must find that lattice in what the package writes.

    pip install concepts
    scripts/check-context-formats.py target/debug
"""

import json
import random
import subprocess
import sys
from pathlib import Path

import concepts

Intent = frozenset[str]
Lattice = dict[Intent, tuple[set[Intent], set[str]]]

CONTEXTS = 25
NAMES = ["GET /", "GET /a,b", "POST /a;b", 'GET /"q"', "GET /café", "x", "0", "R&D"]
FORMULAS = ["=1+1", "@sum", "-2"]


def run(tools: Path, command: list[str], text: str) -> str:
    program = [str(tools / command[0]), "--quiet", *command[1:]]
    return subprocess.check_output(program, input=text, encoding="utf-8")


def generated_rows(seed: int) -> str:
    rng = random.Random(seed)
    names = NAMES + FORMULAS
    rows = [rng.sample(names, rng.randint(0, 7)) for _ in range(rng.randint(0, 14))]
    named = [(f"visite n° {number}", row) for number, row in enumerate(rows)]
    # Real logs hold twins, which the package refuses unless their names differ.
    named += [("twin", names[:2])] * 2
    records = ({"type": "row", "session": name, "attrs": row} for name, row in named)
    return "".join(json.dumps(record) + "\n" for record in records)


def our_lattice(tools: Path, form: str, text: str) -> Lattice:
    stream = run(tools, ["lattice", "--from", form, "--full"], text)
    records = map(json.loads, stream.splitlines())
    nodes = {record["id"]: record for record in records if record["type"] == "concept"}
    intents = {key: frozenset(node["intent"]) for key, node in nodes.items()}
    return {
        intents[key]: ({intents[low] for low in node["lower"]}, set(node["sessions"]))
        for key, node in nodes.items()
    }


def their_lattice(context: concepts.Context) -> Lattice:
    def intent(concept: concepts.lattices.Concept) -> Intent:
        # The package keeps the apostrophe that makes a formula text.
        return frozenset(name.removeprefix("'") for name in concept.intent)

    return {
        intent(node): (set(map(intent, node.lower_neighbors)), set(node.objects))
        for node in context.lattice
    }


def main() -> None:
    tools = Path(sys.argv[1])
    for seed in range(CONTEXTS):
        for form in ["cxt", "csv"]:
            written = run(tools, ["ctx", "--to", form], generated_rows(seed))
            context = concepts.Context.fromstring(written, form)
            for text in [written, context.tostring(form)]:
                if our_lattice(tools, form, text) != their_lattice(context):
                    sys.exit(f"the lattices of this {form} file differ:\n{text}")
    print(
        f"{CONTEXTS} contexts give the same concepts, covers and labels in cxt and csv"
    )


if __name__ == "__main__":
    main()
