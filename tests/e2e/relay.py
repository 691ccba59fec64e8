"""A TCP relay to a local port, which can be made to hang."""

import socket
import threading
from contextlib import suppress


class Relay:
    def __init__(self, target_port):
        self.target_port = target_port
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.connection_count = 0
        self._is_open = threading.Event()
        self._is_open.set()
        self._held = threading.Semaphore(0)
        self._sockets = []
        self._acceptor = threading.Thread(target=self._accept)
        self._acceptor.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.listener.shutdown(socket.SHUT_RDWR)
        self._acceptor.join()
        self.cut()
        self.resume()
        for each in [self.listener, *self._sockets]:
            each.close()

    def hang(self):
        """Holds back all that servers send, from now on."""
        self._is_open.clear()

    def resume(self):
        self._is_open.set()

    def await_held(self):
        """Returns once a server has answered on one more connection, and is being held back."""
        assert self._held.acquire(timeout=20), "nothing reached the server"

    def cut(self):
        """Ends the connections that are open."""
        self._shut(*self._sockets)

    @staticmethod
    def _shut(*sockets):
        for each in sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self.listener.accept()
                server = socket.create_connection(("127.0.0.1", self.target_port))
                self._sockets += [client, server]
                self.connection_count += 1
                for args in ((client, server, False), (server, client, True)):
                    threading.Thread(target=self._pump, args=args, daemon=True).start()

    def _pump(self, source, sink, may_hang):
        with suppress(OSError):
            while data := source.recv(65536):
                if may_hang and not self._is_open.is_set():
                    self._held.release()
                    self._is_open.wait()
                sink.sendall(data)
        self._shut(source, sink)
