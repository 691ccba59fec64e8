"""What `assay check` on 1,000 definitions costs past start-up, beside libyaml on the same files."""

import json
import resource
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path

from bench.areas.models import write_project
from bench.measure import ROUNDS, Bench
from bench.servers import BUILD
from bench.table import Row

COUNT, RESOURCES = 1000, 20
MONEY = {"logical_type": "decimal", "precision": 12, "scale": 2}
COLUMNS = [
    {"name": "id", "logical_type": "int64", "is_primary_key": True},
    {"name": "placed_on", "logical_type": "date"},
    *({"name": name, "logical_type": "string"} for name in ("name", "email", "country", "note")),
    *({"name": name, **MONEY} for name in ("price", "fee")),
]
HEAD = "version: 2\nresources:\n  table_{table}:\n    steps:\n"
STEPS = """\
      - compute:
          email_#: {lower: {trim: {col: email}}}
          label_#: {concat: [{col: name}, " of ", {col: country}]}
      - compute:
          total_#: {add: [{col: price}, {col: fee}]}
        where: {gt: [{col: price}, 0]}
      - filter: {gte: [{year: {col: placed_on}}, 2020]}
      - rename: {label_#: title_#}
      - drop: [email_#]
"""


def write_steps(bench: Bench, name: str, steps: str, repeats: int, count: int) -> Path:
    folder = bench.folder / f"{count} {name}"
    folder.mkdir()
    for i in range(count):
        body = "".join(steps.replace("#", f"{i}_{n}") for n in range(repeats))
        (folder / f"{i}.yaml").write_text(HEAD.format(table=i % RESOURCES) + body)
    return folder


def cpu_ms(status: int, *arguments: object) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [str(word) for word in (BUILD / "bin/assay", "check", *arguments)]
    if subprocess.run(command, stdout=subprocess.DEVNULL).returncode != status:
        raise RuntimeError(f"{command} did not exit with {status}")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1e3 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def compare(
    bench: Bench,
    name: str,
    folder: Path,
    least: Path,
    *,
    flags: tuple[object, ...] = (),
    status: int = 0,
) -> Row:
    """Start-up is what the same command costs on `least`."""
    floor = bench.floor("floor_yaml", folder / "*.yaml")
    rounds = [
        (cpu_ms(status, folder, *flags), cpu_ms(status, least, *flags), floor().own_cpu_us / 1e3)
        for _ in range(ROUNDS)
    ]
    whole, start_up, parsing = map(statistics.median, zip(*rounds, strict=True))
    return Row(
        f"{COUNT:,} {name}: CPU ms past start-up / libyaml", whole - start_up, parsing, at_most=3
    )


def run(bench: Bench) -> Iterator[Row]:
    resources = {f"table_{i}": COLUMNS for i in range(RESOURCES)}
    snapshot = bench.file(
        json.dumps({"resources": resources, "engine": "duckdb"}).encode(), ".json"
    )
    for name, steps, repeats, status in (
        ("definitions of one step", "      - rename: {note: note_#}\n", 1, 0),
        ("definitions of 5 steps", STEPS, 1, 0),
        ("definitions of 50 steps", STEPS, 10, 0),
        ("definitions of 5 steps, each faulty", STEPS.replace("col: fee", "col: fees"), 1, 1),
    ):
        folders = (write_steps(bench, name, steps, repeats, n) for n in (COUNT, 1))
        yield compare(bench, name, *folders, flags=("--source", snapshot), status=status)
    for has_rules, name in (False, "entities"), (True, "entities with rules"):
        yield compare(bench, name, *(write_project(bench, n, has_rules) for n in (COUNT, 4)))
