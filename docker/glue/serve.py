"""Serves moto below a path that is the run's token, since moto itself takes any key."""

import hmac
import os
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

from moto.server import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import run_simple

moto = DomainDispatcherApplication(create_backend_app)


def guarded(request: WSGIEnvironment, respond: StartResponse) -> Iterable[bytes]:
    token, _, path = request["PATH_INFO"].removeprefix("/").partition("/")
    if not hmac.compare_digest(token.encode(), os.environb[b"ICETRIAL_TOKEN"]):
        respond("404 Not Found", [("Content-Length", "0")])
        return []
    request["PATH_INFO"] = request["RAW_URI"] = request["REQUEST_URI"] = "/" + path
    answer: Iterable[bytes] = moto(request, respond)
    return answer


run_simple(os.environ["ICETRIAL_HOST"], int(os.environ["ICETRIAL_PORT"]), guarded, threaded=True)
