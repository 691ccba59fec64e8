"""The daemon's resident memory after a million calls, and whether it was still growing."""

import mmap
from collections.abc import Iterator
from pathlib import Path

from bench.measure import BUSY, Bench
from bench.servers import Server
from bench.table import Row
from bench.workloads import SMALL

CALLS = 1_000_000
LIMIT_MB = 40

# Leaves room for the allocator to settle, but not for a leak of one allocation in ten calls.
FLAT = 1.05


def resident_mb(server: Server) -> float:
    pages = int(Path(f"/proc/{server.pid}/statm").read_text().split()[1])
    return pages * mmap.PAGESIZE / 1e6


def run(bench: Bench) -> Iterator[Row]:
    tenth = max(BUSY, round(CALLS * bench.scale / 10))
    workload = SMALL.declared()
    with bench.daemon(workload) as daemon:
        exchange = bench.exchange(daemon, workload)
        bench.load(daemon, exchange, BUSY, calls=tenth)()
        early = resident_mb(daemon)
        bench.load(daemon, exchange, BUSY, calls=9 * tenth)()
        late = resident_mb(daemon)
    measure = f"resident MB after {10 * tenth:,} calls"
    yield Row(f"{measure} / the limit", late, LIMIT_MB, at_most=1)
    yield Row(f"{measure} / after {tenth:,}", late, early, at_most=FLAT)
