"""Serves Polars through the adapter protocol, as a reader. Settings are catalog properties, from which Polars takes its own."""

import polars

from icetrial_adapter import catalog, fingerprint, literals, results
from icetrial_adapter.script import Script, Unsupported
from icetrial_adapter.server import Json, Rows, serve

_METADATA_TABLES = ("files", "partitions", "snapshots")


def column(name: str) -> str:
    if name == "*" or (name.startswith("^") and name.endswith("$")):
        raise Unsupported("Polars takes this column's name for a pattern")
    return f"pl.col({name!r})"


def value(type_: Json, text: str) -> str:
    plain = literals.literal(type_, text, for_arrow=True)
    types = {"float": "pl.Float32", "timestamp_ns": "pl.Datetime('ns')", "timestamptz_ns": "pl.Datetime('ns', 'UTC')"}
    return f"pl.lit({plain}, dtype={types[type_['kind']]})" if type_["kind"] in types else plain


def test(condition: Json) -> str:
    path, type_ = condition["field"]["path"], condition["field"]["type"]
    field = column(path[0]) + "".join(f".struct.field({name!r})" for name in path[1:])
    values = [value(type_, text) for text in condition.get("values", [])]
    match condition["is"]:
        case "is-null":
            return f"{field}.is_null()"
        case "not-null":
            return f"{field}.is_not_null()"
        case "in" if type_["kind"] in ("int", "long", "string"):
            return f"{field}.is_in([{', '.join(values)}])"
        case "in":
            # is_in guesses its own type for a list, which need not be the column's.
            return " | ".join(f"({field} == {text})" for text in values)
    return f"{field} {literals.OPERATORS[condition['is']]} {values[0]}"


def in_sql(script: Script, table: Json, query: Json) -> str:
    """Spell the frame of a branch or a metadata table, which only Polars' SQL can name."""
    script.needs("pl.SQLContext", "register_catalog")
    parts = ["iceberg", *table["namespace"], table["name"] + (f"${query['of']}" if "of" in query else "")]
    statement = "SELECT * FROM " + ".".join('"' + part.replace('"', '""') + '"' for part in parts)
    if "branch" in query:
        statement += " FOR VERSION AS OF '" + query["branch"].replace("'", "''") + "'"
    if query.get("of") == "partitions":
        statement += " WHERE file_count > 0"
    catalog.connect(script)
    return f"pl.SQLContext().register_catalog('iceberg', catalog).execute({statement!r})"


def scan(script: Script, table: Json, query: Json) -> str:
    if "branch" in query or query.get("of") in _METADATA_TABLES:
        return in_sql(script, table, query)
    arguments = "table"
    if query.get("of") == "appends":
        script.needs("pl", "scan_iceberg", "from_snapshot_id_exclusive")
        arguments += f", from_snapshot_id_exclusive={int(query['since'])}, to_snapshot_id_inclusive={int(query['snapshot'])}"
    elif "snapshot" in query:
        arguments += f", snapshot_id={int(query['snapshot'])}"
    return f"pl.scan_iceberg({arguments})"


def read(script: Script, table: Json, query: Json) -> Rows:
    script.prepare(literals.IMPORTS + "\nimport polars as pl")
    catalog.load(script, table)
    frame = scan(script, table, query) + "".join(f".filter({literals.predicate([c], test)})" for c in query.get("where", []))
    if query.get("count"):
        script.call(f"result = {frame}.select(pl.len()).collect().item()")
        return [[str(script.scope["result"])]]
    if query.get("min_max"):
        selected = [f"{column(c['of'])}.{c['function']}().alias({c['name']!r})" for c in results.answered(query)]
    else:
        selected = [column(c["name"]) for c in query["columns"]]
    limit = f".limit({int(query['limit'])})" if "limit" in query else ""
    script.call(f"result = {frame}.select({', '.join(selected)}){limit}.collect()")
    return fingerprint.answer(script.scope["result"].to_arrow(), query)


if __name__ == "__main__":
    abilities = ["or-not", "min-max", "limit", "appends", *_METADATA_TABLES]
    serve("polars", polars.__version__, read, hash_=fingerprint.HASH, can=abilities)
