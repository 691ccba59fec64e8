"""What the language server says about the files of a model project."""

import pytest
from harness import assay
from lsp import CURSOR, RefusedError, covered, edited, position
from shop_project import write

FILES = {
    "catalog.yaml": """\
catalog_version: 1
vertical: shop
canonical_fields:
  net: {entity: sale, type: "decimal(12,2)", currency: EUR, tax_basis: net, description: Before tax}
  units: {entity: sale, type: int, unit: count}
  each:
    entity: sale
    type: decimal(12,4)
    recipes: [{id: share, requires: [net, units], expr: "net / units"}]
""",
    "entities.yaml": """\
spec_version: 1
entities:
  sale:
    grain: one row per sale
    key: [id]
    fields:
      id: {type: string}
      buyer: {type: string}
      amount: {type: "decimal(12,2)", canonical: net}
      quantity: {type: int, canonical: units}
      price: {type: "decimal(12,4)", canonical: each}
      day: {type: date}
    partition_by: [days(day)]
    quarantine: {retention: 9d}
    quality:
      - rule: expression
        name: sane
        on_fail: flag
        expr: >
          'amount' <> id AND
          Amount >= 0
  customer:
    grain: one row per customer
    key: [id]
    fields:
      id: {type: string}
      country: {type: string}
  other:
    grain: one row per thing
    key: [id]
    fields: {id: {type: string}}
relationships:
  - {name: bought, from: sale, to: customer, via: {buyer: id}, cardinality: many_to_one}
reconcile:
  - {name: r, left: sale.amount, right: sum(sale.amount) by id, tolerance: 0, on_fail: flag}
""",
    "sales.yaml": """\
mapping_version: 1
source: sales
target: sale
key:
  id: {from: $.id}
fields:
  buyer: {from: $.buyer}
  amount: {from: $.total, transform: [trim, {to_decimal: [12, 2]}]}
  quantity: {from: $.units, transform: [to_int]}
  price: {recipe: share, from: {net: $.total, units: $.units}}
  day: {from: $.day, transform: [{parse_date: ISO8601}]}
unmapped: [$._load_id, $._ingested_at, $._source_row_id]
""",
    "customers.yaml": """\
mapping_version: 1
source: customers
target: customer
key: {id: {from: $.id}}
fields: {country: {from: $.country}}
""",
    "metrics.yaml": """\
metrics_version: 1
metrics:
  revenue: {requires: [net], grain: sale, additivity: additive, agg: sum, expr: net}
  home:
    grain: sale
    additivity: additive
    agg: sum
    expr: "CASE WHEN by_country = 'DE' THEN COALESCE(amount, 0) ELSE 0 END"
    filter: [{dimension: by_country, op: ne, values: [FR]}]
  part: {grain: sale, additivity: non_additive, requires_metrics: [home], expr: home * 2}
""",
    "marts.yaml": """\
marts_version: 1
marts:
  sales:
    grain: sale
    base: sale
    flatten: [{via: bought, prefix: by_}, {date: day, role: sold}]
    measures: [revenue, home]
    assert: [{name: small, measure: amount, agg: sum, max: 10, on_fail: flag}]
""",
}
ROWS = {
    "sales.csv": "id,buyer,total,units,day,_load_id,_ingested_at,_source_row_id\n",
    "customers.csv": "id,country\n",
}


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "data", ROWS)
    (tmp_path / "assay.yaml").write_text("connections: {raw: {path: data}}")
    return write(tmp_path / "model", FILES)


@pytest.fixture
def editor(serve):
    return serve()


def marked(name, old, new):
    assert old in FILES[name]
    return FILES[name].replace(old, new, 1)


def at(name, place):
    return marked(name, place.replace(CURSOR, ""), place)


def codes(issues):
    return [issue.get("code") for issue in issues]


def test_an_unsaved_change_shows_in_the_files_that_it_breaks(editor, folder):
    entities, sales = folder / "entities.yaml", folder / "sales.yaml"
    editor.show(entities, marked("entities.yaml", "quantity:", "qty:"))
    [issue] = editor.diagnostics(sales, bool)
    assert covered(FILES["sales.yaml"], issue["range"]) == "quantity"
    editor.show(sales, marked("sales.yaml", "quantity:", "qty:"))
    assert editor.diagnostics(sales) == []
    editor.hide(entities)
    assert codes(editor.diagnostics(sales, bool)) == ["MissingReference"]


def test_the_file_in_hand_is_checked_although_another_is_broken(editor, folder):
    (folder / "customers.yaml").write_text("mapping_version: 1\ntarget: [")
    (folder / "compose.yaml").write_text("services: {}")
    editor.show(folder / "sales.yaml", marked("sales.yaml", "trim", "trmi"))
    assert codes(editor.diagnostics(folder / "customers.yaml")) == ["SpecParseError"]
    assert codes(editor.diagnostics(folder / "sales.yaml")) == ["UnknownTransformError"]
    assert (folder / "compose.yaml").as_uri() not in editor.published

    (folder / "customers.yaml").write_text(FILES["customers.yaml"])
    editor.notify("workspace/didChangeWatchedFiles", changes=[])
    editor.diagnostics(folder / "customers.yaml", lambda issues: not issues)


def test_an_issue_far_from_the_typing_stays_and_moves(editor, folder):
    path = folder / "entities.yaml"
    text = marked("entities.yaml", "{id: {type: string}}", "{id: {type: string, canonical: no}}")
    editor.show(path, text)
    editor.show(folder / "marts.yaml", FILES["marts.yaml"])
    editor.diagnostics(folder / "marts.yaml")
    text = text.replace("country: {", "\n\n      country: {")
    editor.show(path, text)
    [issue] = editor.diagnostics(path)
    assert covered(text, issue["range"]) == "no"


def test_columns_are_checked_against_the_source(editor, folder):
    editor.show(folder / "sales.yaml", marked("sales.yaml", "$.buyer", "$.byer"))
    assert codes(editor.diagnostics(folder / "sales.yaml", bool)) == ["UnknownColumn"]


@pytest.mark.parametrize(
    ("name", "place", "want"),
    [
        ("sales.yaml", "amo‸unt:", "field amount: decimal(12,2), EUR, net\nBefore tax"),
        ("sales.yaml", "to_dec‸imal", "function to_decimal: decimal(12,2)"),
        ("metrics.yaml", "(amo‸unt", "field amount: decimal(12,2), EUR, net"),
        ("metrics.yaml", "COAL‸ESCE", "function coalesce: decimal(12,2), EUR, net"),
        ("marts.yaml", "bou‸ght", "relationship bought: sale to customer, many_to_one"),
    ],
)
def test_hover_gives_type_and_meaning(editor, folder, name, place, want):
    assert editor.ask("hover", folder / name, at(name, place))["contents"]["value"].startswith(want)


def test_hints_follow_each_step_despite_a_half_written_field(editor, folder):
    path, text = folder / "sales.yaml", marked("sales.yaml", "{from: $.buyer}", "{from: ")
    editor.show(path, text)
    hints = editor.request(
        "textDocument/inlayHint",
        textDocument={"uri": path.as_uri()},
        range={"start": position(text, 0), "end": position(text, len(text))},
    )
    found = sorted((h["position"]["line"], h["label"].split(", ")[0]) for h in hints)
    assert found == [(7, "decimal(12,2)"), (7, "string"), (8, "int"), (10, "date")]


@pytest.mark.parametrize(
    ("name", "old", "new", "present", "absent"),
    [
        ("sales.yaml", "[to_int]}", "[to_int, ‸", "abs round to_string", "trim multiply"),
        ("sales.yaml", "[trim,", "[‸,", "trim parse_ts", "abs"),
        ("sales.yaml", "ISO8601", "‸", "ISO8601", "trim"),
        ("sales.yaml", "buyer: {from: $.buyer}", "b‸", "buyer", "amount country"),
        ("sales.yaml", "$.buyer}", "$.‸}", "total units", "country"),
        ("sales.yaml", "$.buyer}", "$.buyer, ‸}", "transform quality", "from type"),
        ("sales.yaml", "{from: $.buyer}", "{‸}", "from recipe", "type"),
        ("sales.yaml", "$.buyer}", "$.buyer, quality: [{rule: ‸", "range unique", "referential"),
        ("sales.yaml", "share", "‸", "share", "net"),
        ("sales.yaml", "target: sale", "target: ‸", "sale customer", "revenue"),
        ("entities.yaml", "canonical: net", "canonical: ‸", "net units", "amount"),
        ("entities.yaml", "many_to_one", "‸", "one_to_one", "sale"),
        ("entities.yaml", "{buyer: id}", "{buyer: ‸}", "country", "amount"),
        ("entities.yaml", "    partition_by: [days(day)]", "    ‸", "dedupe scd", "grain"),
        ("entities.yaml", "Amount >= 0", "‸", "amount day abs", "country"),
        ("metrics.yaml", "COALESCE(amount", "COALESCE(‸", "amount by_country round", "country"),
        ("metrics.yaml", "home * 2", "‸ * 2", "home", "revenue"),
        ("marts.yaml", "revenue, home]", "‸", "revenue home", "sale"),
        ("catalog.yaml", "net / units", "net / ‸", "units", "each"),
    ],
)
def test_completion_offers_what_can_stand_there(editor, folder, name, old, new, present, absent):
    reply = editor.ask("completion", folder / name, marked(name, old, new))
    found = {item["label"] for item in reply["items"]}
    assert found >= set(present.split())
    assert not found & set(absent.split())


@pytest.mark.parametrize(
    ("name", "place", "label", "active"),
    [
        ("sales.yaml", "[12, ‸2]", "to_decimal(precision, scale)", 1),
        ("metrics.yaml", "(amount, ‸0)", "coalesce(value...)", 0),
    ],
)
def test_signature_help_marks_the_argument(editor, folder, name, place, label, active):
    reply = editor.ask("signatureHelp", folder / name, at(name, place))
    assert (reply["signatures"][0]["label"], reply["activeParameter"]) == (label, active)


def test_a_quick_fix_mends_a_name(editor, folder):
    path, text = folder / "marts.yaml", marked("marts.yaml", "revenue", "revenu")
    editor.show(path, text)
    [issue] = editor.diagnostics(path)
    [action] = editor.request(
        "textDocument/codeAction", textDocument={"uri": path.as_uri()}, range=issue["range"]
    )
    assert edited(text, action["edit"]["changes"][path.as_uri()]) == FILES["marts.yaml"]


@pytest.mark.parametrize(
    ("sql", "is_mended"),
    [('"net / unts"', True), ("net / unts", True), ('"net /\n      unts"', False)],
)
def test_a_quick_fix_in_sql_changes_only_the_name(editor, folder, sql, is_mended):
    path, text = folder / "catalog.yaml", marked("catalog.yaml", '"net / units"', sql)
    editor.show(path, text)
    [issue] = editor.diagnostics(path, bool)
    found = editor.request(
        "textDocument/codeAction", textDocument={"uri": path.as_uri()}, range=issue["range"]
    )
    fixed = [edited(text, each["edit"]["changes"][path.as_uri()]) for each in found]
    assert fixed == [text.replace("unts", "units")] * is_mended


@pytest.mark.parametrize(
    ("name", "place", "home", "word", "line"),
    [
        ("sales.yaml", "amo‸unt:", "entities.yaml", "amount", 8),
        ("sales.yaml", "sha‸re", "catalog.yaml", "share", 8),
        ("metrics.yaml", "by_cou‸ntry =", "entities.yaml", "country", 26),
        ("metrics.yaml", "expr: n‸et", "catalog.yaml", "net", 3),
        ("marts.yaml", "ho‸me", "metrics.yaml", "home", 3),
    ],
)
def test_definition_is_found_across_files(editor, folder, name, place, home, word, line):
    found = editor.ask("definition", folder / name, at(name, place))
    assert found["uri"] == (folder / home).as_uri()
    assert (covered(FILES[home], found["range"]), found["range"]["start"]["line"]) == (word, line)


@pytest.mark.parametrize(
    ("name", "place", "count"),
    [
        ("sales.yaml", "amo‸unt:", 7),
        ("customers.yaml", "{cou‸ntry", 4),
        ("customers.yaml", "{i‸d", 4),
        ("marts.yaml", "date: d‸ay", 4),
        ("catalog.yaml", "  n‸et:", 7),
        ("marts.yaml", "ho‸me", 4),
        ("sales.yaml", "target: sa‸le", 13),
    ],
)
def test_a_project_is_still_valid_after_a_rename(editor, folder, name, place, count):
    changes = editor.ask("rename", folder / name, at(name, place), newName="fresh")["changes"]
    assert sum(map(len, changes.values())) == count
    for each, text in FILES.items():
        (folder / each).write_text(edited(text, changes.get((folder / each).as_uri(), [])))
    checked = assay("check", folder)
    assert checked.returncode == 0, checked.stdout


def test_a_rename_reads_the_disk_again(editor, folder):
    editor.ask("hover", folder / "sales.yaml", at("sales.yaml", "amo‸unt:"))
    (folder / "marts.yaml").write_text(text := "\n\n" + FILES["marts.yaml"])
    reply = editor.ask("rename", folder / "sales.yaml", at("sales.yaml", "amo‸unt:"), newName="x")
    [edit] = reply["changes"][(folder / "marts.yaml").as_uri()]
    assert covered(text, edit["range"]) == "amount"


@pytest.mark.parametrize(
    ("new", "why"),
    [
        ("day", "taken"),
        ("Day", "taken"),
        ("_source", "kept for"),
        ("select", "SQL"),
        ("a b", "SQL"),
    ],
)
def test_a_rename_that_would_break_something_is_refused(editor, folder, new, why):
    with pytest.raises(RefusedError, match=why):
        editor.ask("rename", folder / "sales.yaml", at("sales.yaml", "amo‸unt:"), newName=new)


def test_a_rename_does_not_capture_another_name(editor, folder):
    (folder / "metrics.yaml").write_text(marked("metrics.yaml", "(amount, 0)", "(net, 0)"))
    with pytest.raises(RefusedError, match="what some expression reads"):
        editor.ask("rename", folder / "sales.yaml", at("sales.yaml", "quan‸tity:"), newName="net")


def test_a_rename_brings_no_issue(editor, folder):
    place = at("sales.yaml", "quan‸tity:")
    with pytest.raises(RefusedError, match="bring an issue"):
        editor.ask("rename", folder / "sales.yaml", place, newName="sold_month")


def test_a_rename_stays_out_of_a_shared_catalog(editor, folder):
    (folder / "catalog.yaml").rename(folder.parent / "catalog.yaml")
    (folder.parent / "assay.yaml").write_text("catalog: catalog.yaml")
    with pytest.raises(RefusedError, match="catalog that other files share"):
        editor.ask("rename", folder / "sales.yaml", at("sales.yaml", "t: sa‸le"), newName="deal")


def test_a_file_that_may_not_be_read_is_named_and_stops_a_rename(editor, folder, tmp_path_factory):
    elsewhere = write(tmp_path_factory.mktemp("elsewhere"), {"marts.yaml": FILES["marts.yaml"]})
    (folder / "marts.yaml").unlink()
    (folder / "marts.yaml").symlink_to(elsewhere / "marts.yaml")
    with pytest.raises(RefusedError, match="link out of"):
        editor.ask("rename", folder / "sales.yaml", at("sales.yaml", "amo‸unt:"), newName="x")
    notice = editor.diagnostics(folder / "sales.yaml", bool)[-1]
    assert notice["message"].startswith('"marts.yaml" is not read')


@pytest.mark.parametrize("typed", ["Europe/Ber‸", "Europe/‸", "Eur‸ope/Paris"])
def test_an_offer_replaces_every_word_of_a_name(editor, folder, typed):
    text = marked("sales.yaml", "{parse_date: ISO8601}", "{parse_ts: ISO8601}, {to_utc: ZONE}")
    reply = editor.ask("completion", folder / "sales.yaml", text.replace("ZONE", typed))
    [edit] = (item["textEdit"] for item in reply["items"] if item["label"] == "Europe/Berlin")
    written = text.replace("ZONE", typed.replace(CURSOR, ""))
    assert edited(written, [edit]) == text.replace("ZONE", "Europe/Berlin")


@pytest.mark.parametrize("name", FILES)
def test_every_stage_of_typing_gets_answers(editor, folder, name):
    text = FILES[name]
    editor.show(folder / name, text)
    for end in range(len(text)):
        rest = text[end + 4 :] if end % 2 else ""
        editor.ask(
            "hover" if end % 3 == 0 else "completion", folder / name, text[:end] + CURSOR + rest
        )


def test_a_daemon_that_has_forgotten_the_project_is_sent_it_again(serve, start, folder):
    daemon = start(f"raw={folder.parent / 'data'}")
    editor, path = serve("--server", daemon.address), folder / "sales.yaml"
    editor.show(path, FILES["sales.yaml"])
    assert editor.diagnostics(path) == []
    for _ in range(16):
        daemon.call("KeepProject", documents=[{"name": "e.yaml", "text": "spec_version: 1"}])
    editor.show(path, marked("sales.yaml", "buyer:", "byer:"))
    assert codes(editor.diagnostics(path)) == ["MissingReference"]
