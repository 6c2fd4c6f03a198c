#!/usr/bin/env python3
"""polars_json_sessions.py caddy|traefik|nginx|docker LOG OUT: sessions by address from a JSON log.

Only the keys that are needed are read, with their types given, which is polars' quickest way.
"""

import sys

import polars as pl

GAP_MICROSECONDS = 45 * 60 * 1_000_000


def caddy(log: str) -> pl.LazyFrame:
    request = pl.Struct({"client_ip": pl.String, "method": pl.String, "uri": pl.String})
    lines = pl.scan_ndjson(
        log, schema={"ts": pl.Float64, "request": request, "status": pl.Int16}
    )
    return lines.unnest("request").select(
        "method",
        "status",
        client="client_ip",
        target="uri",
        time=(pl.col("ts") * 1e6).cast(pl.Int64),
    )


def traefik(log: str) -> pl.LazyFrame:
    texts = dict.fromkeys(
        ["ClientHost", "RequestMethod", "RequestPath", "StartUTC"], pl.String()
    )
    return pl.scan_ndjson(log, schema={**texts, "DownstreamStatus": pl.Int16()}).select(
        client="ClientHost",
        method="RequestMethod",
        target="RequestPath",
        status="DownstreamStatus",
        time=microseconds(pl.col("StartUTC"), "%Y-%m-%dT%H:%M:%S%.fZ"),
    )


def nginx(log: str) -> pl.LazyFrame:
    texts = dict.fromkeys(
        ["remote_addr", "request_method", "request_uri", "time_iso8601"], pl.String()
    )
    return pl.scan_ndjson(log, schema={**texts, "status": pl.Int16()}).select(
        "status",
        client="remote_addr",
        method="request_method",
        target="request_uri",
        time=microseconds(pl.col("time_iso8601"), "%Y-%m-%dT%H:%M:%S%:z"),
    )


def docker(log: str) -> pl.LazyFrame:
    names = [
        "client",
        "ident",
        "user",
        "day",
        "zone",
        "method",
        "target",
        "protocol",
        "status",
        "rest",
    ]
    words = pl.col("log").str.splitn(" ", len(names)).struct.rename_fields(names)
    lines = pl.scan_ndjson(log, schema={"log": pl.String}).select(words).unnest("log")
    return lines.select(
        "client",
        "target",
        pl.col("method").str.strip_prefix('"'),
        pl.col("status").cast(pl.Int16),
        time=microseconds(pl.col("day") + pl.col("zone"), "[%d/%b/%Y:%H:%M:%S%z]"),
    )


def microseconds(text: pl.Expr, pattern: str) -> pl.Expr:
    return text.str.to_datetime(pattern).dt.epoch("us")


def write_sessions(requests: pl.LazyFrame, out: str) -> None:
    client = pl.col("client")
    is_first = client.ne_missing(client.shift()) | (
        pl.col("time").diff() >= GAP_MICROSECONDS
    )
    ordered = requests.sort("client", "time", maintain_order=True)
    sessions = ordered.with_columns(number=is_first.cum_sum().set_sorted()).group_by(
        "number"
    )
    whole = sessions.agg(
        client.first(), requests=pl.struct("time", "method", "target", "status")
    )
    whole.drop("number").sink_ndjson(out)


if __name__ == "__main__":
    server, source, destination = sys.argv[1:]
    readers = {"caddy": caddy, "traefik": traefik, "nginx": nginx, "docker": docker}
    write_sessions(readers[server](source), destination)
