"""What the size of the catalog, and reloading it, costs a call."""

import os
import signal
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait

from bench import servers
from bench.measure import BUSY, Bench, Figures, alternate
from bench.table import Row
from bench.workloads import LARGE, SMALL

FEW, MANY = 10, 10_000
RELOAD_SECONDS = 0.1

# Leaves room for noise, but not for a cost that grows with the catalog.
SAME = 1.1


def run(bench: Bench) -> Iterator[Row]:
    for workload in SMALL.declared(), LARGE.declared():
        with (
            servers.daemon(bench.config(workload, field_count=FEW)) as small,
            servers.daemon(bench.config(workload, field_count=MANY)) as large,
        ):
            exchange = bench.exchange(small, workload)
            few, many = alternate(*(bench.load(each, exchange, BUSY) for each in (small, large)))
        measure = f"{workload.name}: CPU µs at {MANY:,} fields / at {FEW}"
        yield Row(measure, many.server_cpu_us, few.server_cpu_us, at_most=SAME)

    workload = SMALL.declared()
    with servers.daemon(bench.config(workload, field_count=MANY)) as daemon:
        load = bench.load(daemon, bench.exchange(daemon, workload), BUSY)

        def load_while_reloading() -> Figures:
            """The generator ends the run if any call fails, or gets another reply."""
            with ThreadPoolExecutor(1) as pool:
                figures = pool.submit(load)
                while wait([figures], RELOAD_SECONDS).not_done:
                    os.kill(daemon.pid, signal.SIGHUP)
                return figures.result()

        reloading, still = alternate(load_while_reloading, load)
    measure = "calls per second at 10 reloads a second, none failing / at none"
    yield Row(measure, reloading.calls_per_second, still.calls_per_second)
