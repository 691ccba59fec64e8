"""The outside corpus's valid projects: their SQL runs, and their rows meet the recorded fates."""

import json
import re
from decimal import Decimal

import pytest
import yaml
from harness import assay
from modelling import INGESTION, assert_rows, delivered, grid

CELL = re.compile(r'(?:^|,)(?:"((?:[^"]|"")*)"|([^,]*))')


def read_csv(path):
    """Unlike Python's reader, it tells an empty cell, which is null, from an empty string."""

    def cell(match):
        return match[2] or None if match[1] is None else match[1].replace('""', '"')

    lines = path.read_text(encoding="utf-8").rstrip("\n").split("\n")
    heading, *rows = (list(map(cell, CELL.finditer(line))) for line in lines)
    return [dict(zip(heading, row, strict=True)) for row in rows]


def read_rows(path):
    if path.suffix == ".csv":
        return read_csv(path)
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [{k: v if isinstance(v, str) else json.dumps(v) for k, v in r.items()} for r in rows]


def valid_projects(corpus, *, with_history):
    return [
        path.parent
        for path in sorted(corpus.glob("models/*/expected.json"))
        if json.loads(path.read_text())["valid"]
        and with_history == ("type2" in (path.parent / "entity_model.yaml").read_text())
    ]


def inputs_of(project):
    """The columns of each relation that a project reads, with their logical types."""
    inputs = {}
    for path in project.glob("*.yaml"):
        text = path.read_text(encoding="utf-8")
        document = yaml.safe_load(text)
        if "mapping_version" in document:
            names = [*re.findall(r"\$\.(\w+)", text), *INGESTION]
            columns = inputs.setdefault(f"bronze.{document['source']}", {})
            columns |= dict.fromkeys(names, "string")
        elif rates := document.get("fx_rates"):
            types = {"rate": "decimal(18,8)", "valid_from": "date", "valid_to": "date"}
            inputs[f"silver.{rates.pop('relation')}"] = {
                name: types.get(role, "string") for role, name in rates.items()
            }
    return inputs


def test_the_sql_of_each_project_runs_on_empty_tables(warehouse, corpus):
    failed, shapes = [], set()

    def is_worth_running(artifact):
        """Trino takes long over a statement, so it skips audits that differ only in their names."""
        shape = re.sub(r'"\w+"', "", artifact["sql"])
        is_repeat = artifact["kind"] == "audit" and shape in shapes
        shapes.add(shape)
        return not (is_repeat and warehouse.dialect == "trino")

    for project in valid_projects(corpus, with_history=False):
        if project.name in ("dirty_corpus", "example_lakehouse"):  # They run with rows below.
            continue
        with warehouse.connected() as engine:
            for relation, columns in inputs_of(project).items():
                heading = ", ".join(f'"{n}" {engine.type_name(t)}' for n, t in columns.items())
                engine.run(f"DROP TABLE IF EXISTS {relation}")
                engine.run(f"CREATE TABLE {relation} ({heading})")
        artifacts = warehouse.compile(project, with_source=False)
        counts = warehouse.execute(filter(is_worth_running, artifacts))
        failed += (f"{project.name}: {audit}" for audit, count in counts.items() if count)
    assert failed == ["quality_precedence: lines_rows_present"]


def test_history_is_refused_by_name(corpus):
    projects = valid_projects(corpus, with_history=True)
    assert projects
    for project in projects:
        result = assay("compile", project)
        assert (result.returncode, result.stdout) == (1, "")
        assert "type2" in result.stderr


@pytest.fixture
def empty(warehouse):
    warehouse.clear()
    return warehouse


def test_the_lakehouse_example_runs(empty, corpus):
    project = corpus / "models/example_lakehouse"
    files = {
        "crm__customers": "crm_customers.csv",
        "catalogue__products": "products.csv",
        "shopify__order_lines": "shopify_order_lines.jsonl",
        "woo__order_lines": "woo_order_lines.csv",
    }
    empty.load(**{table: read_rows(project / "seed" / name) for table, name in files.items()})
    report = empty.run(project)
    counts = {"kept": 5, "flagged": 2, "quarantined": 1, "deduped": 1}
    assert report["entities"]["customer"] == counts | {"nulled": {"signed_up_at": 1}}
    assert empty.query(project, "--metrics", "revenue,line_count", "--by", "ordered_year") == [
        "ordered_year | revenue | line_count",
        "2026-01-01 | 856.88 | 12",
    ]


def test_the_targets_example_runs_from_its_files(tmp_path, corpus):
    project, data = corpus / "models/example_targets", tmp_path / "data"
    data.mkdir()
    for name, source in (
        ("customers.csv", "crm__customers.csv"),
        ("products.csv", "catalogue__products.csv"),
        ("order_events.jsonl", "shop__order_events.jsonl"),
    ):
        (data / source).write_bytes((project / "seed" / name).read_bytes())
    for args in (
        ("run", "--source", data, "--output", "shop.duckdb"),
        ("query", "--source", "shop.duckdb", "--metrics", "revenue,units", "--output", "out.csv"),
    ):
        result = assay(args[0], project, *args[1:], cwd=tmp_path)
        assert result.returncode == 0, result.stderr
    events = [json.loads(row["payload"]) for row in read_rows(data / "shop__order_events.jsonl")]
    revenue = Decimal(sum(event["totals"]["gross_cents"] for event in events)).scaleb(-2)
    units = sum(event["item"]["quantity"] for event in events)
    assert read_csv(tmp_path / "out.csv") == [{"revenue": str(revenue), "units": str(units)}]


# The entity that judges each relation of dirty_corpus.
DIRTY_ENTITIES = {
    "numerics": "dirty_number",
    "dates": "dirty_date",
    "enums": "dirty_status",
    "unicode": "dirty_name",
    "keys": "dirty_key",
    "refs": "dirty_ref",
    "extremes_decimal": "dirty_decimal_extreme",
    "extremes_integer": "dirty_integer_extreme",
    "extremes_timestamp": "dirty_timestamp_extreme",
    "extremes_text": "dirty_text_extreme",
}
UNCLAIMED = (
    "zero_width_joiner",
    "combining_mark_alone",
)  # The corpus says no rule need catch them.


def dirty_rows(seed):
    """By relation. The corpus lacks the customers, and the amounts of the references."""
    rows = {path.stem: read_csv(path) for path in seed.glob("*.csv")}
    for row in rows.pop("extremes"):
        kind = row["raw_kind"] if row["raw_kind"] not in ("string", None) else "text"
        rows.setdefault(f"extremes_{kind}", []).append(row)
    for i, row in enumerate(rows["refs"]):
        row["amount"] = "no number" if row["_expected"] == "quarantine" else str(i)
    customers = delivered(grid("customer_id | tier\n C-100 | 1\n C-QUAR | gold"))
    return rows | {"ref_parents": rows["refs"], "customers": customers}


def fates(warehouse, entity):
    """By source row. One that is in neither table lost to another."""
    found = {r["_source_row_id"]: "quarantine" for r in warehouse.table(f"silver.{entity}__reject")}
    for row in warehouse.table(f"silver.{entity}"):
        fate = "pass" if row["_quality_ok"] == "true" else "flag"
        is_unknown = fate == "flag" and "__unknown__" in row.values()
        found[row["_source_row_id"]] = "unknown_member" if is_unknown else fate
    return found


def test_the_dirty_rows_meet_their_fates(empty, corpus):
    project = corpus / "models/dirty_corpus"
    rows = dirty_rows(project / "seed")
    failing = [row for row in rows["keys"] if row["_expected"] == "fail"]
    rows["keys"] = [row for row in rows["keys"] if row not in failing]
    empty.load(**{f"dirty__{name}": table for name, table in rows.items()})
    # An amount that is no number is null, which a rule of one entity lets no build have.
    artifacts = empty.compile(project, with_source=True)
    found = {name: count for name, count in empty.execute(artifacts).items() if count}
    assert found == {"dirty_ref_routed_amount_not_null": 1}

    for name, entity in DIRTY_ENTITIES.items():
        met = fates(empty, entity)
        actual, expected = {}, {}
        for row in rows[name]:
            if row["_expected"] != "dialect_divergent" and row["_case"] not in UNCLAIMED:
                actual[row["_case"]] = met.get(row["_source_row_id"], "dedupe_loser")
                expected[row["_case"]] = row["_expected"].replace("dedupe_winner", "pass")
        assert actual == expected, name

    orphans = [r for r in rows["refs"] if r["customer_id"] not in ("C-100", None)]
    routed = [*orphans, *(r for r in rows["refs"] if r["_expected"] == "quarantine")]
    ids = [{"_source_row_id": row["_source_row_id"]} for row in routed]
    assert_rows(empty.table("silver.dirty_ref_routed__reject"), ids)

    empty.load(dirty__keys=rows["keys"] + failing)
    audit = "dirty_key_ingestion_metadata"
    again = [a for a in artifacts if a["name"] in ("dirty_key", audit)]
    assert empty.execute(again) == {audit: len(failing)}
