"""A small reader. The setting `flaws` switches on the mistakes that check-adapter must find."""

import contextlib
import os
import threading

import pyiceberg

from icetrial_adapter import catalog, results
from icetrial_adapter.script import Script, Unsupported
from icetrial_adapter.server import Json, Rows, serve, settings

flaws = settings().get("flaws", "").split()
turn = threading.Lock() if "serial" in flaws else contextlib.nullcontext()


def read(script: Script, table: Json, query: Json) -> Rows:
    if query.keys() - {"columns", "count"} and "no-filter" not in flaws:
        raise Unsupported("it reads whole tables only")
    if "leak" in flaws:
        script.note("# " + os.environ["AWS_SECRET_ACCESS_KEY"])
    if "typo" in flaws and table["name"] == "missing":
        script.call("catalgo.load_table()")
    with turn:
        catalog.load(script, table)
    script.call("result = table.scan().to_arrow()")
    if query.get("count"):
        return [[str(script.scope["result"].num_rows)]]
    rows = results.rows(script.scope["result"], query["columns"])
    return [[text or None for text in row] for row in rows] if "empty-is-null" in flaws else rows


serve("own", pyiceberg.__version__, read)
