"""The browser editor, in Chromium against a real daemon."""

import csv
import json
import re
import shutil
import socket
import textwrap

import pytest
import yaml
from browser import Editor, chromium
from harness import ROOT, Daemon, until
from selenium.webdriver import ActionChains, Keys

MARKUP = '<img src=x onerror="document.title=1">'
ODD_NAMES = [MARKUP, "no", "007", "a: b, #c", "__proto__", "it\x92s", "Größe 😀"]
HEAD = "version: 2\nresources:\n  orders:\n    steps:\n"
NAMES = ".columns tbody bdi"


@pytest.fixture(scope="module")
def browser():
    with chromium() as driver:
        yield driver


@pytest.fixture(scope="module")
def config(tmp_path_factory, snapshot):
    """The shipped example, with a custom function, a table of odd names and a second connection."""
    folder = tmp_path_factory.mktemp("editor") / "shop"
    shutil.copytree(ROOT / "docs/examples/shop", folder)
    with (folder / "data/odd.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([ODD_NAMES, [MARKUP, "null", "", "w", "x", "y", "z"]])
    with (folder / "catalog.yaml").open("a") as file:
        file.write(
            "functions:\n  shout: {args: [{name: s, type: string}], body: {upper: {arg: s}}}"
        )
    with (folder / "assay.yaml").open("a") as file:
        file.write(f"  snapshot: {{schema: {snapshot}}}\n")
    return folder / "assay.yaml"


@pytest.fixture(scope="module")
def daemon(config):
    daemon = Daemon("--config", config)
    yield daemon
    daemon.stop()


@pytest.fixture
def visit(browser):
    """Opens a daemon's page as a new visitor. Its script must throw nothing and reach nowhere."""
    yield lambda daemon: Editor(browser, daemon.port)
    browser.get("about:blank")
    # The browser logs each refused call, and its own styling of text typed over a selection.
    log = [entry for entry in browser.get_log("browser") if entry["source"] != "network"]
    assert [entry for entry in log if "Applying inline style" not in entry["message"]] == []


@pytest.fixture
def page(visit, daemon):
    page = visit(daemon)
    page.pick("Resource", "orders")
    page.expect(NAMES, "id", "placed_on", "country", "quantity", "amount", "shipping")
    return page


def definition(items):
    return HEAD + textwrap.indent(textwrap.dedent(items).lstrip("\n"), " " * 6)


def steps_of(page):
    return yaml.safe_load(page.draft("shop"))["resources"]["orders"]["steps"]


def open_step(page, text, index=0):
    page.paste(text)
    page.pick("Step to describe", f"After step {index + 1}")
    page.click("Steps")


def column_of(side, index):
    return f".rows [aria-label={side}] tbody td:nth-child({index})"


def test_the_page_needs_no_token_and_is_confined_to_its_origin(start, snapshot):
    daemon = start(f"shop={snapshot}", env={"ASSAY_TOKEN": "secret"})
    index = daemon.http("GET", "/")
    links = re.findall(r'(?:href|src)="(.*?)"', index.data.decode())
    files = [index, *(daemon.http("GET", f"/{link}") for link in links)]
    assert [(f.status, f.headers.get_content_type()) for f in files] == [
        (200, kind) for kind in ["text/html", "image/svg+xml", "text/css", "text/javascript"]
    ]
    policy = index.headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'none'") and not re.search(r"unsafe|\*|http", policy)
    assert daemon.http("HEAD", "/").status == 200
    assert daemon.http("POST", "/", b"").status == 401
    foreign = daemon.http("GET", "/", headers={"Host": "foreign.example"})
    assert (foreign.status, b"allowed_hosts" in foreign.data) == (403, True)


def test_the_pages_code_names_no_function(daemon):
    functions = {function["name"] for function in daemon.call("DescribeCatalog")["functions"]}
    for path in (ROOT / "client/web/src").rglob("*.ts*"):
        assert not functions & set(re.findall(r'"(\w+)"', path.read_text())), path


def test_every_kind_of_step_is_built_from_pickers(page):
    page.pick("Add step", "Rename")
    page.pick("Add column", "country")
    page.fill("New name of country", "market")

    page.pick("Add step", "Compute")
    page.fill("Column name", "each")
    page.pick("each", "amount")
    page.pick("Apply a function to each", "divide")
    page.pick("Right", "quantity")
    page.pick("Apply a function to each", "round")
    page.click("Places")
    page.fill("Places", "2")
    page.click("Condition")
    page.pick("Left", "market")
    page.pick("Right", "FR!")
    page.fill("Right value", "FR")

    page.pick("Add step", "Declare")
    page.pick("Add column", "id")
    page.pick("Add meaning", "count")

    page.pick("Add step", "Filter")
    page.pick("Condition", "gte")
    page.pick("Right", "1002")

    page.pick("Add step", "Drop")
    page.pick("Add column", "shipping")

    page.expect(NAMES, "id", "placed_on", "market", "quantity", "amount", "each", "shipping")
    page.expect(".verdict", "No issues")
    assert page.draft("shop") == definition("""
        - rename: {country: market}
        - compute:
            each: {round: [{divide: [{col: amount}, {col: quantity}]}, 2]}
          where: {eq: [{col: market}, FR]}
        - declare: {id: {unit: count}}
        - filter: {gte: [{col: id}, 1002]}
        - drop: [shipping]
        """)


def test_pickers_offer_what_fits_the_type_the_step_and_the_version(page):
    def offered(picker):
        page.settle()
        page.click(picker)
        page.find(".menu")
        options = page.texts(".menu bdi") + page.texts(".menu code")
        page.press(Keys.ESCAPE)
        return set(options)

    text = definition("""
        - rename: {country: market}
        - compute: {x: {lower: {col: market}}}
        - compute: {later: a}
        """)
    open_step(page, text, 1)
    assert offered("Value") & {"market", "country", "amount", "later"} == {"market"}
    functions = {"trim", "split_part", "shout", "abs"}
    assert offered("Apply a function to x") & functions == {"trim", "split_part", "shout"}

    open_step(page, text.replace("version: 2", "version: 1"), 1)
    assert offered("Apply a function to x") & functions == {"trim"}
    assert offered("Add step") == {"Compute", "Rename", "Drop", ""}


def test_every_function_starts_as_a_call_that_compiles(visit, start):
    daemon = start("--config", ROOT / "docs/examples/reference/assay.yaml")
    page = visit(daemon)
    (connection,) = daemon.call("ListConnections")["connections"]
    page.pick("Resource", "orders")
    open_step(page, definition("- compute: {x: {col: name}}\n"))
    page.settle()
    refused = []
    for function in daemon.call("DescribeCatalog")["functions"]:
        page.click("x")
        page.devtools("Input.insertText", text=function["name"])
        page.press(Keys.ENTER)
        text = page.draft(connection["id"])
        assert f"x: {{{function['name']}: " in text
        if daemon.check(text)["issues"]:
            refused.append(function["name"])
        page.press("z", holding=Keys.CONTROL)
    assert refused == ["convert"]  # Nothing declares a currency for it to start from.


def test_arguments_come_and_go_and_a_call_can_be_unwrapped(page):
    open_step(page, definition("- compute: {x: {enum_map: [{col: country}, DE, EU]}}\n"))
    page.click("Add pair")
    page.fill("From", "NO")
    page.fill("To", "1")
    assert '{enum_map: [{col: country}, DE, EU, NO, "1"]}' in page.draft("shop")
    page.find("[aria-label='Remove To']").click()
    assert '{enum_map: [{col: country}, NO, "1"]}' in page.draft("shop")
    page.pick("x", "Keep only")
    page.pick("Add column", "amount")
    page.click("Unreadable values become null")
    assert steps_of(page) == [
        {"compute": {"x": {"col": "country"}, "amount": {"col": "amount"}}, "allow_null": True}
    ]


def test_switching_changes_nothing_and_pickers_keep_comments_and_digits(page):
    text = "# top\n" + definition("""
        # first
        - filter: {lt: [{col: id},   9007199254740993]} # big
        # second
        - compute:
            # entry
            x:
              mul:
                # left
                - {col: amount} # amount
                - 1.10 # rate
        """)
    open_step(page, text, 1)
    page.expect(".comment", "first", "second")
    page.click("YAML")
    page.click("Steps")
    assert page.draft("shop") == text

    page.pick("x", "sub")
    page.pick("Apply a function to Left", "abs")
    page.click("Move up")
    page.expect(".comment", "second", "first")
    page.expect(".verdict", "No issues")
    draft = page.draft("shop")
    assert sorted(re.findall(r"# \w+", draft)) == sorted(re.findall(r"# \w+", text))
    assert "1.10" in draft and "9007199254740993]} # big" in draft
    assert steps_of(page)[0] == {"compute": {"x": {"sub": [{"abs": {"col": "amount"}}, 1.1]}}}

    page.click("YAML")
    page.find(".cm-content").click()
    page.press("zzz", holding=Keys.CONTROL)
    assert page.draft("shop") == text


@pytest.mark.parametrize(
    "text",
    [
        '{"resources": {"orders": {"steps": [{"drop": ["id"]}, {"drop": ["amount"]}]}},'
        ' "version": 2}',
        "resources:\n  orders:\n    steps:\n    - {drop: [id]} # a\n    - drop:\n      - amount\n"
        "version: 2\n",
        definition("- drop: [id]\n- drop: [amount]\n- compute: {x: {lower: [\n"),
    ],
    ids=["json", "version last", "half written"],
)
def test_the_columns_after_each_step(page, text):
    page.paste(text)
    page.expect_part(".cm-line", "amount")
    page.pick("Step to describe", "After step 1")
    page.expect(".columns .removed bdi", "id")
    page.pick("Step to describe", "After step 2")
    page.expect(NAMES, "placed_on", "country", "quantity", "shipping", "amount")
    page.expect(".columns .removed bdi", "amount")


def test_an_issue_after_non_ascii_text_is_marked_and_fixed(page):
    text = definition('- compute: {label: {concat: ["Größe 😀", {col: cuontry}]}}\n')
    page.paste(text)
    page.expect(".cm-lintRange-error", "cuontry")
    page.click("Steps")
    page.pick("Step to describe", "After step 1")
    page.expect(".step .invalid", "cuontry")
    page.expect(".entry .issues strong", 'unknown column "cuontry"')
    page.click("Change cuontry to country")
    page.expect(".verdict", "No issues")
    assert page.draft("shop") == text.replace("cuontry", "country")


def test_mixed_currencies_are_fixed_in_one_click(page):
    example = ROOT / "docs/examples/shop/transforms"
    page.paste((example / "total.yaml").read_text())
    page.click('Convert "shipping" to EUR as of "placed_on"')
    page.expect(".verdict", "No issues")
    assert page.draft("shop").endswith((example / "total_fixed.yaml").read_text())


def test_text_that_pickers_cannot_edit_leads_to_its_line(page):
    page.paste(definition("- compute:\n    a: 1\n    a: 2\n"))
    page.click("Steps")
    page.expect("#definition .empty strong", "Mend this in the YAML tab")
    page.click("Line 7")
    page.expect(".cm-focused .cm-activeLine", "a: 2")


@pytest.mark.parametrize(
    "text",
    [
        definition("- filter: " + "{not: " * 400 + "true" + "}" * 400),
        definition("- filter: " + "[" * 600),
        definition("-\n- 3\n- {drop: 1}\n- compute: {a, b: [], c: {}, d: {lower}}\n"),
        definition("- declare: {id: 3}\n  where:\n- rename: {[a]: {}}\n"),
        "- a list\n",
    ],
    ids=["deep", "unclosed", "not steps", "not entries", "no definition"],
)
def test_a_malformed_draft_is_shown_and_survives_a_reload(page, text):
    page.paste(text)
    page.click("Steps")
    page.driver.refresh()
    page.find(".faulty")
    for index in range(len(page.texts(".step"))):
        page.find(f"#step-{index}").click()
        page.find(".form")
    assert page.draft("shop") == text


def test_json_and_aliases_stay_valid_under_the_pickers(page):
    open_step(page, json.dumps(yaml.safe_load(definition("- drop: [id]")), indent=2))
    page.pick("Add column", "amount")
    assert page.draft("shop").endswith('      - "drop": ["id", amount]\n')

    text = definition("- filter: &big {gt: [{col: amount}, 1]}\n- filter: *big\n")
    open_step(page, text)
    page.pick("Condition", "gte")
    page.click("Move down")
    page.expect_part(".notice", "alias")
    assert page.draft("shop") == text.replace("gt", "gte")


def test_types_and_meanings_show_at_each_expression(page):
    page.paste(definition("- compute:\n    x: {mul: [{col: amount}, {col: quantity}]}"))
    assert page.find("[data-type]").get_attribute("data-type") == "decimal(31,2) · EUR net"
    page.press(Keys.LEFT * 5)
    page.expect(".yaml footer", "int64 count")
    token = page.wait("() => all('.cm-line span').find((s) => s.textContent === 'mul')")
    ActionChains(page.driver).move_to_element(token).perform()
    page.expect(".cm-tooltip .type", "decimal(31,2) · EUR net")
    page.click("Steps")
    page.expect(".form .type", "decimal(31,2) EUR net", "decimal(12,2) EUR net", "int64 count")


def test_completion_knows_the_columns_at_the_step(page):
    page.paste(definition("- rename: {country: market}\n- filter: "))
    page.settle()
    page.press("{is_nu")
    page.expect(".cm-completionLabel", "is_null")
    page.press("ll: {col: mar")
    page.expect(".cm-completionLabel", "market")


def test_rows_before_and_after_a_step_and_a_row_that_fails(page):
    text = definition("""
        - filter: {gt: [{col: quantity}, 1]}
        - compute: {twice: {mul: [{col: amount}, 2]}}
        - compute: {code: {to_int: {col: country}}}
        """)
    open_step(page, text)
    page.expect(column_of("After", 1), "2", "5")
    page.expect(".dropped td:first-child", "1")
    page.find("#step-1").click()
    page.expect(column_of("Before", 1), "59.80", "1249.95")
    page.expect(".rows td.new", "119.60", "2499.90")
    page.find("#step-2").click()
    page.expect_part("#results .empty", "Line 7")
    page.expect(".verdict", "No issues")


def test_the_sql_of_each_dialect(page, daemon):
    text = definition("- compute: {x: {sha1: {col: country}}}\n")
    page.paste(text)
    page.click("SQL")
    for label, dialect in ("Trino", "trino"), ("DuckDB", "duckdb"):
        page.click(label)
        request = {"documents": [{"text": text}], "source_connection_id": "shop"}
        (query,) = daemon.call("Compile", dialect=dialect, **request)["queries"]
        page.expect(".sql", " ".join(query["sql"].split()))
    page.click("PostgreSQL")
    page.expect_part("#results .empty", "sha1")


def test_lineage_follows_columns_through_steps(page):
    text = definition("""
        - rename: {quantity: n}
        - compute: {total: {mul: [{col: amount}, {col: n}]}}
        - drop: [id, placed_on, country, n, amount]
        """)
    page.paste(text)
    page.click("Lineage")
    page.expect(".lineage ul:last-child bdi", "shipping", "total")
    page.expect(".lineage .unseen", "from shipping", "from quantity, amount")
    ActionChains(page.driver).move_to_element(page.find(".lineage li:nth-child(2)")).perform()
    assert page.wait("() => all('path.lit').length === 1 && all('path.dim').length === 2")


def test_a_wide_table_shows_what_a_step_touches_first(visit, start, tmp_path):
    lines = (",".join(f"{letter}{i}" for i in range(200)) for letter in "cv")
    (tmp_path / "orders.csv").write_text("\n".join(lines))
    (tmp_path / "assay.yaml").write_text("connections: {shop: {path: orders.csv, preview: true}}")
    page = visit(start(cwd=tmp_path))
    lines = (f"- compute: {{u{i}: {{upper: {{col: c{150 + i}}}}}}}\n" for i in range(50))
    open_step(page, definition("".join(lines)), 49)
    page.expect(".step small", *(f"{201 + i} columns" for i in range(49)))
    page.expect(column_of("After", 1), "V199")
    page.pick("Value", "c180")
    page.expect(column_of("After", 1), "V180")
    page.fill("Find a column", "c123")
    page.expect(".rows td", "v123", "v123")


def test_names_and_cells_stay_text(page):
    page.pick("Resource", "odd")
    page.expect(NAMES, *ODD_NAMES)
    page.expect(".rows [aria-label=After] td", MARKUP, "null", "null", "w", "x", "y", "z")
    assert len(page.texts(".rows [aria-label=After] i")) == 1  # The other is the word.
    page.click("Lineage")
    page.pick("Add step", "Drop")
    for name in ODD_NAMES[:-1]:
        page.pick("Add column", name)
    page.expect(".lineage ul:last-child bdi", ODD_NAMES[-1])
    page.expect(".verdict", "No issues")
    page.expect(".title code", ", ".join(ODD_NAMES[:-1]))
    assert (page.driver.title, page.texts("main img")) == ("Assay", [])


def test_a_draft_survives_a_reload_and_each_connection_has_its_own(page):
    page.pick("Add step", "Filter")
    page.pick("Resource", "odd")
    page.pick("Add step", "Compute")
    page.pick("Connection", "snapshot")
    page.expect_part("#definition", "No steps for orders yet")
    page.expect_part("#results", "preview")
    page.pick("Connection", "shop")
    page.driver.refresh()
    page.expect(".title strong", "Filter")
    page.pick("Resource", "odd")
    page.find("#step-0").click()
    page.click("Remove step")
    assert list(yaml.safe_load(page.draft("shop"))["resources"]) == ["orders"]


def test_following_another_tab_does_not_store_its_older_text(page):
    older, newer = definition("- drop: [id]\n"), definition("- drop: [id, country]\n")
    page.driver.execute_script(
        "const [key, newValue, latest] = arguments; localStorage[key] = latest;"
        "dispatchEvent(new StorageEvent('storage', { key, newValue }));",
        "assay.draft.shop",
        older,
        newer,
    )
    page.expect(".columns .removed bdi", "id")
    assert page.draft("shop") == newer


def test_what_is_typed_before_the_token_is_kept(visit, start, snapshot):
    page = visit(start(f"shop={snapshot}", env={"ASSAY_TOKEN": "secret"}))
    text = definition("- drop: [emial]\n")
    page.paste(text)
    page.fill("Token", "secret" + Keys.ENTER)
    page.expect(".verdict", "1 issue")
    assert page.draft("shop") == text


def test_a_file_from_windows_gains_no_line(page, tmp_path):
    text = definition("- drop: [country]\n")
    (tmp_path / "a.yaml").write_text(text, newline="\r\n")
    page.find("[type=file]").send_keys(str(tmp_path / "a.yaml"))
    page.expect(".columns .removed bdi", "country")
    assert page.draft("shop") == text


def test_a_file_is_opened_and_saved(page, tmp_path):
    text = "# Größe\n" + definition("- drop: [rate]\n").replace("orders", "fx_rate")
    (tmp_path / "rates.yaml").write_text(text, encoding="utf-8")
    (tmp_path / "latin.yaml").write_text(text, encoding="latin-1")
    page.find("[type=file]").send_keys(str(tmp_path / "latin.yaml"))
    page.expect(".notice", "latin.yaml cannot be read as UTF-8 text.")
    page.find("[type=file]").send_keys(str(tmp_path / "rates.yaml"))
    page.expect(".columns .removed bdi", "rate")

    saved = tmp_path / "saved/rates.yaml"
    page.devtools("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(saved.parent))
    page.press("s", holding=Keys.CONTROL)
    assert until(lambda: saved.exists() and saved.read_text(encoding="utf-8")) == text
    page.click("New")
    page.expect(".step")
    page.click("Undo")
    assert page.draft("shop") == text


def test_the_keyboard_alone(page):
    def tab_to(name):
        for _ in range(40):
            page.press(Keys.TAB)
            if page.driver.switch_to.active_element.accessible_name.startswith(name):
                return
        raise AssertionError(f"Tab never reaches {name}")

    tab_to("Add step")
    page.press(Keys.ENTER, Keys.ENTER)
    page.expect(":focus strong", "Compute")
    tab_to("Add step")
    page.press(Keys.SPACE, Keys.DOWN, Keys.ENTER)
    page.expect(":focus strong", "Filter")
    page.press(Keys.UP, holding=Keys.ALT)
    page.expect(".title strong", "Filter", "Compute")
    page.expect(":focus strong", "Filter")
    tab_to("Remove step")
    page.press(Keys.ENTER)
    page.expect(":focus strong", "Compute")

    tab_to("Steps")
    page.press(Keys.RIGHT)
    tab_to("Undo")
    page.press(Keys.TAB)
    page.press(Keys.END, holding=Keys.CONTROL)
    page.press("      - drop: [amont")
    page.expect(".cm-lintRange-error", "amont")
    page.press(".", holding=Keys.CONTROL)
    page.expect(".columns .removed bdi", "amount")
    tab_to("Columns")


def test_the_theme_follows_the_system_until_one_is_picked(page):
    def is_dark():
        colour = page.find(".panel").value_of_css_property("background-color")
        return int(re.search(r"\d+", colour)[0]) < 128

    for scheme in "light", "dark":
        feature = {"name": "prefers-color-scheme", "value": scheme}
        page.devtools("Emulation.setEmulatedMedia", features=[feature])
        assert is_dark() == (scheme == "dark")
    page.pick("Theme", "Light")
    page.driver.refresh()
    assert not is_dark()


def test_a_narrow_window_needs_no_sideways_scrolling(page):
    open_step(page, (ROOT / "docs/examples/shop/transforms/total_fixed.yaml").read_text())
    page.resize(360, 700)
    page.settle()
    spilling = "html, .panel, .panel > header, .steps"
    test = "(selector) => all(selector).every((each) => each.scrollWidth <= each.clientWidth)"
    assert page.wait(test, spilling)


def test_a_token_is_asked_for(visit, start, snapshot):
    page = visit(start(f"shop={snapshot}", env={"ASSAY_TOKEN": "secret"}))
    page.expect(".notice strong", "This daemon needs a token.")
    page.fill("Token", "wrong" + Keys.ENTER)
    page.expect(".notice strong", "The daemon refused that token.")
    page.fill("Token", "secret" + Keys.ENTER)
    page.expect_part(NAMES, "email")
    page.driver.refresh()
    page.expect_part(NAMES, "email")
    page.expect(".notice")
    assert "secret" not in page.driver.execute_script("return JSON.stringify(localStorage)")


def test_a_daemon_that_is_down_is_named_and_found_again(visit, start, snapshot):
    first = Daemon(f"shop={snapshot}")
    try:
        page = visit(first)
        page.expect_part(NAMES, "email")
    finally:
        first.stop()
    page.paste(definition("- drop: [emial]\n"))
    page.expect(".notice strong", f"The daemon at {first.address} is not answering.")
    page.expect(".verdict", "Not checked")
    start(f"shop={snapshot}", listen=first.address)
    page.expect(".verdict", "1 issue")
    page.expect(".notice")


def test_a_source_that_is_down_is_named_and_found_again(visit, start, postgres):
    database = postgres.new_database("CREATE TABLE orders (id int)")
    page = visit(start(f"shop={postgres.url(database)}"))
    page.expect(NAMES, "id")
    postgres.stop()
    try:
        page.pick("Add step", "Compute")
        page.expect(".notice strong", "The source shop cannot be read.")
    finally:
        postgres.start()
    page.expect(NAMES, "id", "new_column")
    page.expect(".notice")


def test_a_source_that_hangs_leaves_the_page_usable(visit, start, snapshot):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"postgresql://ann@127.0.0.1:{silent.getsockname()[1]}/shop"
        page = visit(start(f"hung={url}", f"shop={snapshot}"))
        page.expect(".notice strong", "Still waiting for hung.")
        page.pick("Connection", "shop")
        page.expect_part(NAMES, "email")
        page.expect(".notice")


def test_a_page_of_another_origin_may_call_only_if_allowed(visit, start, shop, tmp_path):
    (tmp_path / "assay.yaml").write_text(
        json.dumps({"allowed_origins": [f"http://{shop.address}"]})
    )
    driver = visit(shop).driver
    driver.get(f"http://{shop.address}/healthz")  # A document with no policy of its own.
    call = """fetch(`http://${arguments[0]}/assay.v1.AssayService/ListConnections`,
        {method: "POST", body: "{}", headers: {"Content-Type": "application/json"}})
        .then((reply) => reply.ok, () => false).then(arguments[1])"""
    assert driver.execute_async_script(call, start(cwd=tmp_path).address)
    assert not driver.execute_async_script(call, start().address)
    assert "CORS" in str(driver.get_log("browser"))
