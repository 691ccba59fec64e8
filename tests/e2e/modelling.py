"""Model projects in brief, and an engine to build them on. Tests write every value as text."""

import csv
import json
from contextlib import contextmanager
from decimal import Decimal

import yaml
from engines import DuckEngine, PostgresEngine, TrinoEngine, quote_name
from harness import assay
from proof import ODD_ZONE

INGESTION = ("_load_id", "_ingested_at", "_source_row_id")
INGESTED_AT = "2026-01-05 09:00:00"
LAYERS = ("bronze", "silver", "gold")
FIELD_KEYS = ("type", "required", "canonical", "assert")


def grid(text):
    """Rows as dicts, from a heading and lines with | between cells. ~ is null, and a cell in
    double quotes is read as JSON."""

    def read(cell):
        return None if cell == "~" else json.loads(cell) if cell.startswith('"') else cell

    heading, *lines = (
        [read(cell.strip()) for cell in line.split("|")] for line in text.strip().splitlines()
    )
    return [dict(zip(heading, line, strict=True)) for line in lines]


def assert_rows(actual, expected):
    """In any order, and only in the columns that `expected` has."""
    expected = grid(expected) if isinstance(expected, str) else expected
    actual = [{name: row[name] for name in expected[0]} for row in actual]
    assert sorted(actual, key=str) == sorted(expected, key=str)


def delivered(rows):
    """With the ingestion columns that they lack."""
    return [
        {"_load_id": "load", "_ingested_at": INGESTED_AT, "_source_row_id": f"r{i}", **row}
        for i, row in enumerate(rows, 1)
    ]


def _mapping(name, entity, source, changes):
    mapping = {"mapping_version": 1, "source": source, "target": name, "key": {}, "fields": {}}
    for field, keys in entity["fields"].items():
        if changes.get(field, {}) is not None:
            keys = {"from": f"$.{field}", **keys, **changes.get(field, {})}
            part = mapping["key" if field in entity["key"] else "fields"]
            part[field] = {key: value for key, value in keys.items() if key not in FIELD_KEYS}
    ingestion = INGESTION if entity.keys() & {"dedupe", "quarantine"} else ()
    return mapping | {"unmapped": [f"$.{c}" for c in (*ingestion, *entity.get("unmapped", ()))]}


def write_project(folder, brief):
    """Writes the documents for a brief, which is a dict or YAML: the top-level keys of them all.

    A field also holds its mapping, which by default reads the column of its name from raw_ENTITY.
    The default key is the first field. An entity's `sources` gives the relations to merge instead,
    each with its changes to the fields' mappings; null leaves a field out.
    """
    brief = yaml.safe_load(brief) if isinstance(brief, str) else brief
    documents, entities = {}, {}
    for name, entity in brief["entities"].items():
        entity = {"grain": f"one {name}", "key": list(entity["fields"])[:1], **entity}
        for source, changes in entity.pop("sources", {f"raw_{name}": {}}).items():
            documents[f"mapping_{len(documents)}"] = _mapping(name, entity, source, changes)
        entity.pop("unmapped", None)
        entity["fields"] = {
            field: {"type": "string"} | {key: keys[key] for key in FIELD_KEYS if key in keys}
            for field, keys in entity["fields"].items()
        }
        entities[name] = entity

    brief = {**brief, "entities": entities, "vertical": "test"}
    for stem, version, keys in (
        ("entity_model", "spec_version", ("entities", "relationships", "reconcile", "coverage")),
        ("catalog", "catalog_version", ("vertical", "canonical_fields", "fx_rates")),
        ("metrics", "metrics_version", ("metrics",)),
        ("marts", "marts_version", ("marts", "rollups")),
    ):
        if content := {key: brief[key] for key in keys if key in brief}:
            documents[stem] = {version: 1, **content}
    folder.mkdir()
    for stem, document in documents.items():
        text = yaml.safe_dump(document, sort_keys=False, allow_unicode=True)
        (folder / f"{stem}.yaml").write_text(text, encoding="utf-8")
    return folder


def _as_text(value):
    if isinstance(value, list):
        return " ".join(value)
    if isinstance(value, bool):
        return str(value).lower()
    return None if value is None else f"{value:f}" if isinstance(value, Decimal) else str(value)


def quote_relation(relation):
    return ".".join(map(quote_name, relation.split(".")))


class Table(list):
    """Rows of text, where an array's items have spaces between. `types` has the logical types."""

    types: dict


class Warehouse:
    """A writable connection that holds the sources too. Its zone and collation are odd ones."""

    def __init__(self, folder, dialect, server):
        self.folder, self.dialect, self.engine = folder, dialect, None
        self.project_count = 0
        place = {"path": "data.duckdb"}
        if dialect == "postgres":
            options = "TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'tr'"
            self.engine = PostgresEngine(server, ODD_ZONE, options)
            self.sql(f"ALTER DATABASE {self.engine.database} SET TimeZone = '{ODD_ZONE}'")
            place = {"url": self.engine.url}
        elif dialect == "trino":
            self.engine = TrinoEngine(server, ODD_ZONE)
            place = {"url": f"trino://test@127.0.0.1:{server.port}/memory/{self.engine.schema}"}
        config = {"connections": {"data": {**place, "writable": True}}}
        (folder / "warehouse.yaml").write_text(json.dumps(config))
        self.clear()

    def close(self):
        if self.dialect == "trino":  # Its tests share one catalog.
            self.clear()
        if self.engine:
            self.engine.close()

    @contextmanager
    def connected(self):
        """A DuckDB file is closed in between, so that the command can open it."""
        if self.engine:
            yield self.engine
            return
        self.engine = DuckEngine(self.folder / "data.duckdb", ODD_ZONE)
        try:
            yield self.engine
        finally:
            self.engine.close()
            self.engine = None

    def sql(self, *statements):
        with self.connected() as engine:
            for statement in statements:
                engine.run(statement)

    def clear(self):
        """Leaves the three layers empty."""
        with self.connected():
            for layer in LAYERS:
                self.sql(f"DROP SCHEMA IF EXISTS {layer} CASCADE", f"CREATE SCHEMA {layer}")

    def load(self, **tables):
        """Each is a grid or dicts. A column is text, unless its name goes on with ": TYPE"."""
        with self.connected() as engine:
            for name, rows in tables.items():
                rows = grid(rows) if isinstance(rows, str) else rows
                headings = list(dict.fromkeys(heading for row in rows for heading in row))
                columns = {n: t or "string" for n, _, t in (h.partition(": ") for h in headings)}
                engine.load(name, columns, [[row.get(h) for h in headings] for row in rows])

    def project(self, brief):
        self.project_count += 1
        return write_project(self.folder / f"project_{self.project_count}", brief)

    def assay(self, *args):
        return assay(*args, "--config", "warehouse.yaml", "--source", "data", cwd=self.folder)

    def attempt(self, project):
        """The report of `assay run`, with its entities and audits by name."""
        result = self.assay("run", project, "--format", "json")
        assert result.returncode in (0, 1), result.stderr
        report = json.loads(result.stdout)
        assert report["valid"] == (result.returncode == 0)
        for key in ("entities", "audits"):
            report[key] = {item.pop("name"): item for item in report.get(key, ())}
        return report

    def run(self, project):
        report = self.attempt(project)
        assert report["valid"], json.dumps(report["issues"], indent=1)
        return report

    def compile(self, project, *, with_source):
        """The artifacts of the manifest, each with its `name` and `sql`."""
        output = self.folder / f"{project.name}-{with_source}"
        args = "compile", project, "--dialect", self.dialect, "--output", output
        result = self.assay(*args) if with_source else assay(*args, cwd=self.folder)
        assert result.returncode == 0, result.stderr
        artifacts = json.loads((output / "manifest.json").read_text())["artifacts"]
        for artifact in artifacts:
            path = output / artifact["file"]
            artifact.update(name=path.stem, sql=path.read_text(encoding="utf-8"))
        return artifacts

    def execute(self, artifacts):
        """Runs them in order, whatever the audits find, and gives each audit's count of rows."""
        counts = {}
        with self.connected() as engine:
            for artifact in artifacts:
                if artifact["kind"] == "table":
                    table = quote_relation(artifact["relation"])
                    engine.run(f"DROP TABLE IF EXISTS {table}")
                    engine.run(f"CREATE TABLE {table} AS {artifact['sql']}")
                else:
                    counts[artifact["name"]] = len(engine.query(artifact["sql"]).rows)
        return counts

    def table(self, relation):
        """A column of JSON is given as Python's values."""
        relation = quote_relation(relation)
        with self.connected() as engine:
            arrays, columns = [], "*"
            if self.dialect != "trino":  # Only its arrays come as lists.
                names, types, _ = engine.query(f"SELECT * FROM {relation} LIMIT 0")
                arrays = [n for n, t in zip(names, types, strict=True) if t.endswith("[]")]
                columns = ", ".join(
                    f"CAST(to_json({q}) AS text) AS {q}" if n in arrays else q
                    for n, q in zip(names, map(quote_name, names), strict=True)
                )
            names, types, rows = engine.query(f"SELECT {columns} FROM {relation}")
            table = Table()
            table.types = {
                name: "array" if name in arrays or "array" in kind else engine.logical_type(kind)
                for name, kind in zip(names, types, strict=True)
            }

        def read(name, value):
            if value is not None and table.types[name] == "json":
                return json.loads(value)
            return _as_text(json.loads(value) if name in arrays and value else value)

        table += ({n: read(n, v) for n, v in zip(names, row, strict=True)} for row in rows)
        return table

    def query(self, project, *flags):
        """The lines of the answer, heading first, each as cells with | between and ~ for null."""
        result = self.assay("query", project, *flags, "--output", "answer.csv")
        assert result.returncode == 0, result.stderr
        with (self.folder / "answer.csv").open(encoding="utf-8", newline="") as lines:
            return [" | ".join(cell or "~" for cell in row) for row in csv.reader(lines)]


def logical_type(declared):
    """What the engines call a field's type."""
    return {"int": "int64", "variant": "json"}.get(declared, declared)
