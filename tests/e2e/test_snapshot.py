"""A schema snapshot as a source."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import Daemon, column, names, refusal, steps

KINDS = [
    *("bool", "int16", "int32", "int64", "float32", "float64", "decimal", "string", "bytes"),
    *("date", "time", "timestamp", "timestamptz", "json", "uuid", "array"),
]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("saved") / "saved.json"


@pytest.fixture(scope="module")
def daemon(path):
    daemon = Daemon(f"saved={path}")
    yield daemon
    daemon.stop()


def save(path, **resources):
    path.write_text(json.dumps({"resources": resources}))


def test_resources_and_their_columns(daemon, path):
    save(path, b=[column(kind, kind) for kind in KINDS], a=[], B=[column("id", "uuid", key=True)])
    assert daemon.resources() == ["B", "a", "b"]
    listed = daemon.call("ListResources", with_columns=True)["resources"]
    assert [(r["name"], [c["logical_type"] for c in r["columns"]]) for r in listed] == [
        ("B", ["uuid"]),
        ("a", []),
        ("b", KINDS),
    ]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, {"is_nullable": True, "is_primary_key": False, "precision": 0, "scale": 0}),
        ({"is_primary_key": True}, {"is_nullable": False, "is_primary_key": True}),
        ({"is_nullable": False}, {"is_nullable": False, "is_primary_key": False}),
        ({"precision": 38, "scale": 9}, {"precision": 38, "scale": 9}),
        ({"precision": 39, "scale": 9}, {"precision": 0, "scale": 0}),
        ({"native_type": "NUMBER", "comment": "not ours"}, {"native_type": "NUMBER"}),
    ],
)
def test_what_a_column_may_say(daemon, path, given, expected):
    save(path, t=[{"name": "a", "logical_type": "decimal", **given}])
    (found,) = daemon.columns("t")
    assert {key: found[key] for key in expected} == expected


def test_a_missing_column_names_the_snapshot_and_a_change_is_seen(daemon, path):
    save(path, orders=[column("total", "int64")])
    transform = steps("orders", {"drop": ["coupon"]})
    assert "saved.json" in daemon.validate("orders", transform)["issues"][0]["message"]
    assert "saved.json" in refusal(daemon.columns, "coupons").message
    save(path, orders=[column("coupon", "string")])
    assert daemon.validate("orders", transform)["valid"]


def test_rewrites_of_the_same_size_and_time_are_seen(daemon, path):
    for i in range(100, 300):
        save(path, t=[column(f"c{i}", "bool")])
        os.utime(path, (0, 0))
        assert names(daemon.columns("t")) == [f"c{i}"]


def test_callers_see_whole_files_while_it_is_replaced(daemon, path):
    def replace(i):
        save(path.with_suffix(".new"), t=[column(f"{i}{end}", "bool") for end in "ab"])
        path.with_suffix(".new").replace(path)

    replace(0)
    with ThreadPoolExecutor(8) as threads:
        calls = []
        for i in range(200):
            replace(i)
            calls.append(threads.submit(daemon.columns, "t"))
    for i, call in enumerate(calls):
        a, b = names(call.result())
        assert int(a[:-1]) == int(b[:-1]) >= i


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "saved.json:1:1: invalid JSON"),
        ('{"tables": {}}', "saved.json:1:2: "),
        ('{"resources": {"t": [\n{"name": "a", "logical_type": "text"}]}}', "saved.json:2:"),
        ('{"resources": {"t": [{"name": "a"}]}}', "logical_type"),
        (json.dumps({"resources": {"t": [column("a", "bool")] * 2}}), "two columns"),
        (json.dumps({"resources": {"t": [column("a", "bool", is_nulable=1)]}}), "is_nullable"),
        (None, "cannot read saved.json"),
    ],
)
def test_a_broken_file_is_an_error_until_it_is_mended(daemon, path, text, words):
    save(path, t=[])
    assert daemon.resources() == ["t"]
    if text is None:
        path.unlink()
    else:
        path.write_text(text)
    error = refusal(daemon.columns, "t")
    assert error.code == ("unavailable" if text is None else "failed_precondition")
    assert words in error.message
    save(path, u=[])
    assert daemon.resources() == ["u"]
