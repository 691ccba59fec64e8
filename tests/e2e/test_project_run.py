"""The mechanics of `assay run` on a project: where tables go, and what stays."""

import json
import os
import resource
import signal
import subprocess

import duck
import pytest
from engines import DuckEngine
from firm import TABLES, fails, on, order
from harness import ASSAY, ENVIRONMENT


def test_a_build_counts_its_rows_and_a_second_changes_nothing(firm):
    result = firm.run()
    lines = [line.split() for line in result.stdout.splitlines()]
    assert lines[:4] == [
        ["table", "kept", "flagged", "quarantined", "deduped"],
        ["silver.customer", "2", "0", "0", "0"],
        ["silver.order", "3", "1", "1", "1"],
        ["gold.mart_orders", "3"],
    ], result.stderr
    assert 'silver.order: 1 value of "placed" became null' in result.stdout
    assert "built 4 tables in " in result.stdout
    first = firm.contents()
    assert list(first) == TABLES
    assert firm.build() == first
    assert not list(firm.folder.rglob(".*"))


@on("files")
def test_the_counts_as_json(firm):
    report = firm.report()
    assert (report["valid"], report["issues"], report["warnings"]) == (True, [], [])
    counts = {"kept": 3, "flagged": 1, "quarantined": 1, "deduped": 1, "nulled": {"placed": 1}}
    assert report["entities"][1] == {"name": "order", **counts}
    assert {"name": "gold.mart_orders", "rows": 3} in report["tables"]
    assert {"name": "orders_sane", "blocking": True, "rows": 0} in report["audits"]


def test_a_reject_table_keeps_what_earlier_runs_put_in_it(firm):
    firm.build()
    firm.load("orders", [order("o1", "1"), order("o5", "few")])
    second = firm.build()
    assert firm.rows("SELECT _source_row_id FROM silver.order__reject") == [("o4-1",), ("o5-1",)]
    assert firm.rows('SELECT id FROM silver."order"') == [("o1",)]
    assert firm.build() == second


def test_a_blocking_audit_leaves_the_previous_tables(firm):
    before = firm.build()
    firm.load("customers", [("c1", "NO", "1")])
    firm.load("orders", [order("o1", "5000"), order("o9", "none")])
    fails(firm.run(), 1, "marts.yaml:12:", 'error[AuditFailed]: audit "orders_sane"', '"5000.00"')
    assert firm.contents() == before


def test_every_failing_audit_of_an_entity_is_reported_with_its_first_row(firm):
    firm.load(
        "customers", [("a", "DE", "-1"), ("B", "DE", "-2"), ("c", None, "3"), ("c", "FR", "3")]
    )
    report = firm.report()
    assert [issue["code"] for issue in report["issues"]] == ["AuditFailed"] * 3
    (ages,) = (audit for audit in report["audits"] if audit["rows"] and "age" in audit["name"])
    assert (ages["rows"], ages["example"]["id"]) == (2, "B")


@on("files")
def test_an_audit_that_flags_is_a_warning(firm):
    firm.load("orders", [order("o1", "500")])
    result = firm.run()
    assert result.returncode == 0
    assert "marts.yaml:11:" in result.stderr
    assert 'warning[AuditFailed]: audit "orders_modest"' in result.stderr
    report = firm.report()
    assert report["valid"]
    assert [(issue["file"], issue["line"]) for issue in report["warnings"]] == [
        ("firm/marts.yaml", 11)
    ]


def test_a_bad_value_is_traced_to_its_field(firm):
    before = firm.build()
    firm.load("customers", [("c1", "DE", "old")])
    fails(firm.run(), 1, "mapping_customers.yaml:8:", '"age"', "old")
    assert firm.contents() == before


def test_a_failure_is_traced_through_tables_that_are_not_yet_committed(firm):
    firm.edit(
        "entity_model.yaml",
        "    quarantine:",
        "    quality: [{rule: expression, name: huge, on_fail: flag, expr: "
        '"LENGTH(id) * 9223372036854775807 > 0"}]\n    quarantine:',
    )
    fails(firm.run(), 1, "entity_model.yaml:19:", "RunFailed")


@on("files")
def test_a_first_run_that_fails_leaves_no_file(firm):
    firm.load("orders", [order("o1", "5000")])
    fails(firm.run(), 1, "AuditFailed")
    assert sorted(path.name for path in firm.folder.iterdir()) == ["assay.yaml", "data", "firm"]


@pytest.mark.parametrize("kind", ["TABLE", "VIEW"])
def test_a_name_that_is_someone_elses_stops_the_run(firm, kind):
    firm.sql("CREATE SCHEMA IF NOT EXISTS gold", f"CREATE {kind} gold.MART_orders AS SELECT 1 AS n")
    fails(firm.run(), 2, "gold.mart_orders is there already, and Assay did not make it")
    assert list(firm.contents().values()) == [[(1,)]]
    firm.sql(f"DROP {kind} gold.mart_orders")


def test_all_else_in_the_database_stays(firm):
    firm.build()
    firm.sql(
        "CREATE TABLE silver.mine AS SELECT 1 AS n",
        "CREATE VIEW countries AS SELECT country FROM silver.customer",
    )
    firm.load("customers", [("c1", "NO", "1")])
    assert firm.build()["silver.mine"] == [(1,)]
    assert firm.rows("SELECT * FROM countries") == [("NO",)]


@on("files", "duckdb", "postgres")
def test_an_index_stays(firm):
    firm.build()
    firm.sql("CREATE INDEX by_country ON silver.customer (country)")
    firm.build()
    firm.sql("DROP INDEX silver.by_country")


@on("postgres")
def test_grants_stay_and_a_reader_keeps_its_snapshot(firm):
    before = firm.build()
    firm.sql("GRANT SELECT ON silver.customer TO pg_monitor")
    firm.load("customers", [("c1", "NO", "1")])
    firm.sql("BEGIN ISOLATION LEVEL REPEATABLE READ", "TABLE gold.mart_orders")
    assert firm.build() == before
    firm.sql("COMMIT")
    assert firm.contents() != before
    granted = "SELECT has_table_privilege('pg_monitor', 'silver.customer', 'SELECT')"
    assert firm.rows(granted) == [(True,)]


def test_a_table_takes_new_columns(firm):
    firm.build()
    firm.edit("entity_model.yaml", "{type: int, assert", '{type: "decimal(5,1)", assert')
    firm.edit("mapping_customers.yaml", "to_int", "{to_decimal: [5, 1]}")
    second = firm.build()
    assert [str(age) for (age,) in firm.rows("SELECT age FROM silver.customer")] == ["30.0", "40.0"]
    assert firm.build() == second


@on("postgres")
def test_what_postgres_would_lose_stops_the_run(firm):
    before = firm.build()
    firm.sql(
        "ALTER TABLE silver.customer ADD PRIMARY KEY (id)",
        "CREATE TABLE notes (id text REFERENCES silver.customer ON DELETE CASCADE)",
    )
    fails(firm.run(), 2, "notes has a foreign key to silver.customer")
    firm.sql("DROP TABLE notes", "CREATE VIEW ages AS SELECT age FROM silver.customer")
    firm.edit("entity_model.yaml", "{type: int, assert", '{type: "decimal(5,1)", assert')
    firm.edit("mapping_customers.yaml", "to_int", "{to_decimal: [5, 1]}")
    fails(firm.run(), 2, "the columns of silver.customer have changed", "depend on it")
    assert firm.contents() == before


@on("duckdb", "postgres", "trino")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_run_that_is_stopped_leaves_the_previous_tables(firm, number):
    before = firm.build()
    with firm.stuck() as process:
        process.send_signal(number)
        assert process.wait(timeout=30) == -number
    after = firm.contents()
    assert {table: after[table] for table in before} == before
    if number == signal.SIGINT:
        assert after == before
    elif firm.kind == "trino":
        running = "state = 'RUNNING' AND source = 'assay'"
        for (query,) in firm.rows(f"SELECT query_id FROM system.runtime.queries WHERE {running}"):
            firm.sql(f"CALL system.runtime.kill_query('{query}', 'its client has gone')")
    firm.unstick()
    assert firm.build() == before
    assert not list(firm.folder.rglob(".*"))


@on("duckdb")
def test_a_first_run_holds_its_output_and_leaves_none_if_it_is_killed(firm):
    firm.flags = ["--output", "out.duckdb"]
    with firm.stuck():
        fails(firm.run(), 2, "another run is building it")
    assert not (firm.folder / "out.duckdb").exists()
    firm.unstick()
    assert firm.run().returncode == 0
    assert not list(firm.folder.rglob(".*"))


def test_runs_at_the_same_time(firm):
    before = firm.build()
    processes = [firm.start() for _ in range(3)]
    for process in processes:
        errors = process.communicate(timeout=120)[1]
        assert process.returncode in ((0,) if firm.kind == "postgres" else (0, 2)), errors
    assert firm.contents() == before


@on("trino")
def test_the_next_run_finishes_a_swap(firm):
    """One run died among its renames, with the only copy of a reject, and one before them."""
    before = firm.build()
    mark = "COMMENT 'Built by Assay, whose next run replaces it.'"
    done, early = "silver.assay_0123456789ab_", "silver.assay_ba9876543210_"
    firm.sql(
        f"CREATE TABLE {done}done (run integer) {mark}",
        f"ALTER TABLE silver.order__reject RENAME TO {done}new_order__reject",
        f"CREATE TABLE {done}old_order__reject (stale integer) {mark}",
        f"CREATE TABLE {early}open (run integer) {mark}",
        f"CREATE TABLE {early}new_customer (half integer) {mark}",
    )
    firm.load("customers", [("c1", None, "1")])
    fails(firm.run(), 1, "AuditFailed")
    assert firm.contents() == before


@on("duckdb", "postgres", "trino")
def test_a_database_is_written_only_if_it_says_so_but_can_be_read_into_a_file(firm):
    firm.configure()
    fails(firm.run(), 2, '"writable: true"', "--output FILE.duckdb")
    result = firm.run("--output", "silver.duckdb")
    assert result.returncode == 0, result.stderr
    total = duck.rows("SELECT sum(amount) FROM gold.mart_orders", firm.folder / "silver.duckdb")
    assert total == [("35.50",)]
    assert not firm.tables()


@on("postgres")
def test_a_servers_typed_columns_give_the_same_tables_in_a_file(firm):
    firm.sql(
        "ALTER TABLE customers ALTER age TYPE smallint USING age::smallint, "
        "ALTER country TYPE char(2), ADD tags int[] DEFAULT '{1}', ADD photo bytea DEFAULT 'a'",
        "ALTER TABLE orders ALTER amount TYPE numeric USING amount::numeric, "
        "ALTER _ingested_at TYPE timestamptz USING _ingested_at::timestamptz",
    )
    firm.build()
    result = firm.run("--output", "out.duckdb")
    assert result.returncode == 0, result.stderr
    query = "SELECT id, amount, buyer_country, buyer_age FROM gold.mart_orders"
    copy = DuckEngine(firm.folder / "out.duckdb")
    assert sorted(copy.query(query).rows) == firm.rows(query)
    copy.close()


@on("files")
def test_an_output_that_is_in_use_is_named(firm):
    firm.build()
    with firm.connected():
        fails(firm.run(), 2, "out.duckdb", "Conflicting lock")


@on("duckdb")
@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--output", "out.csv"], "must end in .duckdb"),
        (["--output", "data/shop.duckdb"], "it is the source"),
        (["--output", "link.duckdb"], "it is the source"),
        (["--output", "notes.duckdb"], "not a valid DuckDB database"),
        (["--output", "missing/out.duckdb"], "No such file"),
        (["--resource", "orders"], "no --resource"),
    ],
)
def test_flags_that_are_refused(firm, flags, words):
    (firm.folder / "link.duckdb").symlink_to(firm.database)
    (firm.folder / "notes.duckdb").write_text("mine")
    fails(firm.run(*flags), 2, words)
    assert (firm.folder / "notes.duckdb").read_text() == "mine"
    assert not firm.tables()


@on("files")
def test_a_run_needs_a_source_and_a_place(firm):
    fails(firm.run("--source", "data"), 2, "give --output FILE.duckdb")
    (firm.folder / "assay.yaml").unlink()
    fails(firm.run(), 2, "--source")
    (firm.data / "orders.csv").unlink()
    fails(firm.run("--source", "data", *firm.flags), 1, "mapping_orders.yaml:2:")


@on("files")
@pytest.mark.parametrize(
    ("name", "text", "countries"),
    [
        ("csv", 'id,country,age\n1,,1\n2,"",1\n3, ,1\n', [None, "", " "]),
        ("csv", "id,country,age\n1,1.50,1\n2, 2,1\n3,1e3,1\n", ["1.50", " 2", "1e3"]),
        (
            "jsonl",
            '{"id": 1, "country": 1.50, "age": 1}\n{"id": 2, "country": {"a": [1.0]}}\n{"id": 3}\n',
            ["1.50", '{"a": [1.0]}', None],
        ),
    ],
)
def test_cells_are_the_text_that_they_are(firm, name, text, countries):
    firm.edit("entity_model.yaml", ", assert: {not_null: true}", "")
    (firm.data / "customers.csv").unlink()
    (firm.data / f"customers.{name}").write_text(text)
    firm.build()
    assert [row[1] for row in firm.rows("SELECT id, country FROM silver.customer")] == countries


def test_more_inputs_than_descriptors(tmp_path):
    names = [f"t{i}" for i in range(240)]
    entity = {"grain": "a row", "key": ["id"], "fields": {"id": {"type": "int"}}}
    files = {"model": {"spec_version": 1, "entities": dict.fromkeys(names, entity)}}
    duck.run(f"COPY (SELECT 7 AS id) TO {duck.quote(tmp_path / 'seed')} (FORMAT parquet)")
    for i, name in enumerate(names):
        key = {"id": {"from": "$.id"}}
        files[name] = {"mapping_version": 1, "source": name, "target": name, "key": key}
        if i % 2:
            (tmp_path / f"{name}.csv").write_text("id\n7\n")
        else:
            os.link(tmp_path / "seed", tmp_path / f"{name}.parquet")
    for name, document in files.items():
        (tmp_path / f"{name}.yaml").write_text(json.dumps(document))
    subprocess.run(
        [ASSAY, "run", ".", "--source", ".", "--output", "out.duckdb"],
        cwd=tmp_path,
        env=ENVIRONMENT,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (100, 100)),
        check=True,
    )
    both = "FROM silver.t238 UNION ALL FROM silver.t239"
    assert duck.rows(f"SELECT id FROM ({both})", tmp_path / "out.duckdb") == [("7",), ("7",)]


@on("duckdb")
def test_a_database_with_many_inputs(firm):
    names = [f"t{i}" for i in range(12)]
    entity = "  {}: {{grain: a row, key: [id], fields: {{id: {{type: int}}}}}}\n"
    firm.edit(
        "entity_model.yaml", "entities:\n", "entities:\n" + "".join(map(entity.format, names))
    )
    for name in names:
        mapping = {"source": name, "target": name, "key": {"id": {"from": f"$.of_{name}"}}}
        (firm.project / f"{name}.yaml").write_text(json.dumps({"mapping_version": 1, **mapping}))
    firm.sql(*(f"CREATE TABLE {name} AS SELECT {name[1:]} AS of_{name}" for name in names))
    built = firm.build()
    assert [built[f"silver.{name}"][0][0] for name in names] == list(range(12))
