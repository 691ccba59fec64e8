"""What a live PostgreSQL source adds to a call, against the bare catalog query and the peer."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from os import geteuid
from pathlib import Path
from socket import create_server

from bench import servers
from bench.measure import BUSY, Bench, alternate
from bench.table import Row
from bench.workloads import RECORDED


@contextmanager
def database(ddl: str) -> Iterator[str]:
    """The URL of a server of its own, on loopback."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin/initdb")).parent
    user = "postgres" if geteuid() == 0 else None  # It refuses to run as root.
    with create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"postgresql://bench@127.0.0.1:{port}/postgres"

    with tempfile.TemporaryDirectory(prefix="assay-postgres-") as folder:

        def call(program: str, *arguments: str) -> None:
            command = [str(programs / program), *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        if user:
            shutil.chown(folder, user)
        call("initdb", "data", "-Ubench", "-Atrust", "-EUTF8", "--locale=C", "--no-sync")
        call("pg_ctl", "start", "-Ddata", "-llog", f"-o-p {port} -h 127.0.0.1 -k ''")
        try:
            call("psql", "-X", url, "-c", ddl)
            yield url
        finally:
            call("pg_ctl", "stop", "-Ddata", "-mimmediate")


def run(bench: Bench) -> Iterator[Row]:
    for workload in RECORDED:
        with (
            database(workload.postgres_ddl) as url,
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
