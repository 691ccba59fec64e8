"""Starts the daemon and its peer on loopback, and stops them."""

import os
import re
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

BUILD = Path(__file__).resolve().parents[2] / "build"
PEER = BUILD / "bench/peer"

# The name of the daemon's one connection.
SOURCE = "bench"


@dataclass(frozen=True)
class Server:
    pid: int
    port: int


@contextmanager
def serve(command: Sequence[str | Path], environment: dict[str, str]) -> Iterator[Server]:
    """Runs a program that says where it listens. The rest of its log goes to ours."""
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        news = (line for line in process.stderr if not line.startswith("reloaded"))
        relay = threading.Thread(target=sys.stderr.writelines, args=(news,))
        try:
            for line in process.stderr:
                if found := re.search(r"listening on 127\.0\.0\.1:(\d+)", line):
                    break
                sys.stderr.write(line)
            else:
                raise RuntimeError(f"{command[0]} ended before it listened")
            relay.start()
            yield Server(process.pid, int(found[1]))
        finally:
            process.kill()
            if relay.is_alive():
                relay.join()


def daemon(config: Path) -> AbstractContextManager[Server]:
    command = [str(BUILD / "bin/assayd"), "--listen", "127.0.0.1:0", "--config", str(config)]
    return serve(command, dict(os.environ))


def peer(reply: Path, **settings: str) -> AbstractContextManager[Server]:
    """Its environment is `settings` alone, so that Go's defaults hold whatever the user has set."""
    return serve([PEER, reply], settings)


def describe_peer() -> str:
    """The versions that it was built with."""
    facts = subprocess.check_output(["go", "version", "-m", PEER], text=True).split()
    return f"grpc-go {facts[facts.index('google.golang.org/grpc') + 1]}, built with {facts[1]}"
