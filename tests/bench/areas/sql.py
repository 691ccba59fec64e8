"""The SQL that Assay writes, beside the same work written by hand."""

import json
import re
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from bench import engines
from bench.measure import Bench
from bench.queries import COLUMNS, ORDERS, QUERIES, RATES, Query
from bench.servers import BUILD
from bench.table import Row

DUCKDB_ROWS, POSTGRES_ROWS = 10_000_000, 1_000_000
ROUNDS = 3
ASSAY = str(BUILD / "bin/assay")


def arguments(bench: Bench, query: Query, connection: dict[str, str]) -> list[str]:
    """What follows `assay compile` or `assay run`."""
    catalog = bench.file(json.dumps({"fx_rates": RATES}).encode(), ".yaml")
    config = {"catalog": str(catalog), "connections": {"bench": connection}}
    steps = re.sub(r"\$(\w+)", r"{col: \1}", query.steps)
    text = f"version: 2\nresources: {{orders: {{steps: [{steps}, {{drop: {list(COLUMNS)}}}]}}}}"
    definition, settings = (bench.file(t.encode(), ".yaml") for t in (text, json.dumps(config)))
    return [str(definition), "--config", str(settings)]


def compiled(bench: Bench, query: Query, connection: dict[str, str]) -> str:
    command = [ASSAY, "compile", *arguments(bench, query, connection)]
    return subprocess.check_output(command, encoding="utf-8").rstrip(";\n")


def by_hand(dialect: str, *parts: dict[str, str] | str) -> str:
    value, clauses = (part if isinstance(part, str) else part[dialect] for part in parts)
    return f"SELECT id, {value} AS x FROM orders {clauses}"


def milliseconds(engine: engines.Runner, dialect: str, sql: str) -> float:
    """Of working out every row, and sending none."""
    if dialect == "postgres":
        plan = json.loads(engine(f"EXPLAIN (ANALYZE, TIMING OFF, FORMAT JSON) {sql}"))[0]
        return float(plan["Planning Time"] + plan["Execution Time"])
    start = time.perf_counter()
    engine(f"EXPLAIN ANALYZE {sql}")
    return 1e3 * (time.perf_counter() - start)


def compare(engine: engines.Runner, dialect: str, query: Query, ours: str) -> Iterator[Row]:
    exact = by_hand(dialect, query.exact, query.clauses)
    naive = by_hand(dialect, query.naive, query.naive_clauses)
    differences = engine(
        f"SELECT count(*) FROM ({ours}) AS a FULL JOIN ({exact}) AS b USING (id) "
        'WHERE CAST(a.x AS TEXT) COLLATE "C" IS DISTINCT FROM CAST(b.x AS TEXT) COLLATE "C"'
    )
    if differences != "0":
        raise RuntimeError(f"{query.name} on {dialect}: {differences} rows differ")
    all_sql = ours, exact, naive
    rounds = [[milliseconds(engine, dialect, sql) for sql in all_sql] for _ in range(ROUNDS)]
    own, best, plain = map(min, zip(*rounds, strict=True))
    yield Row(f"{query.name} on {dialect}: ms / exact SQL by hand", own, best, at_most=1.5)
    yield Row(f"{query.name} on {dialect}: the same / naive SQL", own, plain)


def orders_in_duckdb(bench: Bench, rows: int) -> Path:
    path = bench.folder / f"orders-{rows}.duckdb"
    if not path.exists():
        with engines.duckdb(path) as engine:
            engine(ORDERS.format(rows=round(rows * bench.scale)))
    return path


def run(bench: Bench) -> Iterator[Row]:
    path = orders_in_duckdb(bench, DUCKDB_ROWS)
    all_ours = [compiled(bench, query, {"path": str(path)}) for query in QUERIES]
    with engines.duckdb(path) as engine:
        for query, ours in zip(QUERIES, all_ours, strict=True):
            yield from compare(engine, "duckdb", query, ours)
    with engines.postgres(ORDERS.format(rows=round(POSTGRES_ROWS * bench.scale))) as url:
        for query in QUERIES:
            ours = compiled(bench, query, {"url": url})
            yield from compare(engines.psql(url), "postgres", query, ours)
