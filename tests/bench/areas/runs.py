"""`assay run` from start to exit, beside the engine writing the same query's rows by itself."""

import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from bench import engines
from bench.areas import sql
from bench.measure import Bench
from bench.queries import ORDERS, QUERIES
from bench.table import Row

QUERY = next(query for query in QUERIES if query.name == "ISO 8601 to UTC")
# Some of its texts are no time, which would stop a run.
LENIENT = replace(QUERY, steps=QUERY.steps[:-1] + ", allow_null: true}")


def peak_megabytes(bench: Bench, connection: dict[str, str], output: Path) -> float:
    """Runs the definition. The peak is read while it lives, as a child's rusage counts ours."""
    command = [
        sql.ASSAY,
        "run",
        *sql.arguments(bench, LENIENT, connection),
        "--output",
        str(output),
    ]
    peak = 0.0
    with subprocess.Popen(command, stderr=subprocess.PIPE) as child:
        while child.poll() is None:
            for line in Path(f"/proc/{child.pid}/status").read_text().splitlines():
                if line.startswith("VmHWM"):
                    peak = int(line.split()[1]) / 1024
            time.sleep(0.01)
        if child.returncode:
            raise RuntimeError(child.communicate()[1].decode())
    return peak


def least_milliseconds(*jobs: Callable[[], object]) -> list[float]:
    def once(job: Callable[[], object]) -> float:
        start = time.perf_counter()
        job()
        return 1e3 * (time.perf_counter() - start)

    rounds = [[once(job) for job in jobs] for _ in range(sql.ROUNDS)]
    return [min(times) for times in zip(*rounds, strict=True)]


def copy_in_duckdb(path: Path, query: str, output: Path) -> None:
    with engines.duckdb(path) as engine:
        engine(f"COPY ({query}) TO '{output}'")


def on_duckdb(bench: Bench, output: Path) -> Iterator[Row]:
    small, large = (sql.orders_in_duckdb(bench, sql.DUCKDB_ROWS // n) for n in (10, 1))
    ours = partial(peak_megabytes, bench, {"path": str(large)}, output)
    query = sql.compiled(bench, LENIENT, {"path": str(large)})
    own, engine = least_milliseconds(ours, partial(copy_in_duckdb, large, query, output))
    yield Row(f"duckdb to {output.suffix}: ms / its own COPY", own, engine, at_most=1.1)
    before = peak_megabytes(bench, {"path": str(small)}, output)
    yield Row(f"duckdb to {output.suffix}: peak MB / on a tenth", ours(), before, at_most=1.5)


def on_postgres(bench: Bench, output: Path) -> Iterator[Row]:
    rows = round(sql.POSTGRES_ROWS * bench.scale)
    with engines.postgres(ORDERS.format(rows=rows // 10)) as url:
        before = peak_megabytes(bench, {"url": url}, output)
    with engines.postgres(ORDERS.format(rows=rows)) as url:
        ours = partial(peak_megabytes, bench, {"url": url}, output)
        query = sql.compiled(bench, LENIENT, {"url": url})
        copy = partial(engines.psql(url), f"COPY ({query}) TO STDOUT (FORMAT csv) \\g '{output}'")
        own, engine = least_milliseconds(ours, copy)
        yield Row("postgres to .csv: ms / its own COPY", own, engine, at_most=1.1)
        yield Row("postgres to .csv: peak MB / on a tenth", ours(), before, at_most=1.5)


def run(bench: Bench) -> Iterator[Row]:
    yield from on_duckdb(bench, bench.folder / "rows.csv")
    yield from on_duckdb(bench, bench.folder / "rows.parquet")
    yield from on_postgres(bench, bench.folder / "rows.csv")
