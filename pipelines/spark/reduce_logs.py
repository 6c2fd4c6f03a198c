"""Reduce access logs to a suite on Apache Spark. See docs/spark.md.

Spark moves bytes; the Rust tools read them. log2sess names each line's visitor, each
partition of visitors is reduced alone, and the reduced shards are merged in a tree.
"""

import argparse
import itertools
import json
import math
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow
from pyspark import RDD, SparkFiles, StorageLevel
from pyspark.sql import DataFrame, SparkSession

TOOLS = ["log2sess", "ctx", "reduce"]
# Lines travel in blocks, since Spark's cost from Python is per record.
BLOCK_BYTES = 8 << 20
SHARD_BYTES = 256 << 20
# With these, a shard's result would depend on the rest of the log, or not be sessions.
UNSHARDABLE_FLAGS = {"--learn-routes", "--carry", "--to", "--rejected"}

# What `log2sess --partition-keys` writes: ADDRESS <tab> COOKIE,... <tab> LINE
KEYED_LINE = re.compile(rb"(\w+)\t[\w,]*\t(.*\n)")
KEYS_WITH_COOKIES = re.compile(rb"^(\w+)\t([\w,]+)\t", re.MULTILINE)
# The last cookie key of a capture's line, and of a write that was logged with its body.
NEEDS_ALL = re.compile(rb"^\w+\t(?:\w+,)*f{16}\t", re.MULTILINE)

# A block under a key that is a partition's number, and then the block's place in it.
Placed = tuple[tuple[int, ...], bytes]


class Block(NamedTuple):
    """Keyed lines from the split of `file` that begins at byte `start`."""

    file: str
    start: int
    number: int
    lines: bytes


@dataclass
class Stages:
    log2sess: list[str]
    ctx: list[str]
    reduce: list[str]


def pipe(blocks: Iterable[bytes], *commands: list[str]) -> Iterator[bytes]:
    """Runs one command after another, through files: no pipe can fill up or hide a failure."""
    folder = Path(SparkFiles.getRootDirectory())
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        data, result = Path(scratch, "input"), Path(scratch, "output")
        with data.open("wb") as file:
            file.writelines(blocks)
        for tool, *flags in commands:
            command = [str(folder / tool), "--quiet", "--threads=1", *flags]
            with data.open("rb") as stdin, result.open("wb") as stdout:
                ran = subprocess.run(
                    command,
                    stdin=stdin,
                    stdout=stdout,
                    stderr=subprocess.PIPE,
                    cwd=folder,
                    check=False,
                )
            if ran.returncode != 0:
                raise RuntimeError(
                    f"{tool} failed: {ran.stderr.decode(errors='replace')}"
                )
            result.replace(data)
        with data.open("rb") as file:
            while block := file.read(BLOCK_BYTES):
                yield block + file.readline()


def read_logs(spark: SparkSession, paths: list[str]) -> DataFrame:
    """Lines as bytes, which need not be UTF-8, with the split that each comes from."""
    lines = spark.read.text(paths, lineSep="\n", recursiveFileLookup=True)
    return lines.selectExpr(
        "_metadata.file_path AS file",
        "_metadata.file_block_start AS start",
        "CAST(value AS BINARY) AS line",
    )


def text_by_split(batches: Iterable[Any]) -> Iterator[tuple[tuple[str, int], bytes]]:
    for batch in batches:
        rows = pyarrow.Table.from_batches([batch])
        splits = rows.group_by(["file", "start"], use_threads=False)
        found = splits.aggregate([("line", "list")]).to_pydict()
        for file, start, lines in zip(
            found["file"], found["start"], found["line_list"]
        ):
            yield (file, start), b"\n".join(lines) + b"\n"


def add_keys(logs: DataFrame, stages: Stages) -> RDD:
    def key_splits(batches: Iterable[Any]) -> Iterator[Any]:
        texts = itertools.groupby(text_by_split(batches), key=lambda pair: pair[0])
        for (file, start), pairs in texts:
            keyed = pipe(
                (text for _, text in pairs), [*stages.log2sess, "--partition-keys"]
            )
            try:
                for number, lines in enumerate(keyed):
                    block = Block(file, start, number, lines)
                    yield pyarrow.RecordBatch.from_pylist([block._asdict()])
            except RuntimeError as error:
                raise RuntimeError(f"{file}, from byte {start}: {error}") from None

    rows = logs.mapInArrow(
        key_splits, "file string, start long, number long, lines binary"
    )
    return rows.rdd.map(
        lambda row: Block(row.file, row.start, row.number, bytes(row.lines))
    )


def survey(blocks: RDD) -> tuple[int, bool]:
    """Their bytes, and whether any session may need what another wrote."""

    def of_block(block: Block) -> tuple[int, bool]:
        may_need = b"f" * 16 in block.lines and NEEDS_ALL.search(block.lines)
        return len(block.lines), bool(may_need)

    return blocks.map(of_block).fold(
        (0, False), lambda one, other: (one[0] + other[0], one[1] or other[1])
    )


def rank_files(blocks: RDD, stages: Stages) -> dict[str, int]:
    """Requests of equal time go by their file's first time, as on one machine."""

    def opening(block: Block) -> tuple[str, int, datetime]:
        line = block.lines[: block.lines.index(b"\n") + 1].split(b"\t", 2)[2]
        session = json.loads(b"".join(pipe([line], stages.log2sess)).splitlines()[0])
        return (
            block.file,
            block.start,
            datetime.fromisoformat(session["requests"][0]["time"]),
        )

    first_times: dict[str, datetime] = {}
    for file, _, time in sorted(
        blocks.filter(lambda block: block.number == 0).map(opening).collect()
    ):
        first_times.setdefault(file, time)
    return {
        file: rank
        for rank, file in enumerate(sorted(first_times, key=first_times.__getitem__))
    }


def join_addresses(blocks: RDD) -> dict[bytes, bytes]:
    """Gives addresses that are linked by cookies one address of theirs to go by."""

    def sightings(block: Block) -> Iterator[tuple[bytes, set[bytes]]]:
        for address, cookies in set(KEYS_WITH_COOKIES.findall(block.lines)):
            yield from ((cookie, {address}) for cookie in cookies.split(b","))

    leaders: dict[bytes, bytes] = {}

    def leader_of(address: bytes) -> bytes:
        while (above := leaders.setdefault(address, address)) != address:
            leaders[address] = leaders[above]
            address = above
        return address

    by_cookie = blocks.flatMap(sightings).reduceByKey(set.union).values()
    for addresses in by_cookie.filter(lambda addresses: len(addresses) > 1).collect():
        found = {leader_of(address) for address in addresses}
        leaders.update(dict.fromkeys(found, min(found)))
    return {address: leader_of(address) for address in leaders}


def split_by_visitor(blocks: RDD, stages: Stages, shards: int) -> RDD:
    file_ranks = blocks.context.broadcast(rank_files(blocks, stages))
    joined = blocks.context.broadcast(join_addresses(blocks) if shards > 1 else {})

    def split(block: Block) -> Iterator[Placed]:
        leaders = joined.value
        by_shard = defaultdict(list)
        for address, line in KEYED_LINE.findall(block.lines):
            by_shard[int(leaders.get(address, address), 16) % shards].append(line)
        place = (file_ranks.value[block.file], block.start, block.number)
        for shard, lines in by_shard.items():
            yield (shard, *place), b"".join(lines)

    return blocks.flatMap(split)


def pipe_partitions(
    placed: RDD, partitions: int, fan_in: int, *commands: list[str]
) -> RDD:
    """Gathers each partition in order, pipes it, and places the result for the next merge."""

    def run(partition: int, pairs: Iterable[Placed]) -> Iterator[Placed]:
        for number, block in enumerate(pipe((block for _, block in pairs), *commands)):
            yield (partition // fan_in, partition, number), block

    gathered = placed.repartitionAndSortWithinPartitions(partitions, lambda key: key[0])
    return gathered.mapPartitionsWithIndex(run)


def reduce_logs(
    logs: DataFrame, stages: Stages, shards: int | None, fan_in: int
) -> list[bytes]:
    blocks = add_keys(logs, stages).persist(StorageLevel.DISK_ONLY)
    size, has_needs = survey(blocks)
    count = shards or max(
        math.ceil(size / SHARD_BYTES), blocks.context.defaultParallelism
    )
    if has_needs:
        print("one shard: any session may need what another wrote", file=sys.stderr)
        count = 1
    lines = split_by_visitor(blocks, stages, count)
    suites = pipe_partitions(
        lines, count, fan_in, stages.log2sess, stages.ctx, stages.reduce
    )
    while count > 1:
        count = math.ceil(count / fan_in)
        suites = pipe_partitions(suites, count, fan_in, stages.ctx, stages.reduce)
    return suites.values().collect()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "logs",
        nargs="+",
        metavar="LOG",
        help="files, folders or globs that Spark can read",
    )
    add("--output", required=True, type=Path, help="the suite, a file on the driver")
    add("-k", type=int, default=2, help="as for reduce, from 1 [2]")
    add("--seed", type=int, default=0, help="as for reduce [0]")
    add(
        "--log2sess",
        type=shlex.split,
        default=[],
        metavar="FLAGS",
        help="as in --log2sess='--gap 30m'",
    )
    add(
        "--ctx",
        type=shlex.split,
        default=[],
        metavar="FLAGS",
        help="as in --ctx='--attrs name'",
    )
    add("--shards", type=int, help="[one for each 256 MiB, and at least one a core]")
    add("--fan-in", type=int, default=16, help="suites that one task merges [16]")
    arguments = parser.parse_args()

    if arguments.k < 1:
        parser.error("shards merge exactly only for -k 1 or more")
    if arguments.fan_in < 2 or (arguments.shards is not None and arguments.shards < 1):
        parser.error("--fan-in starts at 2, and --shards at 1")
    for flag in arguments.log2sess + arguments.ctx:
        if flag.split("=")[0] in UNSHARDABLE_FLAGS:
            parser.error(f"{flag} cannot be used on shards")
    if not arguments.output.parent.is_dir():
        parser.error(f"there is no folder {arguments.output.parent}")
    arguments.tools = [
        shutil.which(tool) or parser.error(f"{tool} is not on PATH") for tool in TOOLS
    ]
    return arguments


def main() -> None:
    arguments = parse_arguments()
    stages = Stages(
        log2sess=["log2sess", *arguments.log2sess],
        ctx=["ctx", *arguments.ctx],
        reduce=["reduce", "-k", str(arguments.k), "--seed", str(arguments.seed)],
    )
    with SparkSession.builder.appName("session-suite").getOrCreate() as spark:
        for tool in arguments.tools:
            spark.sparkContext.addFile(tool)
        logs = read_logs(spark, arguments.logs)
        suite = reduce_logs(logs, stages, arguments.shards, arguments.fan_in)
    # Last night's suite stays until tonight's is whole.
    partial = Path(f"{arguments.output}.partial")
    partial.write_bytes(b"".join(suite))
    partial.replace(arguments.output)


if __name__ == "__main__":
    main()
