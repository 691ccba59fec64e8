"""Whether the editor keeps up with the keyboard, at 200 columns and 50 steps."""

import json
import statistics
import time
from collections.abc import Callable, Iterator

from bench import servers
from bench.measure import Bench
from bench.table import Row
from e2e.browser import Editor, chromium

COLUMNS, STEPS, ROWS = 200, 50, 100
KEY_SECONDS = 0.12  # 100 words a minute.
KEY_MS = 1000 / 30  # Two frames.
INSTANT_MS = 100  # Past this, a response no longer seems instant.

# Times each input up to the end of the frame that shows it, and notes every gap between frames.
PROBE = """
window.probe = {inputs: [], frames: []};
for (const type of ["keydown", "click"])
  addEventListener(type, ({timeStamp}) => requestAnimationFrame(() =>
    setTimeout(() => probe.inputs.push(performance.now() - timeStamp))), true);
let last = performance.now();
(function frame() {
  const now = performance.now();
  probe.frames.push(now - last);
  last = now;
  requestAnimationFrame(frame);
})();
"""


def table() -> bytes:
    lines = [[f"c{i}" for i in range(COLUMNS)]]
    lines += [[f"{row}.{i % 100:02}" for i in range(COLUMNS)] for row in range(ROWS)]
    return "".join(",".join(line) + "\n" for line in lines).encode()


def definition() -> str:
    text = "version: 2\nresources:\n  wide:\n    steps:\n"
    for i in range(STEPS):
        total = f"{{add: [{{col: c{i}}}, {{col: c{COLUMNS - 1 - i}}}]}}"
        text += f"      # Step {i + 1}\n      - compute:\n          t{i}: {{round: [{total}, 1]}}\n"
    return text + "          label: a"


def measure(editor: Editor, name: str, act: Callable[[], None], budget_ms: float) -> Iterator[Row]:
    editor.settle()
    editor.driver.execute_script("probe = {inputs: [], frames: []}")
    act()
    probe = editor.driver.execute_script("return probe")
    editor.expect(".verdict", "No issues")
    usual, stall = statistics.median(probe["inputs"]), max(probe["frames"])
    yield Row(f"{name}: median ms from input to paint", usual, budget_ms, at_most=1)
    yield Row(f"{name}: longest ms between two frames", stall, INSTANT_MS, at_most=1)


def run(bench: Bench) -> Iterator[Row]:
    data = bench.folder / "wide.csv"
    data.write_bytes(table())
    config = {"connections": {servers.SOURCE: {"path": str(data), "preview": True}}}
    rounds = max(2, round(10 * bench.scale))
    with (
        servers.daemon(bench.file(json.dumps(config).encode(), ".yaml")) as daemon,
        chromium() as driver,
    ):
        editor = Editor(driver, daemon.port)

        def type_words() -> None:
            """Pauses after each word until every panel has caught up."""
            for _ in range(rounds):
                for key in "words":
                    editor.press(key)
                    time.sleep(KEY_SECONDS)
                editor.settle()

        def open_steps() -> None:
            for index in range(rounds):
                editor.find(f"#step-{index}").click()
                editor.settle()

        editor.paste(definition())
        editor.expect(".verdict", "No issues")
        driver.execute_script(PROBE)
        yield from measure(editor, "typing YAML, beside columns and rows", type_words, KEY_MS)
        for control in "Steps", "Lineage", "SQL", "Column name":
            editor.click(control)
        yield from measure(editor, "typing in a step, beside lineage and SQL", type_words, KEY_MS)
        editor.click("Rows")
        yield from measure(
            editor, "opening a step, beside lineage and rows", open_steps, INSTANT_MS
        )
