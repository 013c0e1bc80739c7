"""Serves iceberg-rust through the adapter protocol, as a reader under DataFusion. Settings are properties of its file IO."""

import json
import os
from importlib.metadata import version
from typing import Any
from urllib.parse import quote
from urllib.request import urlopen

from icetrial_adapter import fingerprint, literals, results
from icetrial_adapter.script import Script, Unsupported
from icetrial_adapter.server import Json, Rows, serve, settings

_IMPORTS = """import pyarrow as pa
from datafusion import SessionContext, col, functions, lit
from datafusion.functions import get_field, in_list
from pyiceberg_core.datafusion import IcebergDataFusionTable"""

_TYPES = {
    "int": "pa.int32()",
    "float": "pa.float32()",
    "timestamptz": "pa.timestamp('us', '+00:00')",
    "timestamp_ns": "pa.timestamp('ns')",
    "timestamptz_ns": "pa.timestamp('ns', '+00:00')",
    "uuid": "pa.binary(16)",
    "binary": "pa.large_binary()",
}


def metadata_file(table: Json) -> str:
    """Ask the catalog ourselves. The package has no client for it, and PyIceberg's would add refusals of its own."""

    def get(path: str) -> Any:
        with urlopen(f"{os.environ['ICETRIAL_CATALOG_URI']}/v1/{path}") as reply:
            return json.load(reply)

    config = get("config")
    prefix = (config.get("defaults", {}) | config.get("overrides", {})).get("prefix")
    namespace, name = quote("\x1f".join(table["namespace"]), safe=""), quote(table["name"], safe="")
    return str(get((f"{prefix}/" if prefix else "") + f"namespaces/{namespace}/tables/{name}")["metadata-location"])


def storage() -> dict[str, str]:
    variables = {
        "s3.endpoint": "ICETRIAL_S3_ENDPOINT",
        "s3.region": "AWS_REGION",
        "s3.access-key-id": "AWS_ACCESS_KEY_ID",
        "s3.secret-access-key": "AWS_SECRET_ACCESS_KEY",
        "s3.session-token": "AWS_SESSION_TOKEN",
    }
    given = {key: os.environ[name] for key, name in variables.items() if name in os.environ}
    return given | {"s3.path-style-access": "true", "s3.disable-ec2-metadata": "true"} | settings()


def column(name: str) -> str:
    """Quote the name, which DataFusion would otherwise fold to lower case."""
    quoted = '"' + name.replace('"', '""') + '"'
    return f"col({quoted!r})"


def value(type_: Json, text: str) -> str:
    types = _TYPES | {
        "fixed": f"pa.binary({type_.get('length')})",
        "decimal": f"pa.decimal128({type_.get('precision')}, {type_.get('scale', 0)})",
    }
    return f"lit(pa.scalar({literals.literal(type_, text, for_arrow=True)}, {types.get(type_['kind'])}))"


def test(condition: Json) -> str:
    path = condition["field"]["path"]
    field = column(path[0])
    for name in path[1:]:
        field = f"get_field({field}, {name!r})"
    values = [value(condition["field"]["type"], text) for text in condition.get("values", [])]
    match condition["is"]:
        case "is-null":
            return f"{field}.is_null()"
        case "not-null":
            return f"{field}.is_not_null()"
        case "in":
            return f"in_list({field}, [{', '.join(values)}])"
    return f"{field} {literals.OPERATORS[condition['is']]} {values[0]}"


def read(script: Script, table: Json, query: Json) -> Rows:
    if "branch" in query or "snapshot" in query:
        raise Unsupported("the library's Python package reads only the current snapshot")
    script.prepare(_IMPORTS + "\n" + literals.IMPORTS + "\ncontext = SessionContext()")
    script.scope["storage"] = storage()
    name = [*table["namespace"], table["name"]]
    script.call(f"context.register_table('t', IcebergDataFusionTable({name!r}, {metadata_file(table)!r}, storage))")
    frame = "context.table('t')" + "".join(f".filter({literals.predicate([c], test)})" for c in query.get("where", []))
    if query.get("count"):
        script.call(f"result = {frame}.count()")
        return [[str(script.scope["result"])]]
    if query.get("min_max"):
        extremes = (f"functions.{c['function']}({column(c['of'])}).alias({c['name']!r})" for c in results.answered(query))
        frame += f".aggregate([], [{', '.join(extremes)}])"
    else:
        frame += f".select({', '.join(column(c['name']) for c in query['columns'])})"
    if "limit" in query:
        frame += f".limit({int(query['limit'])})"
    script.call(f"result = {frame}.to_arrow_table()")
    return fingerprint.answer(script.scope["result"], query)


if __name__ == "__main__":
    serve("iceberg-rust", version("pyiceberg-core"), read, hash_=fingerprint.HASH, can=["or-not", "min-max", "limit"])
