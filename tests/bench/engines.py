"""DuckDB and PostgreSQL, for as long as a `with` lasts."""

import ctypes
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os import geteuid
from pathlib import Path
from socket import create_server

from bench.servers import BUILD

# Runs statements, and gives the first value of the last.
Runner = Callable[[str], str]


@contextmanager
def duckdb(path: Path | str = ":memory:") -> Iterator[Runner]:
    library = ctypes.CDLL(str(BUILD / "lib/assay/libduckdb.so"))
    library.duckdb_result_error.restype = library.duckdb_value_varchar.restype = ctypes.c_char_p
    database, connection = ctypes.c_void_p(), ctypes.c_void_p()

    def run(sql: str) -> str:
        result, first = (ctypes.c_uint64 * 6)(), ctypes.c_uint64(0)
        try:
            if library.duckdb_query(connection, sql.encode(), result):
                raise RuntimeError(library.duckdb_result_error(result).decode())
            return (library.duckdb_value_varchar(result, first, first) or b"").decode()
        finally:
            library.duckdb_destroy_result(result)

    if library.duckdb_open(str(path).encode(), ctypes.byref(database)):
        raise RuntimeError(f"DuckDB cannot open {path}")
    library.duckdb_connect(database, ctypes.byref(connection))
    try:
        run("SET TimeZone = 'UTC'")
        yield run
    finally:
        library.duckdb_disconnect(ctypes.byref(connection))
        library.duckdb_close(ctypes.byref(database))


def postgres_programs() -> Path:
    return max(Path("/usr/lib/postgresql").glob("*/bin/initdb")).parent


def psql(url: str) -> Runner:
    command = [str(postgres_programs() / "psql"), "-XqAt", "-vON_ERROR_STOP=1", url]
    return lambda sql: subprocess.check_output(command, input=sql, encoding="utf-8").strip()


@contextmanager
def postgres(ddl: str) -> Iterator[str]:
    """The URL of a server of its own, on loopback."""
    user = "postgres" if geteuid() == 0 else None  # It refuses to run as root.
    with create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"postgresql://bench@127.0.0.1:{port}/postgres?client_encoding=UTF8"

    with tempfile.TemporaryDirectory(prefix="assay-postgres-") as folder:

        def call(program: str, *arguments: str) -> None:
            command = [str(postgres_programs() / program), *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        if user:
            shutil.chown(folder, user)
        call("initdb", "data", "-Ubench", "-Atrust", "-EUTF8", "--locale=C.UTF-8", "--no-sync")
        settings = f"-p {port} -h 127.0.0.1 -k '' -F -c shared_buffers=512MB"
        call("pg_ctl", "start", "-Ddata", "-llog", f"-o{settings}")
        try:
            psql(url)(ddl)
            yield url
        finally:
            call("pg_ctl", "stop", "-Ddata", "-mimmediate")
