"""The SQL that Assay writes for a model project, beside bloomery's, on the same rows."""

import json
import time
from collections.abc import Iterator
from pathlib import Path

from bench import engines, projects
from bench.areas import models
from bench.measure import Bench
from bench.table import Row

ROWS = 1_000_000
ROUNDS = 2

# A mart only joins and buckets, so exactness costs it nothing. This allows for noise.
SAME_WORK = 1.1


def statements(bench: Bench, project: Path, dialect: str, source: str) -> dict[str, list[str]]:
    """Our SELECT and theirs for each table that we build, in order."""
    for command in (
        [*models.our_command("compile", project, dialect), "--source", source],
        models.their_command("compile", project, dialect),
    ):
        models.execute(bench, command)
    ours, theirs = (bench.folder / models.OUTPUT / whose for whose in ("ours", "theirs"))
    return {
        artifact["relation"]: [
            (ours / artifact["file"]).read_text(),
            # It follows a header for SQLMesh.
            (theirs / "models" / artifact["file"]).read_text().split("\n);\n", 1)[1],
        ]
        for artifact in json.loads((ours / "manifest.json").read_text())["artifacts"]
        if artifact["kind"] == "table"
    }


def build(engine: engines.Runner, table: str, select: str) -> tuple[float, str]:
    """The milliseconds that it takes, and the number of rows."""
    engine(f"DROP TABLE IF EXISTS {table}")
    start = time.perf_counter()
    engine(f"CREATE TABLE {table} AS {select}")
    ms = 1e3 * (time.perf_counter() - start)
    return ms, engine(f"ANALYZE {table}; SELECT count(*) FROM {table}")


def compare(engine: engines.Runner, name: str, tables: dict[str, list[str]]) -> Iterator[Row]:
    for table, (our_sql, their_sql) in tables.items():
        # Ours goes last, so that later tables have the same input whichever SQL builds them.
        results = [[build(engine, table, s) for s in (their_sql, our_sql)] for _ in range(ROUNDS)]
        if len({rows for pair in results for _, rows in pair}) != 1:
            raise RuntimeError(f"{table} on {name}: the numbers of rows differ: {results}")
        theirs, ours = (min(ms for ms, _ in each) for each in zip(*results, strict=True))
        if "product" not in table:  # It is too small to time.
            bound = SAME_WORK if table.startswith("gold.") else None
            yield Row(f"{table} on {name}: ms / bloomery's SQL", ours, theirs, at_most=bound)


def run(bench: Bench) -> Iterator[Row]:
    models.install_peer()
    rows = round(ROWS * bench.scale)
    plain, ruled = (models.write_project(bench, 4, has_rules) for has_rules in (False, True))

    # The tables are built in memory, since writing a file would take longer than the SQL does.
    columns = bench.folder / "shop.duckdb"
    with engines.duckdb(columns) as engine:
        engine(projects.bronze(1))
    with engines.duckdb() as engine:
        engine(projects.bronze(rows))
        for name, project in ("duckdb", plain), ("duckdb, with rules", ruled):
            yield from compare(engine, name, statements(bench, project, "duckdb", str(columns)))

    # With rules, bloomery's SQL needs PostgreSQL 16.
    quiet = "ALTER DATABASE postgres SET client_min_messages = warning;"
    with engines.postgres(quiet + projects.bronze(rows)) as url:
        yield from compare(engines.psql(url), "postgres", statements(bench, plain, "postgres", url))
