"""What a live PostgreSQL source adds to a call, against the bare catalog query and the peer."""

from collections.abc import Iterator

from bench import engines, servers
from bench.measure import BUSY, Bench, alternate
from bench.table import Row
from bench.workloads import RECORDED


def run(bench: Bench) -> Iterator[Row]:
    for workload in RECORDED:
        with (
            engines.postgres(workload.postgres_ddl) as url,
            bench.daemon(workload, url) as live,
            bench.daemon(workload) as saved,
        ):
            exchange = bench.exchange(live, workload)
            lone, without, query = alternate(
                bench.load(live, exchange, 1),
                bench.load(saved, bench.exchange(saved, workload), 1),
                bench.floor("floor_catalog", url, workload.resource, len(workload.columns)),
            )
            with servers.peer(exchange.reply) as peer:
                ours, theirs = alternate(*(bench.load(s, exchange, BUSY) for s in (live, peer)))

        added = lone.median_us - without.median_us
        name = f"{workload.name}, 1 in flight"
        yield Row(f"{name}: µs added / the bare query", added, query.median_us, at_most=1.5)
        name = f"{workload.name}, {BUSY} in flight"
        yield Row(
            f"{name}: calls per CPU-second / peer",
            ours.calls_per_cpu_second,
            theirs.calls_per_cpu_second,
            at_least=1,
        )
        yield Row(
            f"{name}: calls per second / peer",
            ours.calls_per_second,
            theirs.calls_per_second,
            at_least=1,
        )
