"""`assay test`: given rows against expected ones."""

import json
import re
import shutil
import xml.etree.ElementTree as ET
from pathlib import Path
from typing import Any

import pytest
import shop_project
from firm import FILES as FIRM
from harness import ROOT, Postgres, assay
from shop_project import write
from test_reports import annotations, sarif_run

DOUBLE = """\
version: 2
resources:
  orders:
    steps:
      - compute: {twice: {add: [{col: price}, {col: price}]}}
"""
TYPES = 'columns: {orders: {id: int32, name: string, price: "decimal(30,2)"}}\n'
GIVEN = "given: {orders: [{id: 1, name: a, price: 1.10}, {id: 2, price: 2}, {id: 3, name: ''}]}\n"


def outcome(folder: Path, *flags: object) -> list[str]:
    """The code and message of each issue, without the name of its case."""
    result = assay("test", "--format", "json", *flags, cwd=folder)
    assert result.returncode in (0, 1), result.stderr
    reply = json.loads(result.stdout)
    assert result.returncode == bool(reply["issues"])
    return [i["code"] + ": " + i["message"].removeprefix('case "c": ') for i in reply["issues"]]


def one_case(folder: Path, case: str, head: str = TYPES + GIVEN, steps: str = DOUBLE) -> Path:
    write(folder, {"a.yaml": steps, "a.test.yaml": f"{head}cases: {{c: {{{case}}}}}\n"})
    return folder


@pytest.fixture
def example(tmp_path: Path) -> Path:
    return Path(shutil.copytree(ROOT / "docs/examples/shop", tmp_path / "shop"))


def edit(path: Path, old: str, new: str) -> None:
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


CASES = {
    "expect: [{id: 3}, {id: 1, twice: 2.2}, {id: 2, twice: '4.000'}]": [],
    "expect: {orders: [{name: ''}, {name: null}, {name: a}]}": [],
    "ordered: true, expect: [{id: 1}, {id: 2}, {id: 3}]": [],
    "ordered: true, expect: [{id: 2}, {id: 1}, {id: 3}]": [
        'TestFailed: "id" is 1, not 2',
        'TestFailed: "id" is 2, not 1',
    ],
    "expect: [{id: 2, twice: 4.001}, {id: 1, twice: 2.2}, {id: 3}]": [
        'TestFailed: "twice" is 4.00, not 4.001'
    ],
    "expect: [{id: 3, name: null}, {id: 2, name: ''}, {id: 1, name: a}]": [
        'TestFailed: "name" is "", not null',
        'TestFailed: "name" is null, not ""',
    ],
    "expect: [{id: 1}, {id: 2}]": ['TestFailed: a row is not expected: {"id": 3}'],
    "expect: [{id: 1}, {id: 2}, {id: 3}, {id: 3}]": ["TestFailed: this row is missing"],
    "given: {orders: []}, expect: []": [],
    "expect: [{}, {}, {}]": [],
    "given: {orders: [{price: 1234567890123456789012345.01}]}, "
    "expect: [{twice: 2469135780246913578024690.03}]": [
        'TestFailed: "twice" is 2469135780246913578024690.02, not 2469135780246913578024690.03'
    ],
    "issue: LostValue": ["TestFailed: there is no issue"],
    # Mistakes in the case itself.
    "given: {orders: [{price: 1.005}]}, expect: []": [
        'TypeCheckError: "price" must be a number that decimal(30,2) holds, not 1.005'
    ],
    "given: {orders: [{id: 2147483648}]}, issue: TypeCheckError": [
        'TypeCheckError: "id" must be a whole number that int32 holds, not 2147483648'
    ],
    "given: {orders: [{prize: 1}]}, expect: []": ['UnknownColumn: unknown column "prize"'],
    "expect: [{twise: 1}]": ['UnknownColumn: unknown column "twise"'],
    "given: {order: []}, expect: []": ['UnknownResource: the definition reads no resource "order"'],
    "expect: {order: []}": ['UnknownResource: the definition has no steps for "order"'],
    "issue: LostValues": ['SpecParseError: no issue has the code "LostValues"'],
    "ordered: true": ['SpecParseError: a case needs either "expect" or "issue"'],
    "query: {metrics: [a]}, expect: []": ["SpecParseError: only a model project answers a query"],
}


@pytest.mark.parametrize("case", CASES)
def test_a_case(tmp_path: Path, case: str) -> None:
    assert outcome(one_case(tmp_path, case)) == CASES[case]


# The type, a cell, another way to write it, and a cell that differs.
VALUES = [
    ("bool", "true", "True", "false"),
    ("int16", "-32768", "'-32768'", "0"),
    ("float32", "0.1", "1e-1", "0.10000001"),
    ("float64", ".nan", "NaN", ".inf"),
    ("decimal", "0.000000000000000001", "1e-18", "0"),
    ("string", "007", "'007'", "7"),
    ("string", "TRUE", "'TRUE'", "true"),
    ("string", '"it\'s \\0\\n"', '"it\\x27s \\0\\n"', "its"),
    ("bytes", "0AFF", "0aff", "0a"),
    ("date", "2026-02-28", "'2026-02-28'", "2026-03-01"),
    ("time", "09:30", "09:30:00.000", "09:30:00.1"),
    ("timestamp", "2026-01-05T10:00", "2026-01-05 10:00:00", "2026-01-05"),
    ("timestamptz", "2026-01-05T10:00:00Z", "2026-01-05 12:00:00+02", "2026-01-05T10:00:00+01"),
    ("json", "{b: [1.50, null], a: 'x\"'}", "{a: 'x\"', b: [1.5, null]}", "{a: 1}"),
    ("array", "[1, 2]", "'[1,2]'", "[2, 1]"),
    ("uuid", *(f"{c}0000000-0000-0000-0000-000000000000" for c in "Aab")),
]


def test_values_are_compared_by_their_types(tmp_path: Path) -> None:
    def row(side: int) -> str:
        return "{" + ", ".join(f"c{i}: {value[side]}" for i, value in enumerate(VALUES)) + "}"

    head = f"columns: {{t: {row(0)}}}\ngiven: {{t: [{row(1)}]}}\n"
    steps = "version: 2\nresources: {t: {steps: [{compute: {x: 1}}]}}\n"
    assert outcome(one_case(tmp_path, f"expect: [{row(2)}]", head, steps)) == []
    differences = outcome(one_case(tmp_path, f"expect: [{row(3)}]", head, steps))
    assert [d.split()[:2] for d in differences] == [
        ["TestFailed:", f'"c{i}"'] for i in range(len(VALUES))
    ]


def test_many_differences_are_cut_short(tmp_path: Path) -> None:
    given, wrong = ([{"id": i, "price": i + offset} for i in range(500)] for offset in (0, 1000))
    case = f"given: {{orders: {json.dumps(given)}}}, expect: {json.dumps(wrong)}"
    found = outcome(one_case(tmp_path, case))
    assert found[:2] == [
        "TestFailed: 480 more expected rows and 480 more of the result have no match",
        'TestFailed: "price" is 0.00, not 1000',
    ]
    assert len(found) == 21


def test_a_failure_is_shown_at_its_cell(example: Path) -> None:
    assert assay("test", cwd=example).stdout == "2 cases passed\n"
    edit(example / "transforms/total_fixed.test.yaml", "108.00", "108.01")
    result = assay("test", "transforms/total_fixed.yaml", cwd=example)
    assert result.returncode == 1
    assert result.stdout in (ROOT / "docs/testing.md").read_text()


def test_an_issue_of_the_definition_fails_each_case_unless_it_is_expected(example: Path) -> None:
    shutil.copy(example / "transforms/total.yaml", example / "transforms/total_fixed.yaml")
    edit(example / "transforms/total_fixed.test.yaml", "LostValue", "CurrencyMismatch")
    reply = json.loads(assay("test", "--format", "json", cwd=example).stdout)
    assert [case["passed"] for case in reply["cases"]] == [False, True]
    (issue,) = reply["issues"]
    assert (issue["code"], issue["file"]) == (
        "CurrencyMismatch",
        "transforms/total_fixed.test.yaml",
    )
    assert (issue["related"]["file"], issue["related"]["line"]) == (
        "transforms/total_fixed.yaml",
        7,
    )


def test_the_reports_of_check_apply(example: Path) -> None:
    edit(
        example / "transforms/total_fixed.test.yaml",
        ".00}\n      - {id: 2, total: 108",
        "9}\n      - {id: 2, total: 1",
    )
    one_case(example / "broken", "expect: 1")

    def report(form: str) -> str:
        return str(assay("test", "--format", form, cwd=example).stdout)

    tests = [(t.get("name"), len(t)) for t in ET.fromstring(report("junit")).iter("testcase")]
    assert tests == [
        ("SpecParseError at 3:21", 1),
        ("shipping is converted at the rate of its day", 1),
        ("a day without a rate stops the run", 0),
    ]
    codes = ["SpecParseError", "TestFailed", "TestFailed"]
    assert [note["title"] for note in annotations(report("github"))] == codes
    assert report("github").endswith("1 of 2 cases failed; 1 issue in 1 of 2 files\n")
    assert [result["ruleId"] for result in sarif_run(report("sarif"))["results"]] == codes


def test_each_resource_of_a_definition_has_its_rows(tmp_path: Path) -> None:
    steps = DOUBLE + "  refunds: {steps: [{filter: {gt: [{col: n}, 1]}}]}\n"
    given = "given: {orders: [{price: 1.5}], refunds: [{n: 1}, {n: 2}]}"
    both = f"{given}, expect: {{orders: [{{twice: 3}}], refunds: [{{n: 2}}]}}"
    assert outcome(one_case(tmp_path, both, "", steps)) == []
    assert outcome(one_case(tmp_path, "given: {refunds: [{n: 1}]}, expect: []", "", steps)) == []
    assert outcome(one_case(tmp_path, f"{given}, expect: []", "", steps)) == [
        "SpecParseError: these rows must stand under the name of their resource"
    ]


def test_a_source_gives_only_the_columns(tmp_path: Path, postgres: Postgres, start: Any) -> None:
    table = "CREATE TABLE orders (id int PRIMARY KEY, name text NOT NULL, price numeric);"
    url = postgres.url(postgres.new_database(table + "INSERT INTO orders VALUES (9, 'x', 9)"))
    one_case(
        tmp_path, "expect: [{twice: 0.250, name: null}]", "given: {orders: [{price: 0.125}]}\n"
    )
    assert outcome(tmp_path, "--source", url) == []
    assert outcome(tmp_path, "--server", start(f"shop={url}").address) == []
    assay("snapshot", "--source", url, "--output", tmp_path / "saved.json")
    assert outcome(tmp_path, "--source", "saved.json") == []


def test_a_daemon_gives_the_declarations_that_the_configuration_lacks(
    example: Path, start: Any
) -> None:
    flags = "--server", start("--config", example / "assay.yaml").address
    (example / "transforms/total.test.yaml").write_text("cases: {c: {issue: CurrencyMismatch}}")
    local = shutil.copytree(example, example.with_name("local"))
    (local / "assay.yaml").write_text("catalog: catalog.yaml")
    assert outcome(local, *flags) == []
    (local / "assay.yaml").write_text("connections: {shop: {path: nowhere, declare: {}}}")
    assert outcome(local, "transforms/total.yaml", *flags) == ["TestFailed: there is no issue"]
    assert assay("test", *flags, "--source", "other", cwd=local).returncode == 2


def test_written_columns_need_no_source(tmp_path: Path) -> None:
    declare = "{orders: {price: {currency: EUR}}, other: {a: {unit: count}}}"
    config = f"connections: {{shop: {{path: nowhere/, declare: {declare}}}}}"
    write(tmp_path, {"assay.yaml": config})
    assert outcome(one_case(tmp_path, "expect: [{id: 1}, {id: 2}, {id: 3}]")) == []
    result = assay("test", one_case(tmp_path, "expect: []", GIVEN))
    assert result.returncode == 2
    assert 'give the types of "orders" under "columns"' in result.stderr


PROJECT_CASES = """\
given:
  customers: [{id: c1, country: DE, age: 30}, {id: c2, country: FR, age: 40}]
  orders:
    - {id: o1, customer: c1, amount: 1, placed: 2026-01-05, _load_id: a, _source_row_id: 1, _ingested_at: 2026-02-01 00:00:00}
    - {id: o1, customer: c1, amount: 10, placed: 2026-01-05, _load_id: b, _source_row_id: 2, _ingested_at: 2026-02-02 00:00:00}
    - {id: o2, customer: c2, amount: 5.5, placed: 2026-03-01, _load_id: b, _source_row_id: 3, _ingested_at: 2026-02-02 00:00:00}
    - {id: o3, customer: c2, amount: lots, placed: 2026-03-01, _load_id: b, _source_row_id: 4, _ingested_at: 2026-02-02 00:00:00}
cases:
  tables:
    expect:
      order: [{id: o1, amount: 10}, {id: o2, amount: 5.50}]
      silver.order__reject: [{}]
      mart_orders: [{id: o1, buyer_country: DE}, {id: o2, buyer_country: FR}]
  query:
    query: {metrics: [revenue], by: [buyer_country], where: [ordered_day >= 2026-01-01], order: [revenue desc], limit: 1}
    expect: [{buyer_country: DE, revenue: 10.00}]
  audit:
    given: {customers: [{id: c1, country: DE, age: -1}]}
    issue: AuditFailed
  bad query:
    query: {metrics: [profit]}
    issue: UnknownMember
"""  # noqa: E501


def test_a_projects_tables_and_queries(tmp_path: Path) -> None:
    write(tmp_path, FIRM | {"orders.test.yaml": PROJECT_CASES})
    assert assay("test", tmp_path).stdout == "4 cases passed\n"

    edit(tmp_path / "orders.test.yaml", "revenue: 10.00", "revenue: 11")
    edit(tmp_path / "orders.test.yaml", "mart_orders", "mart_order")
    edit(tmp_path / "orders.test.yaml", "issue: AuditFailed", "expect: {customer: []}")
    assert [issue.split(": ")[::2] for issue in outcome(tmp_path)] == [
        ["UnknownResource", 'the project builds no table "mart_order"'],
        ["TestFailed", '"revenue" is 10.00, not 11'],
        ["AuditFailed", 'audit "customer_age_min" fails'],
    ]


def test_the_manuals_cases_pass(tmp_path: Path) -> None:
    steps, project = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/testing.md").read_text(), re.S)
    assert steps == (ROOT / "docs/examples/shop/transforms/total_fixed.test.yaml").read_text()
    assert outcome(write(tmp_path, shop_project.FILES | {"orders.test.yaml": project})) == []


def test_a_project_converts_by_the_given_rates(tmp_path: Path) -> None:
    rates = "{relation: fx, from: a, to: b, rate: r, valid_from: since, valid_to: until}"
    convert = "[{to_decimal: [12, 2]}, {convert: [USD, EUR, placed]}], currency_in: USD"
    files = {
        "catalog.yaml": f"{shop_project.CATALOG}fx_rates: {rates}\n",
        "map_orders.yaml": shop_project.ORDERS.replace("[trim, {to_decimal: [12, 2]}]", convert),
        "a.test.yaml": "cases: {c: {expect: {order: [{amount: 9}], customer: []}, given: {"
        "fx: [{a: USD, b: EUR, r: 0.9, since: 2026-01-01}],"
        "orders: [{id: 1, total: 10, day: 2026-01-05}]}}}",
    }
    assert outcome(write(tmp_path, shop_project.FILES | files)) == []


def test_cases_are_no_definitions_and_no_part_of_a_project(tmp_path: Path, start: Any) -> None:
    broken = "cases: {resources: steps\nmapping_version: 1"
    write(tmp_path / "shop", shop_project.FILES | {"a.test.yaml": broken})
    write(tmp_path, {"b.test.yml": broken, "assay.yaml": "project: shop"})
    assert assay("check", tmp_path).stdout == "no issues in 6 files\n"
    assert assay("check", *tmp_path.glob("shop/*")).stdout == "no issues in 6 files\n"
    start("--config", tmp_path / "assay.yaml")


def test_testing_nothing_is_a_failure(tmp_path: Path) -> None:
    def complaint(*arguments: str) -> str:
        result = assay("test", *arguments, cwd=tmp_path)
        assert (result.returncode, result.stdout) == (2, "")
        return str(result.stderr)

    write(tmp_path, {"b.yaml": DOUBLE})
    assert "nothing was tested" in complaint()
    assert 'they go in "b.test.yaml"' in complaint("b.yaml")
    (one_case(tmp_path, "expect: []") / "a.yaml").unlink()
    assert 'there is no definition "a.yaml"' in complaint()
