"""Sessions of a common or combined log with polars: by address, with a gap of 45 minutes.

Usage: polars_sessions.py LOG OUT.ndjson
"""

import sys

import polars as pl

GAP_SECONDS = 45 * 60


def requests(log: str) -> pl.LazyFrame:
    """Splitting on spaces is several times faster in polars than a regular expression."""
    lines = pl.scan_csv(
        log,
        has_header=False,
        separator="\x1f",
        quote_char=None,
        schema={"text": pl.String},
    )
    words = lines.select(pl.col("text").str.splitn(" ", 10)).unnest("text")

    def word(index: int) -> pl.Expr:
        return pl.col(f"field_{index}")

    stamp = word(3).str.strip_prefix("[") + " " + word(4).str.strip_suffix("]")
    return words.filter(word(7).str.starts_with("HTTP/")).select(
        client=word(0),
        time=stamp.str.to_datetime("%d/%b/%Y:%H:%M:%S %z").dt.epoch("s"),
        method=word(5).str.strip_prefix('"'),
        target=word(6),
        status=word(8).cast(pl.Int16),
    )


def sessions(hits: pl.LazyFrame) -> pl.LazyFrame:
    client = pl.col("client")
    is_first = (client != client.shift()) | (pl.col("time").diff() >= GAP_SECONDS)
    numbered = hits.sort("client", "time", maintain_order=True).with_columns(
        number=is_first.fill_null(True).cum_sum().set_sorted()
    )
    grouped = numbered.group_by("number").agg(
        client.first(), requests=pl.struct("time", "method", "target", "status")
    )
    return grouped.drop("number")


if __name__ == "__main__":
    sessions(requests(sys.argv[1])).sink_ndjson(sys.argv[2])
