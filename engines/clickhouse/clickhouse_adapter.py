"""Serves ClickHouse, through chdb, as a reader. Settings are ClickHouse's own query settings."""

import json
import os
import re
import threading
from importlib.metadata import version
from typing import Any

import chdb
import pyarrow as pa

from icetrial_adapter import literals, results
from icetrial_adapter.script import Lacks, Refused, Script
from icetrial_adapter.server import Json, Rows, serve, settings

_FEATURES = ("allow_database_iceberg", "allow_experimental_database_iceberg", "allow_geo_types_in_iceberg")
_CACHES = ("use_iceberg_metadata_files_cache", "use_parquet_metadata_cache", "use_query_condition_cache")

# The engine, and with it the attached catalog, lasts as long as one connection is open.
_keeper = chdb.connect(":memory:")
_known = set(str(_keeper.query("SELECT name FROM system.settings", "TSV")).split())
_attaching = threading.Lock()


def quoted(text: str, quote: str = "'") -> str:
    return quote + text.replace("\\", "\\\\").replace(quote, "\\" + quote).replace("\0", "\\0") + quote


def identifier(name: str) -> str:
    return quoted(name, "`")


def configure(connection: Any, cached: bool) -> None:
    ours = dict.fromkeys(_FEATURES, "1") | ({} if cached else dict.fromkeys(_CACHES, "0"))
    for name, setting in ({name: setting for name, setting in ours.items() if name in _known} | settings()).items():
        connection.query(f"SET {identifier(name)} = {quoted(setting)}")


def attach(connection: Any) -> None:
    if os.environ.get("AWS_SESSION_TOKEN"):
        raise ValueError("this adapter cannot give ClickHouse a session token; use keys that need none")
    uri, key, secret = (
        os.environ["ICETRIAL_CATALOG_URI"] + "/v1",
        os.environ["AWS_ACCESS_KEY_ID"],
        os.environ["AWS_SECRET_ACCESS_KEY"],
    )
    with _attaching:
        connection.query(
            f"CREATE DATABASE IF NOT EXISTS iceberg ENGINE = DataLakeCatalog({quoted(uri)}, {quoted(key)}, {quoted(secret)}) "
            "SETTINGS catalog_type = 'rest', warehouse = 'icetrial', vended_credentials = false, "
            f"storage_endpoint = {quoted(os.environ['ICETRIAL_S3_ENDPOINT'])}"
        )


def value(type_: Json, text: str) -> str:
    match kind := type_["kind"]:
        case "boolean" | "int" | "long":
            return literals.literal(type_, text).lower()
        case "float" | "double":
            return f"toFloat{32 if kind == 'float' else 64}({float(text)!r})"
        case "decimal":
            return f"toDecimal128({quoted(text)}, {int(type_.get('scale', 0))})"
        case "time":
            hours, minutes, micros = map(int, text.replace(".", "").split(":"))
            return str((hours * 60 + minutes) * 60 * 10**6 + micros)
        case "date":
            return f"toDate32({quoted(text)})"
        case "timestamp" | "timestamptz" | "timestamp_ns" | "timestamptz_ns":
            return f"toDateTime64({quoted(text.removesuffix('+00:00'))}, {9 if kind.endswith('ns') else 6}, 'UTC')"
        case "binary" | "fixed":
            return f"unhex({quoted(text)})"
    return quoted(text)


def test(condition: Json) -> str:
    field = ".".join(map(identifier, condition["field"]["path"]))
    values = ", ".join(value(condition["field"]["type"], text) for text in condition.get("values", []))
    tests = {"is-null": "IS NULL", "not-null": "IS NOT NULL", "in": f"IN ({values})", "eq": f"= {values}"}
    return f"{field} {tests.get(condition['is']) or literals.OPERATORS[condition['is']] + ' ' + values}"


def selected(query: Json) -> str:
    if query.get("count"):
        return "count()"
    if query.get("min_max"):
        # The extremes of no rows are zeros in a required column, so the count tells them from real ones.
        return ", ".join([*(f"{c['function']}({identifier(c['of'])})" for c in results.answered(query)), "count()"])
    return ", ".join(identifier(c["name"]) for c in query["columns"])


def select(table: Json, query: Json) -> str:
    if "branch" in query:
        raise Lacks("ClickHouse travels to a snapshot or a time, and cannot name a branch")
    statement = f"SELECT {selected(query)} FROM iceberg.{identifier('.'.join([*table['namespace'], table['name']]))}"
    if query.get("where"):
        statement += " WHERE " + literals.predicate(query["where"], test, ("AND", "OR", "NOT "))
    if "limit" in query:
        statement += f" LIMIT {int(query['limit'])}"
    if "snapshot" in query:
        statement += f" SETTINGS iceberg_snapshot_id = {int(query['snapshot'])}"
    return statement


def blame(error: Exception) -> Exception:
    named = re.search(r"DB::\w*Exception: (.*)\(([A-Z0-9_]+)\)", str(error), re.DOTALL)
    if named is None or named[2] == "SYNTAX_ERROR":
        return error
    return Refused(named[2], named[1].strip())


def with_sql_nulls(text: str | None, type_: Json) -> str | None:
    """ClickHouse has one null for a variant, which it spells as JSON's."""

    def walk(held: Any, of: Json) -> Any:
        inner = [f["type"] for f in of.get("fields", [])]
        match of["kind"], held:
            case "variant", "null":
                return None
            case "struct", dict():
                return held | {f["name"]: walk(held[f["name"]], f["type"]) for f in of["fields"] if f["name"] in held}
            case "list", list():
                return [walk(item, inner[0]) for item in held]
            case "map", list():
                return [[key, walk(item, inner[1])] for key, item in held]
        return held

    if text is None or not type_.get("fields"):
        return None if walk(text, type_) is None else text
    return json.dumps(walk(json.loads(text), type_))


def read(script: Script, table: Json, query: Json) -> Rows:
    statement = select(table, query)
    script.note(statement)
    with chdb.connect(":memory:") as connection:
        configure(connection, table.get("cached", False) or table.get("file_caches", False))
        attach(connection)
        try:
            data = connection.query(statement, "ArrowStream").bytes()
        except Exception as error:
            raise blame(error) from None
    if not data:
        return []
    result = pa.ipc.open_stream(data).read_all()
    columns = [{"type": {"kind": "long"}}] if query.get("count") else results.answered(query)
    if query.get("min_max") and result.column(len(columns))[0].as_py() == 0:
        return [[None] * len(columns)]
    # ClickHouse escapes the names of the result's columns, so they are taken by position.
    names = [str(i) for i in range(result.num_columns)]
    rows = results.rows(result.rename_columns(names), columns, names[: len(columns)])
    return [[with_sql_nulls(text, c["type"]) for text, c in zip(row, columns, strict=True)] for row in rows]


if __name__ == "__main__":
    configure(_keeper, cached=True)
    serve("clickhouse", version("chdb"), read, can=["or-not", "min-max", "limit"], lacks=["appends", "changes"])
