"""What ten times the steps or the columns costs, up to the sizes that the daemon must take."""

from collections.abc import Iterator

from bench import workloads
from bench.measure import Bench, alternate
from bench.table import Row


def run(bench: Bench) -> Iterator[Row]:
    for shape, size in (
        (workloads.many_steps, 500),
        (workloads.many_faulty_steps, 500),
        (workloads.many_sums, 500),
        (workloads.many_columns, 200),
        (workloads.many_unknown_columns, 200),
    ):
        once, tenfold = shape(size), shape(10 * size)
        with bench.daemon(once) as first, bench.daemon(tenfold) as second:
            small, large = alternate(
                bench.load(first, bench.exchange(first, once), 1),
                bench.load(second, bench.exchange(second, tenfold), 1),
            )
        measure = f"CPU µs for {10 * size:,} {once.name} / for {size}"
        yield Row(measure, large.server_cpu_us, small.server_cpu_us, at_most=12)
