"""An HTTP proxy on loopback that answers for made-up hosts, and opens no connection of its own."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, ClassVar

from topiccrawl.errors import UserError


class QuietHandler(BaseHTTPRequestHandler):
    """Knows no HTTPS: like a site without TLS, it refuses CONNECT."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def reply(self, status: int, body: bytes = b"", headers: dict[str, str] | None = None) -> None:
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        pass


class PagesHandler(QuietHandler):
    """A subclass sets `pages`: HTML by URL."""

    pages: ClassVar[dict[str, str]]

    def do_GET(self) -> None:
        if page := self.pages.get(self.path):
            self.reply(200, page.encode(), {"Content-Type": "text/html; charset=utf-8"})
        else:
            self.reply(404)


class _Server(ThreadingHTTPServer):
    request_queue_size = 512

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # a crawler may hang up at any time
            super().handle_error(request, client_address)


@contextmanager
def serving(handler: type[QuietHandler], host: str = "127.0.0.1", port: int = 0) -> Iterator[str]:
    """Serve in the background, and give the server's URL."""
    try:
        server = _Server((host, port), handler)
    except OSError as error:
        raise UserError(
            f"cannot serve on port {port}: {error.strerror}. --port 0 takes a free one"
        ) from error
    with server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://{host}:{server.server_port}"
        finally:
            server.shutdown()


def proxy_environment(proxy: str = "") -> dict[str, str]:
    """The environment for a process of the demo, in which `proxy` takes the place of the user's own."""
    variables = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    return variables | {"http_proxy": proxy, "https_proxy": proxy}
