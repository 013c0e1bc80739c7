"""The adapter protocol's server, as docs/adapters.md describes it."""

import gc
import hmac
import json
import os
import traceback
from collections.abc import Callable, Sequence
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import quote

from icetrial_adapter.script import Lacks, Refused, Script, Unsupported

type Json = dict[str, Any]
type Rows = list[list[str | None]]
type Reader = Callable[[Script, Json, Json], Rows]
type Writer = Callable[[Script, Json, Json], None]

# This keeps a header within what a client accepts.
_MAX_ANNOUNCED = 256 << 10


def settings() -> dict[str, str]:
    """Return the team's own key=value lines."""
    found = {}
    text = Path(os.environ.get("ICETRIAL_SETTINGS") or os.devnull).read_text(encoding="utf-8")
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line and not line.startswith("#"):
            key, equals, value = line.partition("=")
            if not equals:
                raise ValueError(f"line {number} of the settings is not key=value")
            found[key.strip()] = value.strip()
    return found


def answer(call: Reader | Writer, script: Script, table: Json, argument: Json) -> Json:
    out: Json
    try:
        rows = call(script, table, argument)
        out = {"status": "ok"} if rows is None else {"status": "ok", "rows": rows}
    except Refused as refusal:
        out = {"status": "refused", "class": refusal.name, "message": str(refusal)}
    except Lacks as reason:
        out = {"status": "unsupported", "class": "engine", "message": str(reason)}
    except Unsupported as reason:
        out = {"status": "unsupported", "message": str(reason)}
    except Exception as error:
        traceback.print_exc()
        out = {"status": "fault", "message": f"{type(error).__name__}: {error}"}
    return out | {"statement": script.text()}


def serve(
    engine: str,
    version: str,
    read: Reader,
    write: Writer | None = None,
    hash_: str = "",
    can: Sequence[str] = (),
    lacks: Sequence[str] = (),
) -> None:
    """Answer requests for ever, each on a thread of its own. Name a hash only if read answers buckets."""
    settings()  # Faulty settings stop the start, rather than every request.
    authorization = ("Bearer " + os.environ["ICETRIAL_TOKEN"]).encode()
    info = {"protocol": 1, "engine": engine, "version": version, "hash": hash_, "can": list(can), "lacks": list(lacks)}

    def read_only(script: Script, table: Json, op: Json) -> None:
        raise Unsupported(f"{engine} takes part as a reader only")

    routes: dict[str, tuple[Reader | Writer, str]] = {"/v1/read": (read, "query"), "/v1/write": (write or read_only, "op")}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.admit(["/v1/info"]):
                self.reply(200, info)

        def do_POST(self) -> None:
            # Read before any refusal: closing with data unread would reset the connection.
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if not self.admit(list(routes)):
                return
            call, key = routes[self.path]
            try:
                request = json.loads(body)
                table, argument = request["table"], request[key]
            except (ValueError, KeyError, TypeError):
                self.reply(400, {"message": f"the request must be JSON with table and {key}"})
                return
            self.reply(200, answer(call, Script(self.announce), table, argument))

        def announce(self, lines: str) -> None:
            """Send code ahead of the answer, so that it is known even if the engine then dies or hangs."""
            self.send_response_only(102)
            self.send_header("Icetrial-Statement", quote(lines[:_MAX_ANNOUNCED]))
            self.end_headers()

        def admit(self, paths: list[str]) -> bool:
            if not hmac.compare_digest(self.headers.get("Authorization", "").encode(), authorization):
                self.reply(401, {"message": "the bearer token is missing or wrong"})
            elif self.path not in paths:
                self.reply(404, {"message": "no such path"})
            else:
                return True
            return False

        def reply(self, code: int, body: Json) -> None:
            data = json.dumps(body).encode()
            self.send_response(code)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
            """The harness records every request itself."""

    class Server(ThreadingHTTPServer):
        request_queue_size = 128

    # The libraries are loaded for good, so the collector need not look through them again.
    gc.freeze()
    gc.set_threshold(50000)
    Server((os.environ["ICETRIAL_HOST"], int(os.environ["ICETRIAL_PORT"])), Handler).serve_forever()
