"""Version 2 as an editor sees it: the catalog, the grammar's schema and numbers in a Struct."""

import copy
import json
import random

import jsonschema
import pytest
from harness import Daemon, column, names, steps

KINDS = "bool int16 int32 int64 float32 float64 decimal string bytes date time timestamp"
KINDS = [*KINDS.split(), "timestamptz", "json", "uuid", "array"]
TRANSFORMS = """trim upper lower split_part regex_extract strip_prefix strip_suffix concat enum_map
to_string to_int to_decimal to_bool parse_ts parse_date to_utc coalesce nullif json_path multiply
divide round abs convert"""
SETTINGS = {"precision": 9, "group": 0, "json_path": "$.a", "currency": "EUR"}


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    """Its table has a column of each type, named for it."""
    columns = [column(kind, kind, precision=9, scale=2) for kind in KINDS]
    path = tmp_path_factory.mktemp("kinds") / "kinds.json"
    path.write_text(json.dumps({"resources": {"t": columns}}))
    daemon = Daemon(f"kinds={path}")
    yield daemon
    daemon.stop()


def test_the_catalog_lists_version_1_first(daemon):
    reply = daemon.call("ListTransformFunctions")
    described = daemon.call("DescribeCatalog")["functions"]
    assert reply["grammar_version"] == 2
    assert names(reply["functions"]) == names(described)
    assert [f["since_version"] for f in described] == [1] * 37 + [2] * 21
    assert set(TRANSFORMS.split()) <= set(names(described))
    assert [f["name"] for f in reply["functions"] if f["operator_symbol"] == "÷"] == ["divide"]
    for function in reply["functions"]:
        assert len(function["display_name"]) <= 16 or function["operator_symbol"]
        assert bool(function["returns"]) != function["returns_input"]


def build_call(rng, function, described):
    """As an editor would, from the flags and types. Only the settings come from DescribeCatalog."""
    values = [set(a["logical_types"] or KINDS) for a in function["args"] if not a["is_literal"]]
    shared = rng.choice(sorted(set.intersection(*values))) if function["same_type"] else None
    built = []
    for argument, more in zip(function["args"], described["args"], strict=True):
        kind = rng.choice(argument["logical_types"] or KINDS)
        setting = SETTINGS.get(more["kind"], "x" if kind == "string" else 1)
        if argument["is_literal"]:
            value = rng.choice(more["choices"] or [setting])
        else:
            value = {"col": shared or kind}
        count = rng.choice([1, 3]) if argument["is_variadic"] else 1
        built += [value] * (rng.randrange(2) if argument["is_optional"] else count)
    return {function["name"]: built}


def test_a_call_built_from_the_catalog_is_never_refused_for_its_types(daemon):
    rng = random.Random(1)
    listed = daemon.call("ListTransformFunctions")["functions"]
    for function, described in zip(
        listed, daemon.call("DescribeCatalog")["functions"], strict=True
    ):
        calls = {f"x{i}": build_call(rng, function, described) for i in range(60)}
        report = daemon.check(json.dumps(steps("t", {"compute": calls}, version=2)))
        guardrails = (
            {"ResolutionError", "UnsupportedByTarget"} if "convert" in calls["x0"] else set()
        )
        assert {issue["code"] for issue in report["issues"]} == guardrails, report["issues"][0]


def test_the_filter_is_the_compilers_own_acceptance(daemon):
    functions = daemon.call("ListTransformFunctions")["functions"]
    single = [f["name"] for f in functions if len(f["args"]) == 1]
    for kind in KINDS:
        kept = names(daemon.call("ListTransformFunctions", logical_type=kind)["functions"])
        calls = {name: {name: {"col": kind}} for name in single}
        reply = daemon.validate("t", steps("t", {"compute": calls}, version=2))
        assert set(names(reply["output_columns"])) - set(KINDS) == set(single) & set(kept)


SOUND = steps(
    "t",
    {"declare": {"decimal": {"currency": {"column": "string"}, "tax_basis": "net"}}},
    {"compute": {"x": {"if": [{"col": "bool"}, 1, 2]}}, "where": True, "allow_null": True},
    {"filter": {"not": {"col": "bool"}}},
    {"rename": {"x": "y"}},
    {"drop": ["y"]},
    version=2,
)
PARTS = [None, True, 1, 2, "", "EUR", "net", [], ["y"], {}, {"col": "bool"}, {"unit": "count"}]
KEYS = ["col", "where", "filter", "declare", "allow_null", "unit", "if", "lower", "nope", ""]


def mutate(rng, document):
    containers = [document]
    for container in containers:
        children = container.values() if isinstance(container, dict) else container
        containers += [child for child in children if child and isinstance(child, dict | list)]
    target = rng.choice(containers)
    place = rng.choice(list(target) if isinstance(target, dict) else range(len(target)))
    action = rng.randrange(3)
    if action == 0:
        del target[place]
    else:
        is_new = action == 1 and isinstance(target, dict)
        target[rng.choice(KEYS) if is_new else place] = copy.deepcopy(rng.choice(PARTS))


def test_the_grammar_schema_agrees_with_the_compiler(daemon):
    schema = json.loads(daemon.call("ListTransformFunctions")["grammar_schema"])
    validator, rng, verdicts = jsonschema.Draft202012Validator(schema), random.Random(2), set()
    for _ in range(600):
        document = copy.deepcopy(SOUND)
        mutate(rng, document)
        found = {issue["code"] for issue in daemon.check(json.dumps(document))["issues"]}
        is_well_formed = not found & {"SpecParseError", "UnknownTransformError"}
        assert validator.is_valid(document) == is_well_formed, document
        verdicts.add(is_well_formed)
    assert verdicts == {True, False}


@pytest.mark.parametrize(
    ("literal", "version", "is_valid"),
    [
        (2**53 - 1, 2, True),
        (2**53 + 1, 2, False),
        (-(2**53), 2, False),
        (str(2**53 + 1), 2, True),
        (2**53 + 1, 1, True),
    ],
)
def test_a_struct_cannot_carry_a_large_integer(daemon, literal, version, is_valid):
    definition = steps(
        "t", {"compute": {"x": {"eq": [{"col": "int64"}, literal]}}}, version=version
    )
    reply = daemon.validate("t", definition)
    assert reply["valid"] == is_valid
    assert is_valid or '"9007199254740993"' in reply["issues"][0]["message"]
    assert daemon.check(json.dumps(definition))["valid"]
