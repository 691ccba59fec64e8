"""Times bloomery's API, from texts in memory to its answer. Its own Python runs this.

The arguments are check or compile, a project's folder, how many seconds to go on for, and after how
many to give up. It prints the median of the seconds that a call takes.
"""

import importlib
import signal
import statistics
import sys
import time
from pathlib import Path

bloomery = importlib.import_module("bloomery")  # The linters' Python does not have it.


def call(action: str, catalog_text: str, texts: dict[str, str]) -> None:
    catalog, project = bloomery.load_catalog(catalog_text), bloomery.load_project(texts)
    if action == "compile":
        bloomery.compile_project(project, target="sqlmesh", dialect="duckdb", catalog=catalog)
    elif refusals := bloomery.evaluate(project, catalog=catalog).refusals:
        raise refusals[0]


def main(action: str, folder: str, seconds: str, limit: str) -> None:
    texts = {path.stem: path.read_text() for path in sorted(Path(folder).glob("*.yaml"))}
    catalog_text = texts.pop("catalog")
    times: list[float] = []
    while sum(times) < float(seconds):
        signal.setitimer(signal.ITIMER_REAL, float(limit))  # The signal ends the process.
        start = time.perf_counter()
        call(action, catalog_text, texts)
        times.append(time.perf_counter() - start)
    print(statistics.median(times[1:] or times))  # The first call warms it up, if there is time.


if __name__ == "__main__":
    main(*sys.argv[1:])
