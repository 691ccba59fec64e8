"""Compiles definitions, runs them on an engine, and compares the rows with the reference's."""

import ast
import json
import math
import re
from decimal import Decimal

import pytest
import reference
from engines import DuckEngine, EngineError, PostgresEngine, TrinoEngine, quote_name
from harness import Daemon, column, encode, methods, path_of

CATALOG = """fx_rates:
  {relation: fx_rate, from: held, to: wanted, rate: rate, valid_from: since, valid_to: until}
"""
ODD_ZONE = "America/St_Johns"  # Half an hour off, and with clock changes.
MALFORMED = (
    r"ERROR:  (syntax|function|operator|column)|(Parser|Binder|Catalog) Error|SYNTAX|\w+_FOUND"
)
QUOTED = r'"(?:[^"\\]|\\.)*"'
SETTINGS = ("duckdb", "duckdb-odd", "postgres", "postgres-odd", "trino", "trino-odd")


# For a test in which no zone, locale or style could have a say.
plain_only = pytest.mark.parametrize("prover", SETTINGS[::2], indirect=True)


def connect(setting, request):
    """An odd setting has all that a user could have changed, changed."""
    dialect, _, is_odd = setting.partition("-")
    zone = ODD_ZONE if is_odd else "UTC"
    if dialect == "trino":
        return TrinoEngine(request.getfixturevalue("trino"), zone)
    if dialect == "duckdb":
        engine = DuckEngine(zone=zone)
        changes = "SET default_collation = 'de'; SET default_null_order = 'nulls_first'"
    else:
        icu = "TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'tr'" if is_odd else ""
        engine = PostgresEngine(request.getfixturevalue("postgres"), zone, icu)
        engine.run("SET statement_timeout = '60s'")
        changes = (
            "SET DateStyle = 'SQL, DMY'; SET IntervalStyle = sql_standard;"
            "SET bytea_output = escape; SET standard_conforming_strings = off"
        )
    if is_odd:
        engine.run(changes)
    return engine


def parse(source):
    """An expression from Python's syntax, such as "if_(paid, add(price, 1.5), 0)"."""

    def convert(node):
        if isinstance(node, ast.Call):
            return {node.func.id.rstrip("_"): [convert(arg) for arg in node.args]}
        if isinstance(node, ast.Name):
            return {"col": node.id}
        value = ast.literal_eval(node)
        return Decimal(ast.get_source_segment(source, node)) if isinstance(value, float) else value

    return convert(ast.parse(source, mode="eval").body)


def compute(where=None, **sources):
    step = {"compute": {name: parse(source) for name, source in sources.items()}}
    return step | ({"where": parse(where)} if where else {})


def keep(source):
    return {"filter": parse(source)}


def dump(value):
    """JSON in which a Decimal keeps its digits."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{dump(key)}: {dump(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(dump, value)) + "]"
    return str(value) if isinstance(value, Decimal) else json.dumps(value)


def type_of(item):
    return item.logical_type + (f"({item.precision},{item.scale})" if item.precision else "")


def path_from_step(path):
    """With a column's name as it is, without escapes."""
    return re.sub(
        QUOTED, lambda name: f'"{ast.literal_eval(name[0])}"', path.partition(".steps")[2]
    )


def is_same(got, want, kind):
    if kind.startswith("timestamp"):
        want = reference.fit(want, kind)
    if isinstance(want, reference.Json):
        return got is not None and json.loads(got) == want.value
    if isinstance(want, float) and math.isnan(want):
        return isinstance(got, float) and math.isnan(got)
    return got == want and isinstance(got, bool) == isinstance(want, bool)


def table_of(**columns):
    """From each column's type and values, to its types and rows. Shorter columns repeat."""
    count = max(len(values) for _, values in columns.values())
    types = {"id": "int32"} | {name: kind for name, (kind, _) in columns.items()}
    return types, [(i, *(v[i % len(v)] for _, v in columns.values())) for i in range(count)]


def among(ids, version=2):
    if version > 1:
        return {"in": [{"col": "id"}, -1, *ids]}
    tests = [{"eq": [{"col": "id"}, row]} for row in (-1, *ids)]
    while len(tests) > 1:
        tests = [*tests[2:], {"or": tests[:2]}]
    return tests[0]


def as_reference(value, kind):
    if kind == "json" and value:
        return reference.Json(json.loads(value))
    return reference.fit(value, kind)


class Prover:
    """An engine, and a daemon that knows its tables. A table's first column is a unique `id`."""

    def __init__(self, engine, folder):
        self.engine, self.dialect, self.tables = engine, engine.dialect, {}
        self.values_of, self.resources = {}, {}
        self.failure_limit = 1 if self.dialect == "trino" else 4
        self.snapshot = folder / "source.schema.json"
        self.snapshot.write_text('{"resources": {}}')
        self.daemon = Daemon(f"source={self.snapshot}")

    def close(self):
        self.engine.close()
        self.daemon.stop()

    def load(self, name, types, rows):
        if self.tables.get(name) is rows:
            return
        self.engine.load(name, types, rows)
        self.tables[name] = rows
        self.values_of[name] = [
            dict(zip(types, map(as_reference, row, types.values()), strict=True)) for row in rows
        ]
        self.describe(name, types)

    def describe(self, table, types):
        self.resources[table] = []
        for name, kind in types.items():
            precision, scale = reference.digits_of(kind) or (0, 0)
            described = column(name, kind.partition("(")[0], precision=precision, scale=scale)
            self.resources[table].append(described)
        self.snapshot.write_text(json.dumps({"resources": self.resources}))

    def compile(self, table, steps, version=2, with_types=True):
        """The reply as a message, which is much quicker than a dict."""
        text = dump({"version": version, "resources": {table: {"steps": steps}}})
        request = encode(
            "Compile",
            documents=[{"name": "steps.json", "text": text}],
            catalog={"name": "catalog.yaml", "text": CATALOG},
            dialect=self.dialect,
            with_types=with_types,
        )
        return methods()["Compile"][2].FromString(self.daemon.send(path_of("Compile"), request))

    def sql(self, table, steps, version=2):
        reply = self.compile(table, steps, version, with_types=False)
        assert reply.valid, [(issue.path, issue.message) for issue in reply.documents[0].issues[:5]]
        return reply.queries[0].sql

    def values(self, table, steps, name="x", version=2):
        """One column as the engine gives it, by id."""
        names, _, rows = self.engine.query(self.sql(table, steps, version))
        return [row[names.index(name)] for row in sorted(rows, key=lambda row: row[0])]

    def well_typed(self, table, steps, version=2, refused=True):
        """The steps that have no issue. With `refused`, also those that the dialect refuses."""
        faulty = {
            int(re.search(r"steps\[(\d+)\]", issue.path)[1])
            for issue in self.compile(table, steps, version, with_types=False).documents[0].issues
            if not (refused and issue.code == "UnsupportedByTarget")
        }
        return [step for i, step in enumerate(steps) if i not in faulty]

    def _expect(self, table, reply):
        """A function from some steps, with their indexes, to each row's Outcome by id."""
        assert reply.valid, [(issue.path, issue.message) for issue in reply.documents[0].issues[:5]]
        types = {path_from_step(e.path): type_of(e) for e in reply.documents[0].expressions}
        rates = [row[1:] for row in self.tables.get("fx_rate", ())]
        return lambda numbered: {
            row["id"]: reference.Evaluation(types, rates).run(numbered, row)
            for row in self.values_of[table]
        }

    def _differences(self, table, steps, version):
        """Between the engine and the reference, in a run where nothing may fail. By column."""
        reply = self.compile(table, steps, version)
        outcomes = self._expect(table, reply)(list(enumerate(steps)))
        assert all(outcome.is_safe for outcome in outcomes.values())
        try:
            names, types, rows = self.engine.query(reply.queries[0].sql)
        except EngineError as error:
            return [("", f"failed: {str(error).splitlines()[0]}")]
        columns = reply.documents[0].outputs[0].columns
        assert names == [item.name for item in columns]
        declared = list(map(type_of, columns))
        found = [
            (item.name, f"is {kind}, not {type_of(item)}")
            for item, kind in zip(columns, types, strict=True)
            if self.engine.logical_type(kind) != type_of(item)
        ]
        wanted = [outcome.values for outcome in outcomes.values() if outcome.values]
        rows.sort(key=lambda row: row[0])
        if [row[0] for row in rows] != [values["id"] for values in wanted]:
            return [("", f"gave the rows {[r[0] for r in rows]}, not {[w['id'] for w in wanted]}")]
        for row, values in zip(rows, wanted, strict=True):
            assert names == list(values)
            found += [
                (name, f"row {row[0]} is {got!r}, not {want!r}")
                for got, (name, want), kind in zip(row, values.items(), declared, strict=True)
                if not is_same(got, want, kind)
            ]
        return found

    def _missed_failures(self, table, steps, outcomes, version):
        """Each takes a query of its own, so only some of the rows that must fail are tried."""
        ids = [row for row, outcome in outcomes.items() if outcome.fails]
        ids = ids[:: math.ceil(len(ids) / self.failure_limit) or 1]
        query = ids and self.sql(table, steps, version)
        schema = {"duckdb": "main", "postgres": "public"}.get(self.dialect) or self.engine.schema
        for row in ids:
            name = quote_name(table)  # A CTE of the table's name stands in for it.
            alone = f"WITH {name} AS (SELECT * FROM {schema}.{name} WHERE id = {row})"
            try:
                rows = self.engine.query(f"{alone} SELECT * FROM ({query}\n) AS q").rows
            except EngineError as error:
                assert not re.match(MALFORMED, str(error)), error
            else:
                yield f"row {row} did not fail: {str(rows)[-80:]}"

    def prove(self, table, steps, version=2):
        """Compares the rows in which nothing fails, and sees that rows which must fail do."""
        outcomes = self._expect(table, self.compile(table, steps, version))(list(enumerate(steps)))
        safe = [row for row, outcome in outcomes.items() if outcome.is_safe]
        first = [] if len(safe) == len(outcomes) else [{"filter": among(safe)}]
        found = self._differences(table, first + steps, version)
        found += self._missed_failures(table, steps, outcomes, version)
        assert not found, "\n".join(map(str, [*found[:10], *map(dump, first + steps)]))
        return outcomes

    def prove_each(self, table, sources, version=2, before=(), **options):
        """The same for many expressions, in few queries. `options` are keys of their steps."""
        before, labels, steps = list(before), {}, []
        for i, source in enumerate(sources):
            labels[f"x{i}"] = source
            value = parse(source) if isinstance(source, str) else source
            steps.append({"compute": {f"x{i}": value}, **options})
        expect = self._expect(table, self.compile(table, before + steps, version))
        found, guarded = [], []
        for i, step in enumerate(steps):
            outcomes = expect([*enumerate(before), (len(before) + i, step)])
            safe = [row for row, outcome in outcomes.items() if outcome.is_safe]
            is_safe = len(safe) == len(outcomes)
            guarded.append(step if is_safe else step | {"where": among(safe, version)})
            if i % math.ceil(len(steps) / (25 * self.failure_limit)) == 0:
                missed = self._missed_failures(table, [*before, step], outcomes, version)
                found += [(f"x{i}", text) for text in missed]
        for start in range(0, len(steps), 60):
            found += self._batch(table, before, guarded[start : start + 60], version)
        by_source = {}
        for name, text in found:
            by_source.setdefault(str(labels.get(name, name)), []).append(text)
        lines = [f"{source}: {'; '.join(texts[:4])}" for source, texts in by_source.items()]
        assert not lines, "\n".join(lines[:40])

    def _batch(self, table, before, steps, version):
        """If the query fails, it is halved to see where."""
        found = self._differences(table, before + steps, version)
        if not found or found[0][0]:
            return found
        if len(steps) == 1:
            return [(*steps[0]["compute"], found[0][1])]
        halves = steps[: len(steps) // 2], steps[len(steps) // 2 :]
        return [
            one for half in halves for one in self._batch(table, before, half, version)
        ] or found
