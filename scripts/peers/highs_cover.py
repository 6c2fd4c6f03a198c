"""The cheapest cover of `row` records, by HiGHS as SciPy ships it.

    highs_cover.py ROWS sessions|requests SECONDS

Prints the cost found, the proven lower bound, and the seconds that the solver alone took.
A row's requests are its attributes, as they are for `reduce`.
"""

import json
import math
import sys
import time
from pathlib import Path

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp  # type: ignore[import-untyped]
from scipy.sparse import csc_array  # type: ignore[import-untyped]


def distinct_rows(path: Path) -> tuple[list[tuple[int, ...]], int]:
    """Each distinct row as attribute numbers, and how many attributes there are."""
    numbers: dict[str, int] = {}
    rows: dict[tuple[int, ...], None] = {}
    with path.open() as lines:
        for record in map(json.loads, lines):
            if record["type"] == "row":
                row = {
                    numbers.setdefault(name, len(numbers)) for name in record["attrs"]
                }
                rows[tuple(sorted(row))] = None
    return list(rows), len(numbers)


def main() -> None:
    path, unit, seconds = sys.argv[1:]
    rows, attributes = distinct_rows(Path(path))
    sizes = np.array([len(row) for row in rows])
    members = np.array([attribute for row in rows for attribute in row])
    starts = np.concatenate(([0], np.cumsum(sizes)))
    matrix = csc_array(
        (np.ones(len(members)), members, starts), shape=(attributes, len(rows))
    )

    start = time.perf_counter()
    result = milp(
        sizes if unit == "requests" else np.ones(len(rows)),
        constraints=LinearConstraint(matrix, lb=1),
        integrality=np.ones(len(rows)),
        bounds=Bounds(0, 1),
        options={"time_limit": float(seconds), "mip_rel_gap": 0},
    )
    took = time.perf_counter() - start
    cost = math.inf if result.fun is None else round(result.fun)
    bound = math.ceil(max(result.mip_dual_bound or 0, 0) - 1e-6)
    print(cost, bound, f"{took:.3f}")


if __name__ == "__main__":
    main()
