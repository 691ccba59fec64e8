"""How long `assay check` takes from start to exit, on a snapshot."""

import json
import statistics
import subprocess
import timeit
from collections.abc import Iterator
from functools import partial

from bench.measure import ROUNDS, Bench
from bench.servers import BUILD
from bench.table import Row
from bench.workloads import LARGE, SMALL


def run(bench: Bench) -> Iterator[Row]:
    runs = max(ROUNDS, round(50 * bench.scale))
    for workload in SMALL, LARGE:
        definition = bench.file(json.dumps(workload.transform, indent=2).encode(), ".json")
        command = BUILD / "bin/assay", "check", definition, "--source", bench.snapshot(workload)
        check = partial(subprocess.check_output, command, cwd=bench.folder)
        _warm_up, *seconds = timeit.repeat(check, repeat=1 + runs, number=1)
        yield Row(f"{workload.name}: wall ms of assay check", 1e3 * statistics.median(seconds))
