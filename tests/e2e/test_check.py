"""Check: named texts in, and issues with their places and edits out."""

import json

import pytest
from harness import Daemon, column, names, refusal, steps

HEAD = "version: 1\nresources:\n  orders:\n    steps:\n"
STEP = 'resources["orders"].steps[0]'


def with_step(step):
    return f"{HEAD}      - {step}\n"


def covered(text, span):
    return text.encode()[span["start"]["offset"] : span["end"]["offset"]].decode()


def edited(text, edit):
    data, span = text.encode(), edit["span"]
    before, after = data[: span["start"]["offset"]], data[span["end"]["offset"] :]
    return before.decode() + edit["new_text"] + after.decode()


@pytest.mark.parametrize(
    ("text", "code", "place"),
    [
        (with_step("drop: [nmae]"), "UnknownColumn", "nmae"),
        (with_step("drop: ['nmae']").replace("\n", "\r\n"), "UnknownColumn", "nmae"),
        ("\ufeff" + with_step("rename: {emial: mail}"), "UnknownColumn", "emial"),
        (with_step("compute: {😀: {lowr: {col: name}}}"), "UnknownTransformError", "lowr"),
        (with_step("dorp: [name]"), "SpecParseError", "dorp"),
        (with_step("rename: {name: 2024}"), "SpecParseError", "2024"),
        (with_step("drop: [name]").replace("orders", "ordres"), "UnknownResource", "ordres"),
        (json.dumps(steps("orders", {"drop": ["nmae"]}), indent=1), "UnknownColumn", "nmae"),
    ],
)
def test_an_edit_mends_the_text(shop, text, code, place):
    (issue,) = shop.check(text)["issues"]
    assert (issue["code"], covered(text, issue["span"]).strip("'\"")) == (code, place)
    assert issue["message"] and issue["fix"]
    assert shop.check(edited(text, issue["edit"]))["issues"] == []


@pytest.mark.parametrize(
    ("step", "code", "path"),
    [
        ("drop: [nothing_like_it]", "UnknownColumn", ".drop[0]"),
        ("drop: [id]", "KeyColumnChange", ".drop[0]"),
        ("rename: {name: email}", "ColumnConflict", '.rename["name"]'),
        ("compute: {_filament_a: 1}", "ReservedName", '.compute["_filament_a"]'),
        ("compute: {a: {lower: {col: id}}}", "TypeCheckError", '.compute["a"].lower[0]'),
        ("compute: {a: {replace: {col: name}}}", "InvalidArgument", '.compute["a"]'),
        (
            "compute: {a: {regex_match: [{col: name}, (]}}",
            "InvalidPattern",
            '.compute["a"].regex_match[1]',
        ),
    ],
)
def test_an_issue_with_no_one_right_edit_has_none(shop, step, code, path):
    (issue,) = shop.check(with_step(step))["issues"]
    assert (issue["code"], issue["path"], issue["span"]["start"]["line"]) == (code, STEP + path, 5)
    assert "edit" not in issue


@pytest.mark.parametrize(
    ("name", "text", "key"),
    [
        (
            "a.yaml",
            with_step(
                "compute:\n          email: {lower: {col: email}}"
                "\n          email: {trim: {col: email}}"
            ),
            "email",
        ),
        ("a.yaml", with_step("drop: [name]") + "version: 1\n", "version"),
        (
            "a.json",
            json.dumps(steps("orders", {"compute": {"total": 1, "b": 2}})).replace(
                '"b"', '"total"'
            ),
            "total",
        ),
    ],
)
def test_a_key_written_twice_locates_both(shop, name, text, key):
    (issue,) = shop.check(text, name)["issues"]
    second, first = issue["span"], issue["related"]["span"]
    assert covered(text, first).strip('"') == covered(text, second).strip('"') == key
    assert first["start"]["offset"] < second["start"]["offset"]


def test_a_key_written_twice_in_a_json_request_is_an_issue(shop):
    transform = steps("orders", {"compute": {"a": 1, "b": 2}})
    body = json.dumps({"resource": "orders", "transform": transform}).replace('"b"', '"a"')
    (issue,) = shop.connect("ValidateTransform", body.encode())["issues"]
    assert issue["field"] == f'{STEP}.compute["a"]' and "twice" in issue["message"]


def test_positions_after_text_that_is_not_ascii(shop):
    before = "{version: 1, resources: {orders: {steps: [{compute: {\n"
    (issue,) = shop.check(before + 'label: {concat: ["Größe 😀", {col: nmae}]}\n}}]}}}')["issues"]
    assert issue["span"] == {
        "start": {"line": 2, "column": 35, "utf16_column": 36, "offset": len(before) + 39},
        "end": {"line": 2, "column": 39, "utf16_column": 40, "offset": len(before) + 43},
    }


def test_every_resource_is_compiled_and_a_missing_one_is_an_issue(shop):
    text = with_step("drop: [nmae]") + "  absent:\n    steps: [{drop: [a]}]\n"
    assert [(i["code"], i["path"]) for i in shop.check(text)["issues"]] == [
        ("UnknownColumn", f"{STEP}.drop[0]"),
        ("UnknownResource", 'resources["absent"]'),
    ]
    assert [i["code"] for i in shop.check(text, resource="orders")["issues"]] == ["UnknownColumn"]
    assert [i["code"] for i in shop.check(text, resource="other")["issues"]] == ["UnknownResource"]


@pytest.mark.parametrize("resource", ["", "orders\0", "Orders", "../orders", "*"], ids=repr)
def test_a_name_that_the_source_does_not_list_is_missing(shop, resource):
    report = shop.check(json.dumps(steps(resource, {"compute": {"a": 1}})))
    assert [issue["code"] for issue in report["issues"]] == ["UnknownResource"]


def test_types_come_only_when_asked_for(shop):
    text = with_step("compute: {cost: {col: price}}")
    assert shop.check(text)["outputs"] == shop.check(text)["expressions"] == []
    report = shop.check(text, with_types=True)
    (output,), (expression,) = report["outputs"], report["expressions"]
    assert (output["name"], names(output["columns"])[-1]) == ("orders", "cost")
    for typed in (output["columns"][-1], expression):
        assert (typed["logical_type"], typed["precision"], typed["scale"]) == ("decimal", 12, 2)
    assert expression["path"] == f'{STEP}.compute["cost"]'


def test_many_documents_are_answered_in_order(shop):
    texts = [with_step("drop: [name]"), with_step("drop: [nmae]"), "a: ["]
    documents = [{"name": f"{i}.yaml", "text": texts[i % 3]} for i in range(1500)]
    reply = shop.call("Check", documents=documents)
    assert not reply["valid"]
    assert [(d["name"], d["valid"], len(d["issues"])) for d in reply["documents"]] == [
        (f"{i}.yaml", i % 3 == 0, int(i % 3 > 0)) for i in range(1500)
    ]
    assert shop.call("Check", documents=documents[::3])["valid"]


@pytest.mark.parametrize(
    ("text", "may_skip", "found", "valid"),
    [
        ("services: {}", True, "", True),
        ("services: {}", False, "steps", False),
        (with_step("drop: [nmae]"), True, "steps", False),
    ],
)
def test_skipping_what_is_no_definition(shop, text, may_skip, found, valid):
    reply = shop.call("Check", documents=[{"text": text, "skip_if_unrecognized": may_skip}])
    assert (reply["documents"][0]["format"], reply["valid"]) == (found, valid)


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({}, "invalid_argument"),
        ({"documents": [{"text": "a", "data": "YQ=="}]}, "invalid_argument"),
        ({"documents": [{"text": HEAD}], "source_connection_id": "nothing"}, "not_found"),
    ],
)
def test_errors(shop, fields, code):
    assert refusal(shop.call, "Check", **fields).code == code


def test_a_name_is_never_opened(shop, tmp_path):
    (tmp_path / "a.yaml").write_text(with_step("drop: [name]"))
    (issue,) = shop.check("", str(tmp_path / "a.yaml"))["issues"]
    assert "empty" in issue["message"]


@pytest.fixture(scope="module")
def two_sources(tmp_path_factory):
    """Each has `orders`, whose one column is named for the source."""
    folder = tmp_path_factory.mktemp("two")
    for name in ("a", "b"):
        resources = {"orders": [column(name, "string")]}
        (folder / f"{name}.json").write_text(json.dumps({"resources": resources}))
    (folder / "assay.yaml").write_text(
        "connections: {a: {schema: a.json}, b: {schema: b.json}}\n"
        'files: {"./t/*.yaml": {source: a}, "t/**/*.y*ml": {source: b},\n'
        '  "**/v/**/v/**/v/**/w/**": {source: a}}\n'
    )
    daemon = Daemon(cwd=folder)
    yield daemon
    daemon.stop()


@pytest.mark.parametrize(
    ("name", "of_request", "of_document", "source"),
    [
        ("t/x.yaml", "", "", "a"),
        ("t/x.yml", "", "", "b"),
        ("t/u/v/x.yaml", "", "", "b"),
        ("t/x.yaml", "b", "", "b"),
        ("t/x.yml", "b", "a", "a"),
        ("u/t/x.yaml", "", "", None),
        ("t", "", "", None),
        ("u/v/v/u/v/w/x/y", "", "", "a"),
        ("v/v/v/w", "", "", None),
        pytest.param("v/" * 2000, "", "", None, id="many ways to fail"),
    ],
)
def test_which_source_a_document_gets(two_sources, name, of_request, of_document, source):
    text = with_step("compute: {z: 1}")
    fields = {
        "documents": [{"name": name, "text": text, "source_connection_id": of_document}],
        "source_connection_id": of_request,
        "with_types": True,
    }
    if source:
        (report,) = two_sources.call("Check", **fields)["documents"]
        assert names(report["outputs"][0]["columns"]) == [source, "z"]
    else:
        assert refusal(two_sources.call, "Check", **fields).code == "not_found"
