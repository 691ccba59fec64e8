"""Recorded answers for step definitions, through the daemon and against PostgreSQL."""

import json
import re
from urllib.parse import unquote

import jsonschema
import pytest
import yaml
from harness import Daemon

# Declares version 2, which the recording refuses.
OWN_VERSION = "grammar-04"


@pytest.fixture(scope="module")
def cases(corpus):
    with (corpus / "steps/cases.jsonl").open(encoding="utf-8") as lines:
        return [case for case in map(json.loads, lines) if case["name"] != OWN_VERSION]


@pytest.fixture(scope="module")
def schemas(corpus):
    return json.loads((corpus / "steps/schemas.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def daemon(schemas, postgres):
    """Has a connection for each schema."""
    daemon = Daemon(
        *(
            f"{name}={postgres.url(postgres.new_database(schema['postgres_ddl']))}"
            for name, schema in schemas.items()
        )
    )
    yield daemon
    daemon.stop()


def quoted(match):
    name = unquote(match[1]).replace("~1", "/").replace("~0", "~")
    escaped = (
        c if c.isprintable() and c not in '"\\' else json.dumps(c, ensure_ascii=True)[1:-1]
        for c in name
    )
    return f'["{"".join(escaped)}"]'


def plain(path):
    """A recorded grammar path, without the escapes that its JSON Schema library added."""
    path = re.sub(r"(compute|rename|resources)\[(\d+)\]", r'\1["\2"]', path)
    return re.sub(r'\["([^"]*)"\]', quoted, path)


def outputs(columns):
    keys = ("name", "logical_type", "is_nullable", "is_primary_key")
    return [{key: column[key] for key in keys} for column in columns]


def test_every_answer_is_the_recorded_one(cases, daemon):
    assert cases
    for case in cases:
        reply = daemon.validate(case["resource"], case["transform"], case["schema"])
        paths = [issue["field"] for issue in reply["issues"]]
        types = [(entry["path"], entry["logical_type"]) for entry in reply["expression_types"]]
        assert reply["valid"] == case["valid"], case["name"]
        if case.get("grammar_failure"):
            assert set(paths) == set(map(plain, case["issue_paths"])), case["name"]
        else:
            assert paths == case["issue_paths"], case["name"]
        assert outputs(reply["output_columns"]) == case["output_columns"], case["name"]
        assert types == list(case["expression_types"].items()), case["name"]


def test_connect_json_agrees_with_grpc(cases, daemon):
    for case in cases:
        request = {
            "sourceConnectionId": case["schema"],
            "resource": case["resource"],
            "transform": case["transform"],
        }
        reply = daemon.connect("ValidateTransform", request)
        expected = daemon.validate(case["resource"], case["transform"], case["schema"])
        assert sorted(reply.get("issues", []), key=str) == sorted(expected["issues"], key=str)
        assert [c["name"] for c in reply.get("outputColumns", [])] == [
            c["name"] for c in expected["output_columns"]
        ], case["name"]


def test_yaml_and_json_texts_give_the_recorded_issues(cases, daemon):
    for case in cases:
        if case["resource"] not in (case["transform"].get("resources") or ()):
            continue
        fields = {"source_connection_id": case["schema"], "resource": case["resource"]}
        expected = daemon.validate(case["resource"], case["transform"], case["schema"])
        texts = {
            "steps.json": json.dumps(case["transform"]),
            "steps.yaml": yaml.dump(case["transform"], default_style='"', allow_unicode=True),
        }
        for name, text in texts.items():
            paths = [issue["path"] for issue in daemon.check(text, name, **fields)["issues"]]
            assert sorted(paths) == sorted(i["field"] for i in expected["issues"]), (
                case["name"],
                name,
            )


def test_the_grammar_schema_agrees_with_the_compiler(cases, daemon):
    schema = json.loads(daemon.call("ListTransformFunctions")["grammar_schema"])
    jsonschema.Draft202012Validator.check_schema(schema)
    validator = jsonschema.Draft202012Validator(schema)
    for case in cases:
        is_well_formed = not case.get("grammar_failure")
        assert validator.is_valid(case["transform"]) == is_well_formed, case["name"]


def test_postgres_types_are_the_recorded_ones(schemas, daemon):
    for name, schema in schemas.items():
        columns = daemon.columns(schema["resource"], name)
        assert outputs(columns) == outputs(schema["columns"])
        assert [(c["precision"], c["scale"]) for c in columns] == [
            (c.get("precision", 0), c.get("scale", 0)) for c in schema["columns"]
        ]
