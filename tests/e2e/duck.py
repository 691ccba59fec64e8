"""Runs SQL in the build's own libduckdb, and fetches rows as text."""

import ctypes
import functools
from ctypes import POINTER, byref, c_char_p, c_int, c_uint64, c_void_p

from harness import BUILD

Result = c_uint64 * 6  # duckdb_result, whose members are private.

SIGNATURES = {
    "open_ext": (c_int, c_char_p, POINTER(c_void_p), c_void_p, POINTER(c_char_p)),
    "connect": (c_int, c_void_p, POINTER(c_void_p)),
    "disconnect": (None, POINTER(c_void_p)),
    "close": (None, POINTER(c_void_p)),
    "query": (c_int, c_void_p, c_char_p, POINTER(Result)),
    "result_error": (c_char_p, POINTER(Result)),
    "row_count": (c_uint64, POINTER(Result)),
    "column_count": (c_uint64, POINTER(Result)),
    "value_varchar": (c_void_p, POINTER(Result), c_uint64, c_uint64),
    "destroy_result": (None, POINTER(Result)),
    "free": (None, c_void_p),
}


@functools.cache
def library():
    loaded = ctypes.CDLL(BUILD / "lib/assay/libduckdb.so")
    for name, (returns, *takes) in SIGNATURES.items():
        function = getattr(loaded, f"duckdb_{name}")
        function.restype, function.argtypes = returns, takes
    return loaded


class DuckError(Exception):
    """A failure, in DuckDB's words."""


class Database:
    """A file that is open for writing, or a database in memory. Use it in a `with`."""

    def __init__(self, path=":memory:"):
        self.lib, self.database, self.connection = library(), c_void_p(), c_void_p()
        words = c_char_p()
        if self.lib.duckdb_open_ext(str(path).encode(), byref(self.database), None, byref(words)):
            raise DuckError(words.value.decode())
        self.lib.duckdb_connect(self.database, byref(self.connection))
        self.run("SET autoinstall_known_extensions = false; SET TimeZone = 'UTC'")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.lib.duckdb_disconnect(byref(self.connection))
        self.lib.duckdb_close(byref(self.database))

    def run(self, statements):
        self._query(statements)

    def rows(self, query):
        """Tuples of text, with None for NULL. DuckDB's C interface cannot print every type."""
        return self._query(f"SELECT COLUMNS(*)::VARCHAR FROM ({query}\n)")

    def _query(self, sql):
        result = Result()
        try:
            if self.lib.duckdb_query(self.connection, sql.encode(), result):
                raise DuckError(self.lib.duckdb_result_error(result).decode())
            columns = range(self.lib.duckdb_column_count(result))
            return [
                tuple(self._text(result, column, row) for column in columns)
                for row in range(self.lib.duckdb_row_count(result))
            ]
        finally:
            self.lib.duckdb_destroy_result(result)

    def _text(self, result, column, row):
        address = self.lib.duckdb_value_varchar(result, column, row)
        text = ctypes.string_at(address).decode() if address else None
        self.lib.duckdb_free(address)
        return text


def run(statements, path=":memory:"):
    with Database(path) as database:
        database.run(statements)


def rows(query, path=":memory:"):
    with Database(path) as database:
        return database.rows(query)


def quote(text):
    """A text or a path as an SQL string."""
    return "'" + str(text).replace("'", "''") + "'"
