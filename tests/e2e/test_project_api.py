"""Model projects through the daemon: Check, Compile, and the configured project."""

import json
import signal

import pytest
import yaml
from duck import Database
from harness import assayd, column, names, refusal, steps, until
from shop_project import (
    CATALOG,
    CUSTOMERS,
    ENTITIES,
    FILES,
    MARTS,
    MISSPELT,
    ORDERS,
    ROWS,
    STEPS,
    wide,
    write,
)


def documents(files, folder=""):
    return [{"name": folder + name, "text": text} for name, text in files.items()]


def places(reply):
    return [
        (report["name"], issue["code"], start["line"], start["column"])
        for report in reply["documents"]
        for issue in report["issues"]
        for start in [issue["span"]["start"]]
    ]


def check(daemon, files, **fields):
    return daemon.call("Check", documents=documents(files), **fields)


def compile_(daemon, files, **fields):
    return daemon.call("Compile", documents=documents(files), **fields)


def snapshot_of(path, resources, **more):
    tables = {name: [column(c, "string") for c in columns] for name, columns in resources.items()}
    path.write_text(json.dumps({"resources": tables, **more}))
    return path


@pytest.fixture
def bare(start, tmp_path):
    """A daemon with no connection."""
    return start("--config", write(tmp_path, {"assay.yaml": ""}) / "assay.yaml")


@pytest.fixture
def data(tmp_path):
    return write(tmp_path / "data", ROWS)


@pytest.fixture
def configure(tmp_path, data):
    """Writes the project and a configuration that names it, and gives the daemon's arguments."""
    write(tmp_path / "models", FILES)
    write(tmp_path, {"assay.yaml": f"project: models\nconnections: {{shop: {{path: {data}}}}}\n"})
    return "--config", tmp_path / "assay.yaml"


@pytest.fixture
def editor(start, configure):
    return start(*configure)


def test_each_file_gets_its_own_report_in_the_order_of_the_call(bare):
    reply = check(bare, FILES)
    assert reply["valid"]
    assert reply["warnings"] == []
    assert [(r["name"], r["format"]) for r in reply["documents"]] == [(n, "models") for n in FILES]

    reply = check(bare, {**FILES, "map_orders.yaml": MISSPELT})
    assert not reply["valid"]
    assert places(reply) == [("map_orders.yaml", "UnknownTransformError", 7, 41)]
    (issue,) = reply["documents"][2]["issues"]
    assert issue["path"] == "mapping[orders->order]: fields.amount.transform[0]"
    span = issue["edit"]["span"]
    before, after = MISSPELT[: span["start"]["offset"]], MISSPELT[span["end"]["offset"] :]
    assert before + issue["edit"]["new_text"] + after == ORDERS


def test_each_directory_is_a_project_and_steps_stay_steps(start, data):
    files = documents(FILES, "a/") + documents({**FILES, "map_orders.yaml": MISSPELT}, "b/")
    files += documents({"a/clean.yaml": STEPS, "c/catalog.yaml": STEPS})
    files.sort(key=lambda document: document["name"][2:])
    reply = start(f"shop={data}").call("Check", documents=files)
    assert places(reply) == [("b/map_orders.yaml", "UnknownTransformError", 7, 41)]
    of_steps = [report["name"] for report in reply["documents"] if report["format"] == "steps"]
    assert of_steps == ["c/catalog.yaml", "a/clean.yaml"]


@pytest.mark.parametrize("text", ["a: [", "source: orders\n", ""])
def test_a_broken_neighbour_is_the_projects(bare, text):
    neighbours = [
        {"name": name, "text": text, "skip_if_unrecognized": True}
        for name in ["odd.yaml", "assay.yaml", ".tool.yaml", "notes.json"]
    ]
    reply = bare.call("Check", documents=documents(FILES) + neighbours)
    assert [place[:2] for place in places(reply)] == [("odd.yaml", "SpecParseError")]
    assert [report["format"] for report in reply["documents"][-4:]] == ["models", "", "", ""]


def test_an_issue_of_the_whole_project_has_no_path(bare):
    reply = check(bare, {**FILES, "more_marts.yaml": MARTS})
    assert [issue["path"] for report in reply["documents"] for issue in report["issues"]] == [""]


def test_types_and_entities(bare):
    reports = {r["name"]: r for r in check(bare, FILES, with_types=True)["documents"]}
    entities = {entity["name"]: entity["columns"] for entity in reports["entities.yaml"]["outputs"]}
    assert sorted(entities) == ["customer", "order"]
    (amount,) = [c for c in entities["order"] if c["name"] == "amount"]
    assert (amount["logical_type"], amount["precision"], amount["scale"]) == ("decimal", 12, 2)
    assert amount["meaning"]["currency"] == "EUR"
    types = {
        (expression["span"]["start"]["line"], expression["logical_type"])
        for expression in reports["map_orders.yaml"]["expressions"]
    }
    assert {(7, "string"), (7, "decimal"), (8, "date")} <= types


@pytest.mark.parametrize(
    ("resources", "faulty"),
    [
        ({"orders": ["id", "total", "day"]}, False),
        ({"orders": ["id", "day"]}, True),
        ({"bronze.orders": ["id", "total", "day"], "orders": ["id"]}, False),
        ({"bronze.orders": ["id", "day"], "orders": ["id", "total", "day"]}, True),
        ({"ordres": ["id", "total", "day"]}, True),
    ],
)
def test_a_source_is_the_layers_relation_or_else_the_bare_one(start, tmp_path, resources, faulty):
    path = snapshot_of(tmp_path / "shop.json", {"customers": ["id"], **resources})
    reply = check(start(f"shop={path}"), FILES)
    assert [place[0] for place in places(reply)] == ["map_orders.yaml"] * faulty


def test_a_source_that_is_only_implied_may_be_unrelated(start, tmp_path):
    path = snapshot_of(tmp_path / "other.json", {"stock": ["id"]})
    daemon = start(f"other={path}")
    reply = check(daemon, FILES)
    assert reply["valid"]
    assert 'connection "other" has none of the relations' in reply["warnings"][0]
    assert len(places(check(daemon, FILES, source_connection_id="other"))) == 2
    assert refusal(check, daemon, FILES, source_connection_id="nope").code == "not_found"

    reply = check(start(f"a={path}", f"b={path}"), FILES)
    assert (reply["valid"], reply["warnings"]) == (True, [])


def test_a_project_reads_one_connection(start, data):
    files = documents(FILES)
    files[1]["source_connection_id"], files[2]["source_connection_id"] = "a", "b"
    error = refusal(start(f"a={data}", f"b={data}").call, "Check", documents=files)
    assert (error.code, "one connection" in error.message) == ("invalid_argument", True)


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("orders.csv", "id,total,day\n1,2,2026-01-05\n"),
        ("orders.jsonl", '{"id": 1, "total": 2, "day": "2026-01-05"}\n'),
    ],
)
def test_the_cells_of_a_text_file_are_text_whatever_they_hold(start, tmp_path, name, rows):
    typed = write(tmp_path / "typed", {"customers.csv": "id\n1\n", name: rows})
    words = write(
        tmp_path / "words", {"customers.csv": "id\na\n", "orders.csv": "id,total,day\na,b,c\n"}
    )
    daemon = start(f"typed={typed}", f"words={words}")
    a, b = (compile_(daemon, FILES, source_connection_id=s)["queries"] for s in ["typed", "words"])
    assert a == b != []


def build(database, queries, data):
    """Runs the queries in order. Gives the audits that found rows."""
    database.run("CREATE SCHEMA bronze; CREATE SCHEMA silver; CREATE SCHEMA gold")
    for path in data.iterdir():
        database.run(f"CREATE TABLE bronze.{path.stem} AS FROM read_csv('{path}', all_varchar = 1)")
    broken = []
    for query in queries:
        if query["kind"] == "table":
            layer, name = query["relation"].split(".")
            database.run(f'CREATE TABLE {layer}."{name}" AS {query["sql"]}')
        elif database.rows(query["sql"]):
            broken.append((query["resource"], query["is_blocking"]))
    return broken


def test_the_queries_build_the_project_in_their_order(bare, data):
    queries = compile_(bare, FILES)["queries"]
    assert {(q["document"], q["dialect"]) for q in queries} == {("entities.yaml", "duckdb")}
    tables = sorted(q["relation"] for q in queries if q["kind"] == "table")
    assert tables == ["gold.mart_sales", "silver.customer", "silver.order"]
    assert any(q["is_blocking"] for q in queries)

    request = {
        "metrics": ["revenue"],
        "dimensions": ["placed_month"],
        "filters": [{"dimension": "amount", "op": "gt", "values": ["5"]}],
        "order": ["revenue desc"],
        "limit": 1,
    }
    (query,) = compile_(bare, FILES, query=request)["queries"]
    assert (query["kind"], query["relation"]) == ("metrics", "gold.mart_sales")
    with Database() as database:
        assert build(database, queries, data) == [("sales_small", False)]
        assert [list(row) for row in database.rows(query["sql"])] == [["2026-01-01", "10.50"]]


@pytest.mark.parametrize("method", ["Check", "Compile"])
def test_a_faulty_metric_query_is_an_issue(bare, method):
    reply = bare.call(method, documents=documents(FILES), query={"metrics": ["revenu"]})
    (issue,) = [issue for report in reply["documents"] for issue in report["issues"]]
    assert (issue["code"], issue["path"][:5]) == ("UnknownMember", "query")
    assert not reply.get("queries")


def test_what_a_project_cannot_be_asked(bare):
    two = documents(FILES, "a/") + documents(FILES, "b/")
    for error in [
        refusal(bare.call, "Compile", documents=two, query={"metrics": ["revenue"]}),
        refusal(check, bare, FILES, resource="order"),
        refusal(bare.call, "Preview", document={"name": "e.yaml", "text": ENTITIES}),
    ]:
        assert (error.code, "project" in error.message) == ("invalid_argument", True)


def test_the_dialect_is_the_sources_own(start, tmp_path):
    columns = {"orders": ["id", "total", "day"], "customers": ["id"]}
    known = snapshot_of(tmp_path / "known.json", columns, engine="postgres")
    daemon = start(f"known={known}", f"unknown={snapshot_of(tmp_path / 'unknown.json', columns)}")
    for fields, dialect in [({}, "postgres"), ({"dialect": "trino"}, "trino")]:
        reply = compile_(daemon, FILES, source_connection_id="known", **fields)
        assert {query["dialect"] for query in reply["queries"]} == {dialect}
    error = refusal(compile_, daemon, FILES, source_connection_id="unknown")
    assert "a dialect is needed" in error.message


def test_a_refusal_that_many_queries_meet_is_one_issue(bare):
    extract = "{regex_extract: ['(a|ab)+?(c|bcd)*', 1]}"
    orders = ORDERS.replace('"$.id"', f'"$.id", transform: [{extract}]')
    files = {
        **FILES,
        "entities.yaml": ENTITIES.replace(
            "[order_id]", "[order_id]\n    quarantine: {retention: 1d}"
        ),
        "map_orders.yaml": orders + "unmapped: [$._load_id, $._ingested_at, $._source_row_id]",
    }
    queries = compile_(bare, files)["queries"]
    assert sum("bcd" in query["sql"] for query in queries) > 1
    assert check(bare, files)["valid"]
    for call in check, compile_:
        reply = call(bare, files, dialect="postgres")
        assert places(reply) == [("map_orders.yaml", "UnsupportedByTarget", 5, 40)]
        assert not reply.get("queries")


def test_compile_warns_of_what_it_builds_otherwise(bare):
    files = {**FILES, "marts.yaml": MARTS + "    materialization: incremental_by_key\n"}
    assert check(bare, files)["warnings"] == []
    (warning,) = compile_(bare, files)["warnings"]
    assert "full" in warning


def test_two_thousand_entities_against_a_source(start, tmp_path):
    count = 2000
    columns = {f"s{i}": ["id", "day"] for i in range(count)}
    daemon = start(f"shop={snapshot_of(tmp_path / 'shop.json', columns, engine='duckdb')}")
    queries = compile_(daemon, wide(count))["queries"]
    assert sum(query["kind"] == "table" for query in queries) == 2 * count


def test_a_thousand_relations_in_postgres(start, postgres):
    tables = "".join(
        f"CREATE TABLE {'bronze.' * (i % 2)}s{i} (id int, day text);" for i in range(1000)
    )
    database = postgres.new_database(f"CREATE SCHEMA bronze; {tables} DROP TABLE s500")
    reply = check(start(f"shop={postgres.url(database)}"), wide(1000))
    assert [place[0] for place in places(reply)] == ["map_500.yaml"]


def validate(daemon, mapping, resource="orders"):
    return daemon.validate(resource, yaml.safe_load(mapping))


def fields(reply):
    return [issue["field"] for issue in reply["issues"]]


def test_a_mapping_takes_the_place_of_its_like(editor):
    reply = validate(editor, ORDERS)
    assert reply["valid"]
    columns = {c["name"]: c["logical_type"] for c in reply["output_columns"]}
    assert columns == {"order_id": "string", "amount": "decimal", "placed": "date"}
    types = {e["path"]: e["logical_type"] for e in reply["expression_types"]}
    assert types["mapping[orders->order]: fields.amount.transform[1]"] == "decimal"
    assert all(path.startswith("mapping[orders->order]") for path in types)

    assert fields(validate(editor, MISSPELT)) == [
        "mapping[orders->order]: fields.amount.transform[0]"
    ]
    assert fields(validate(editor, ORDERS + "feilds: {}")) == ["transform: feilds"]
    assert validate(editor, ORDERS)["valid"]


def test_the_resource_gives_the_columns_of_a_mapping_that_is_added(editor):
    second = ORDERS.replace("source: orders", "source: old_orders")
    assert validate(editor, second)["valid"]
    lacking = fields(validate(editor, second, "customers"))
    assert len(lacking) == 2
    assert all(field.startswith("mapping[old_orders->order]: fields.") for field in lacking)
    assert refusal(validate, editor, second, "nope").code == "not_found"


WITHOUT_DATE = ORDERS[: ORDERS.index("  placed")]


def test_a_mapping_that_breaks_a_mart_is_told(editor, tmp_path):
    assert "marts: marts.sales.flatten[0].date" in fields(validate(editor, WITHOUT_DATE))
    reply = check(editor, {"draft.yaml": WITHOUT_DATE})
    assert not reply["valid"]
    assert names(reply["documents"]) == ["draft.yaml", f"{tmp_path}/models/marts.yaml"]
    assert places(reply)[0][2] == 6


def test_a_part_is_checked_within_the_configured_project(editor):
    reply = check(editor, {"elsewhere/draft.yaml": ORDERS}, with_types=True)
    assert (reply["valid"], reply["warnings"]) == (True, [])
    assert [names(report["outputs"]) for report in reply["documents"]] == [["order"]]
    assert places(check(editor, {"draft.yaml": MISSPELT})) == [
        ("draft.yaml", "UnknownTransformError", 7, 41)
    ]

    def tables(files):
        return {q["resource"] for q in compile_(editor, files)["queries"] if q["kind"] == "table"}

    assert tables({"map_customers.yml": ORDERS}) == {"order", "mart_sales"}
    assert tables({"m.yaml": MARTS.replace("sales", "sold")}) == {"order", "customer", "mart_sold"}


def test_a_part_says_what_to_configure(start, data):
    daemon = start(f"shop={data}")
    error = refusal(validate, daemon, ORDERS)
    assert (error.code, '"project"' in error.message) == ("failed_precondition", True)
    reply = check(daemon, {"draft.yaml": ORDERS})
    assert not reply["valid"]
    assert '"project"' in reply["warnings"][0]


def test_the_projects_catalog_serves_steps(editor, start, configure, tmp_path):
    transform = steps("orders", {"declare": {"total": {"canonical": "amount"}}}, version=2)
    assert editor.validate("orders", transform)["valid"]
    write(tmp_path, {"own.yaml": CATALOG.replace("amount", "price")})
    configure[1].write_text(configure[1].read_text() + "catalog: own.yaml\n")
    daemon = start(*configure)
    assert names(daemon.call("DescribeCatalog")["canonical_fields"]) == ["price"]
    assert validate(daemon, ORDERS)["valid"]


def test_files_that_are_changed_added_removed_or_renamed_are_seen(editor, tmp_path):
    folder = tmp_path / "models"

    def tables():
        reply = compile_(editor, {"old.yaml": ORDERS})
        return {query["resource"] for query in reply["queries"] if query["kind"] == "table"}

    (folder / "map_customers.yml").unlink()
    until(lambda: tables() == {"order", "mart_sales"})
    write(folder, {"new.yaml": CUSTOMERS})
    until(lambda: "customer" in tables())
    (folder / "new.yaml").rename(folder / "old.yaml")  # Now the call's document hides it.
    until(lambda: "customer" not in tables())
    write(folder, {"marts.yaml": MARTS.replace("sales", "sold")})
    until(lambda: "mart_sold" in tables())


def test_sighup_reloads_the_project(editor):
    editor.process.send_signal(signal.SIGHUP)
    until(lambda: "reloaded the project" in editor.log)


def test_the_last_good_project_outlives_a_broken_edit(editor, tmp_path):
    write(tmp_path / "models", {"map_orders.yaml": MISSPELT})
    until(lambda: "models/map_orders.yaml:7:41: " in editor.log)
    reply = check(editor, {"draft.yaml": CUSTOMERS})
    assert reply["valid"]
    assert "the project is broken" in reply["warnings"][0]
    write(tmp_path / "models", {"map_orders.yaml": ORDERS})
    until(lambda: not check(editor, {"draft.yaml": CUSTOMERS})["warnings"])


def test_a_broken_project_stops_the_start(configure, tmp_path):
    write(tmp_path / "models", {"map_orders.yaml": MISSPELT})
    result = assayd(*configure, "--listen", "127.0.0.1:0")
    assert (result.returncode, "map_orders.yaml:7:41: " in result.stderr) == (2, True)
    (tmp_path / "models").rename(tmp_path / "gone")
    result = assayd(*configure, "--listen", "127.0.0.1:0")
    assert (result.returncode, "cannot read" in result.stderr) == (2, True)
