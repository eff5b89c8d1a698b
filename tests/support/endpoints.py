"""A JSON API on loopback, from one function."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit


@contextmanager
def endpoint(answer):
    """`answer` takes a request, and returns a status with a JSON value or a page. Yield the URL."""
    faults = []

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            url, content = urlsplit(self.path), self.rfile.read(int(self.headers.get("content-length", 0)))
            request = SimpleNamespace(
                method=self.command,
                path=url.path,
                query=dict(parse_qsl(url.query)),
                headers=self.headers,
                body=json.loads(content) if content else None,
            )
            try:
                status, value = answer(request)
            except Exception as error:
                faults.append(error)
                status, value = 400, {"message": str(error)}
            self.send_response(status)
            self.send_header("content-type", "text/html" if isinstance(value, str) else "application/json")
            self.end_headers()
            self.wfile.write((value if isinstance(value, str) else json.dumps(value)).encode())

        do_GET = do_POST = do_DELETE = respond

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
    assert not faults
