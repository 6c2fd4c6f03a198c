#!/usr/bin/env python3
"""Count the closed item sets of a FIMI file with pyfim's eclat.

The figure leaves out the lattice's top, and a bottom that no row has.
"""

import sys
from pathlib import Path

import fim  # type: ignore[import-not-found]


def count_closed_sets(path: Path) -> int:
    with path.open() as lines:
        transactions = [list(map(int, line.split())) for line in lines]
    # A negative support is a number of rows; "#" asks for counts by size and support.
    spectrum = fim.eclat(transactions, target="c", supp=-1, zmin=0, report="#")
    return round(sum(spectrum.values()))


if __name__ == "__main__":
    print(count_closed_sets(Path(sys.argv[1])))
