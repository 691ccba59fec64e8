"""What Connect JSON costs over Connect's binary form, against yajl alone on the same bytes."""

from collections.abc import Iterator

from bench.measure import BUSY, CONNECT_JSON, CONNECT_PROTO, Bench, alternate
from bench.table import Row
from bench.workloads import RECORDED


def run(bench: Bench) -> Iterator[Row]:
    for workload in RECORDED:
        with bench.daemon(workload) as daemon:
            text = bench.exchange(daemon, workload, as_json=True)
            as_json, as_proto, yajl = alternate(
                bench.load(daemon, text, BUSY, CONNECT_JSON),
                bench.load(daemon, bench.exchange(daemon, workload), BUSY, CONNECT_PROTO),
                bench.floor("floor_json", text.request, text.reply),
            )
        name, json_us, proto_us = workload.name, as_json.server_cpu_us, as_proto.server_cpu_us
        yield Row(f"{name}: CPU µs in JSON / in binary", json_us, proto_us)
        added = json_us - proto_us
        yield Row(f"{name}: CPU µs that JSON adds / yajl alone", added, yajl.own_cpu_us, at_most=2)
