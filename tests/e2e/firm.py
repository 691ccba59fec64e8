"""A small project with its rows, in each kind of source, for `assay run` and `assay query`."""

import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from engines import DuckEngine, PostgresEngine, TrinoEngine
from harness import ASSAY, ENVIRONMENT, assay, until

FILES = {
    "entity_model.yaml": """\
spec_version: 1
entities:
  customer:
    grain: one row per customer
    key: [id]
    fields:
      id: {type: string, required: true}
      country: {type: string, assert: {not_null: true}}
      age: {type: int, assert: {min: 0}}
  order:
    grain: one row per order
    key: [id]
    fields:
      id: {type: string, required: true}
      customer_id: {type: string}
      amount: {type: "decimal(12,2)"}
      placed: {type: date}
    dedupe: {keep: latest_by, field: _ingested_at, tie_break: [_load_id]}
    quarantine: {retention: 90d}
relationships:
  - {name: buyer, from: order, to: customer, via: {customer_id: id}, cardinality: many_to_one}
""",
    "mapping_customers.yaml": """\
mapping_version: 1
source: customers
target: customer
key:
  id: {from: $.id}
fields:
  country: {from: $.country}
  age: {from: $.age, transform: [to_int]}
""",
    "mapping_orders.yaml": """\
mapping_version: 1
source: orders
target: order
key:
  id: {from: $.id}
fields:
  customer_id: {from: $.customer}
  amount:
    from: $.amount
    transform: [{to_decimal: [12, 2]}]
    quality: [{rule: range, max: 15, on_fail: flag}]
  placed: {from: $.placed, transform: [{parse_date: ISO8601}]}
unmapped: [$._load_id, $._ingested_at, $._source_row_id]
""",
    "marts.yaml": """\
marts_version: 1
marts:
  orders:
    grain: order
    base: order
    flatten:
      - {via: buyer, prefix: buyer_}
      - {date: placed, role: ordered}
    measures: [revenue]
    assert:
      - {name: modest, measure: amount, agg: sum, max: 100, on_fail: flag}
      - {name: sane, measure: amount, agg: sum, max: 1000, on_fail: fail}
""",
    "metrics.yaml": """\
metrics_version: 1
metrics:
  revenue: {grain: order, additivity: additive, agg: sum, expr: amount}
""",
}
COLUMNS = {
    "customers": ["id", "country", "age"],
    "orders": ["id", "customer", "amount", "placed", "_load_id", "_ingested_at", "_source_row_id"],
}
CUSTOMERS = [("c1", "DE", "30"), ("c2", "FR", "40")]
TABLES = ["gold.mart_orders", "silver.customer", "silver.order", "silver.order__reject"]


def order(key, amount, customer="c1", day=1, placed="2026-01-05"):
    return (key, customer, amount, placed, f"l{day}", f"2026-02-0{day} 00:00:00", f"{key}-{day}")


ORDERS = [
    order("o1", "1"),
    order("o1", "10", day=2),
    order("o2", "20"),
    order("o3", "5.5", "c2", placed="2026-03-01"),
    order("o4", "3", placed="someday"),
]

# Each is one row that takes minutes to come.
SLOW = {
    "duckdb": "SELECT max(hash(range)) AS n FROM range(1000000000000)",
    "postgres": "SELECT pg_sleep(600)::text AS n",
    "trino": "SELECT max(a * b + c) AS n FROM UNNEST(sequence(1, 9999)) x (a), "
    "UNNEST(sequence(1, 9999)) y (b), UNNEST(sequence(1, 9999)) z (c)",
}


class Firm:
    """The project above, with a source of one kind, and the place where its tables go."""

    def __init__(self, folder, kind, server=None):
        self.folder, self.kind, self.engine = folder, kind, None
        self.project, self.data = folder / "firm", folder / "data"
        self.project.mkdir()
        self.data.mkdir()
        for name, text in FILES.items():
            (self.project / name).write_text(text)
        self.database = folder / ("out.duckdb" if kind == "files" else "data/shop.duckdb")
        self.flags = ["--output", "out.duckdb"] if kind == "files" else []
        self.place = {"path": "data" if kind == "files" else "data/shop.duckdb"}
        if kind == "postgres":
            self.engine = PostgresEngine(server)
            self.place = {"url": self.engine.url}
        elif kind == "trino":
            self.engine = TrinoEngine(server)
            self.place = {
                "url": f"trino://test@127.0.0.1:{server.port}/memory/{self.engine.schema}"
            }
            for table in self.tables():  # Its tests share the one catalog.
                self.sql(f"DROP TABLE {quoted(table)}")
        self.configure(writable=True)
        self.load("customers", CUSTOMERS)
        self.load("orders", ORDERS)

    def configure(self, **keys):
        connections = {"data": {**self.place, **keys}}
        (self.folder / "assay.yaml").write_text(json.dumps({"connections": connections}))

    def edit(self, name, old, new):
        text = (self.project / name).read_text()
        assert old in text
        (self.project / name).write_text(text.replace(old, new))

    @contextmanager
    def connected(self):
        engine = self.engine or DuckEngine(self.database)
        try:
            yield engine
        finally:
            if not self.engine:
                engine.close()

    def sql(self, *statements):
        with self.connected() as engine:
            for statement in statements:
                engine.run(statement)

    def rows(self, query):
        with self.connected() as engine:
            return sorted(engine.query(query).rows, key=repr)

    def load(self, name, rows):
        if self.kind == "files":
            lines = (",".join(cell or "" for cell in row) for row in [COLUMNS[name], *rows])
            (self.data / f"{name}.csv").write_text("\n".join(lines) + "\n")
            return
        with self.connected() as engine:
            engine.load(name, dict.fromkeys(COLUMNS[name], "string"), rows)

    def tables(self):
        query = (
            "SELECT CAST(table_schema || '.' || table_name AS VARCHAR) "
            "FROM information_schema.tables WHERE table_schema IN ('silver', 'gold')"
        )
        return [name for (name,) in self.rows(query)]

    def contents(self):
        return {table: self.rows(f"SELECT * FROM {quoted(table)}") for table in self.tables()}

    def run(self, *flags):
        return assay("run", "firm", *(flags or self.flags), cwd=self.folder)

    def report(self):
        return json.loads(self.run(*self.flags, "--format", "json").stdout)

    def build(self):
        result = self.run()
        assert result.returncode == 0, result.stderr
        return self.contents()

    def query(self, *flags):
        return assay("query", "firm", "--metrics", "revenue", *flags, cwd=self.folder)

    def answer(self, *flags):
        result = self.query(*flags, "--output", "answer.csv")
        assert result.returncode == 0, result.stderr
        return (self.folder / "answer.csv").read_text().splitlines()[1:]

    def start(self):
        return subprocess.Popen(
            [ASSAY, "run", "firm", *self.flags],
            cwd=self.folder,
            env=ENVIRONMENT,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )

    @contextmanager
    def stuck(self):
        """A run that has made new customers, and is at work on orders."""
        self.load("customers", [("c1", "NO", "1")])
        self.sql(
            "ALTER TABLE orders RENAME TO held",
            f"CREATE VIEW orders AS SELECT held.* FROM held, ({SLOW[self.kind]}) AS slow "
            "WHERE CAST(n AS VARCHAR) <> id",
        )
        process = self.start()
        try:
            until(lambda: self.is_stuck(process), seconds=60)
            yield process
        finally:
            process.kill()
            process.communicate()
        self.load("customers", CUSTOMERS)

    def unstick(self):
        self.sql("DROP VIEW orders", "ALTER TABLE held RENAME TO orders")

    def is_stuck(self, process):
        assert process.poll() is None, process.stderr.read()
        if self.kind == "postgres":
            return self.rows("SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep'")
        if self.kind == "trino":
            return self.rows(
                "SELECT 1 FROM system.runtime.queries WHERE state = 'RUNNING' AND source = 'assay' "
                "AND query LIKE '%\"orders\"%'"
            )
        ticks = Path(f"/proc/{process.pid}/stat").read_text().split()[13]
        return int(ticks) > 1.5 * os.sysconf("SC_CLK_TCK")


def quoted(table):
    return table.replace(".", '."') + '"'


def on(*kinds):
    return pytest.mark.parametrize("firm", kinds, indirect=True)


def fails(result, status, *words):
    assert result.returncode == status, result.stderr
    assert not result.stdout
    for word in words:
        assert word in result.stderr
