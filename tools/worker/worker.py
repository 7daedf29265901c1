"""A reference worker for the protocol in docs/protocol.md, around one of the paper's models.

Run it with that model's own Python, in a checkout of that model.
"""

import argparse
import hmac
import ipaddress
import json
import os
import tempfile
import threading
import traceback
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from worker_media import BadRequest, Message
from worker_models import DiceTalk, HumanOmni, IndexTts, Model

MOST_BYTES = 32 << 20
MOST_ADMITTED = 5
SHORTEST_TOKEN = 16
SILENT_SECONDS = 30


class Worker(ThreadingHTTPServer):
    def __init__(self, address: tuple[str, int], model: Model, token: str) -> None:
        super().__init__(address, Handler)
        self.model = model
        self.token = token
        self.admitted = threading.Semaphore(MOST_ADMITTED)
        # A model has the GPU to itself.
        self.working = threading.Lock()


class Handler(BaseHTTPRequestHandler):
    server: Worker
    timeout = SILENT_SECONDS

    def do_GET(self) -> None:
        model = self.server.model
        if self.admits("info"):
            self.reply(HTTPStatus.OK, {"version": 1, "routes": [model.route], "voices": model.voices()})

    def do_POST(self) -> None:
        if not self.admits(self.server.model.route):
            return
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal():
            self.refuse(HTTPStatus.LENGTH_REQUIRED, "the request has no Content-Length")
        elif int(length) > MOST_BYTES:
            self.refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"the request is over {MOST_BYTES >> 20} MB")
        elif not self.server.admitted.acquire(blocking=False):
            self.refuse(HTTPStatus.SERVICE_UNAVAILABLE, "too many requests are waiting")
        else:
            try:
                self.work(self.rfile.read(int(length)))
            finally:
                self.server.admitted.release()

    def admits(self, route: str) -> bool:
        token, given = self.server.token, self.headers.get("Authorization", "")
        if token and not hmac.compare_digest(given.encode(), f"Bearer {token}".encode()):
            self.refuse(HTTPStatus.UNAUTHORIZED, "the token is wrong or missing")
        elif "Origin" in self.headers:
            self.refuse(HTTPStatus.FORBIDDEN, "web pages may not call this")
        elif self.path != f"/v1/{route}":
            self.refuse(HTTPStatus.NOT_FOUND, f"this worker does only /v1/{self.server.model.route}")
        else:
            return True
        return False

    def work(self, body: bytes) -> None:
        try:
            asked = json.loads(body)
            if not isinstance(asked, dict):
                raise BadRequest("the request is not a JSON object")
            with self.server.working, tempfile.TemporaryDirectory() as scratch:
                answer = self.server.model.answer(asked, Path(scratch))
        except (BadRequest, json.JSONDecodeError, UnicodeDecodeError) as cause:
            self.refuse(HTTPStatus.BAD_REQUEST, str(cause))
        except Exception:  # noqa: BLE001 (a model can raise anything, and the next request may work)
            traceback.print_exc()
            self.refuse(HTTPStatus.INTERNAL_SERVER_ERROR, "the model failed; the worker's log says how")
        else:
            self.reply(HTTPStatus.OK, answer)

    def refuse(self, status: HTTPStatus, cause: str) -> None:
        self.reply(status, {"error": cause})

    def reply(self, status: HTTPStatus, message: Message) -> None:
        body = json.dumps(message).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=["dice-talk", "indextts2", "humanomni"])
    parser.add_argument("--host", type=ipaddress.IPv4Address, default="127.0.0.1")
    parser.add_argument("--port", type=int, default=7860)
    parser.add_argument("--weights", type=Path, default="checkpoints_2", help="IndexTTS2's or HumanOmni's")
    parser.add_argument("--voices", type=Path, default="voices", help="a reference clip, NAME.wav, a voice")
    options = parser.parse_args()
    token = os.environ.get("RESONANT_TOKEN", "").strip()
    if not options.host.is_loopback and len(token) < SHORTEST_TOKEN:
        parser.error(f"{options.host} needs a token of {SHORTEST_TOKEN} characters in RESONANT_TOKEN")

    loaders: dict[str, Callable[[], Model]] = {
        "dice-talk": DiceTalk,
        "indextts2": lambda: IndexTts(options.weights, options.voices),
        "humanomni": lambda: HumanOmni(options.weights),
    }
    with Worker((str(options.host), options.port), loaders[options.model](), token) as worker:
        print(f"http://{options.host}:{worker.server_port}", flush=True)
        worker.serve_forever()


if __name__ == "__main__":
    main()
