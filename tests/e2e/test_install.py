"""What `cmake --install` leaves, used as the manual says."""

import re
import shlex
import subprocess

import pytest
from harness import BUILD, ENVIRONMENT, ROOT

MANUAL = dict(re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs/library.md").read_text(), re.DOTALL))
IS_SANITIZED = "ASSAY_SANITIZE:BOOL=TRUE" in (BUILD / "CMakeCache.txt").read_text().upper()


def run(*args, status=0, cwd=None, **env):
    result = subprocess.run(
        args, cwd=cwd, env={**ENVIRONMENT, **env}, capture_output=True, text=True, timeout=60
    )
    assert result.returncode == status, result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Moved once it is installed, so that no absolute path can be what makes it work."""
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "prefix")


@pytest.fixture(scope="module")
def libdir(prefix):
    return next(prefix.rglob("libassay.so")).parent


@pytest.fixture(scope="module")
def example(libdir, tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    (folder / "example.c").write_text(MANUAL["c"])
    flags = ["-Wall", "-Wextra", "-Werror", f"-Wl,-rpath,{libdir}"]
    if IS_SANITIZED:
        # ASan calls dlopen itself, so it does not see libassay's own search path.
        flags += ["-fsanitize=address,undefined", f"-Wl,--disable-new-dtags,-rpath,{libdir}/assay"]
    command = f"{MANUAL['sh'].strip()} {shlex.join(flags)}"
    run("sh", "-c", command, cwd=folder, PKG_CONFIG_PATH=libdir / "pkgconfig")
    return folder / "example"


@pytest.fixture
def csv(tmp_path):
    path = tmp_path / "orders.csv"
    path.write_text("id,email\n1,a@example.com\n")
    return path


def test_the_example(example, snapshot, csv, shop):
    for source in [f"shop={snapshot}", f"shop={csv}", shop.address]:
        assert run(example, source, status=1) == MANUAL["text"]


def test_the_library_exports_only_its_api(libdir):
    names = run("nm", "-D", "--defined-only", "-j", libdir / "libassay.so").split()
    assert not [n for n in names if not re.match("assay_client_|(assay|ingestion)__v1__", n)]


def test_the_command_reads_a_csv_file(prefix, csv):
    shown = run(prefix / "bin/assay", "columns", "--source", csv)
    assert shown == "orders\n  id     int64\n  email  string\n"
