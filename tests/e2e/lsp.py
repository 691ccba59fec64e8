"""An editor's end of the Language Server Protocol."""

import json
import os
import select
import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

Message = dict[str, Any]
CURSOR = "‸"
PATIENCE_SECONDS = 20


class RefusedError(Exception):
    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


def position(text: str, index: int) -> Message:
    lines = text[:index].split("\n")
    return {"line": len(lines) - 1, "character": len(lines[-1].encode("utf-16-le")) // 2}


def index_of(text: str, place: Message) -> int:
    lines = text.split("\n")
    before = lines[place["line"]].encode("utf-16-le")[: 2 * place["character"]]
    return sum(len(line) + 1 for line in lines[: place["line"]]) + len(before.decode("utf-16-le"))


def covered(text: str, span: Message) -> str:
    return text[index_of(text, span["start"]) : index_of(text, span["end"])]


def edited(text: str, edits: Sequence[Message]) -> str:
    for edit in sorted(edits, key=lambda each: -index_of(text, each["range"]["start"])):
        start, end = (index_of(text, edit["range"][side]) for side in ("start", "end"))
        text = text[:start] + edit["newText"] + text[end:]
    return text


def frame(body: bytes) -> bytes:
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


class Session:
    def __init__(self, command: Sequence[object], environment: Mapping[str, str]) -> None:
        self.process = subprocess.Popen(
            list(map(str, command)), env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.unread = b""
        self.last_id = 0
        self.versions: dict[str, int] = {}
        self.published: dict[str, Message] = {}
        self.complaints: list[str] = []

    def write(self, data: bytes) -> None:
        assert self.process.stdin
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def notify(self, method: str, **params: object) -> None:
        self.write(
            frame(json.dumps({"jsonrpc": "2.0", "method": method, "params": params}).encode())
        )

    def fill(self) -> None:
        assert self.process.stdout
        assert select.select([self.process.stdout], [], [], PATIENCE_SECONDS)[0], self.published
        more = os.read(self.process.stdout.fileno(), 1 << 20)
        assert more, "the server ended"
        self.unread += more

    def receive(self) -> Message:
        while b"\r\n\r\n" not in self.unread:
            self.fill()
        header, self.unread = self.unread.split(b"\r\n\r\n", 1)
        length = int(header.removeprefix(b"Content-Length: "))
        while len(self.unread) < length:
            self.fill()
        message: Message = json.loads(self.unread[:length].decode())
        self.unread = self.unread[length:]
        if message.get("method") == "textDocument/publishDiagnostics":
            self.published[message["params"]["uri"]] = message["params"]
        elif message.get("method") == "window/showMessage":
            self.complaints.append(message["params"]["message"])
        return message

    def response(self) -> Any:
        while "method" in (message := self.receive()):
            continue
        if "error" in message:
            raise RefusedError(**message["error"])
        return message["result"]

    def request(self, method: str, **params: object) -> Any:
        self.last_id += 1
        message = {"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}
        self.write(frame(json.dumps(message).encode()))
        return self.response()

    def initialize(self, **params: object) -> Any:
        result = self.request("initialize", **{"capabilities": {}, **params})
        self.notify("initialized")
        return result

    def change(self, path: Path, *changes: Message) -> None:
        uri = path.as_uri()
        self.versions[uri] += 1
        document = {"uri": uri, "version": self.versions[uri]}
        self.notify("textDocument/didChange", textDocument=document, contentChanges=changes)

    def show(self, path: Path, text: str) -> None:
        """Opens the file with this text, or replaces what is open."""
        if path.as_uri() in self.versions:
            self.change(path, {"text": text})
            return
        self.versions[path.as_uri()] = 1
        document = {"uri": path.as_uri(), "languageId": "yaml", "version": 1, "text": text}
        self.notify("textDocument/didOpen", textDocument=document)

    def hide(self, path: Path) -> None:
        del self.versions[path.as_uri()]
        self.notify("textDocument/didClose", textDocument={"uri": path.as_uri()})

    def diagnostics(
        self, path: Path, wanted: Callable[[list[Message]], object] = lambda _: True
    ) -> list[Message]:
        """The first that are for the latest text, and are wanted."""
        uri = path.as_uri()
        while not (
            (latest := self.published.get(uri))
            and latest.get("version") == self.versions.get(uri)
            and wanted(latest["diagnostics"])
        ):
            self.receive()
        return list(latest["diagnostics"])

    def ask(self, method: str, path: Path, marked: str, **params: object) -> Any:
        """Shows a text, and asks about the place of its CURSOR."""
        self.show(path, marked.replace(CURSOR, ""))
        at = position(marked, marked.index(CURSOR))
        return self.request(
            f"textDocument/{method}", textDocument={"uri": path.as_uri()}, position=at, **params
        )

    def end(self) -> int:
        """Closes the input, and gives the exit status."""
        try:
            self.process.communicate(timeout=PATIENCE_SECONDS)
        finally:
            self.process.kill()
        return self.process.returncode

    def stop(self) -> None:
        if self.process.returncode is None:
            self.request("shutdown")
            self.notify("exit")
            assert self.end() == 0
