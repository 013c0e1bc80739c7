"""Serves Daft through the adapter protocol, as a reader. Settings are catalog properties, from which Daft takes its own."""

import daft

from icetrial_adapter import catalog, fingerprint, literals, results
from icetrial_adapter.script import Script
from icetrial_adapter.server import Json, Rows, serve


def value(type_: Json, text: str) -> str:
    plain = literals.literal(type_, text, for_arrow=True)
    types = {
        "float": "float32()",
        "timestamp_ns": "timestamp('ns')",
        "timestamptz_ns": "timestamp('ns', 'UTC')",
        "uuid": "fixed_size_binary(16)",
        "fixed": f"fixed_size_binary({type_.get('length')})",
    }
    return f"daft.lit({plain})" + (f".cast(daft.DataType.{types[type_['kind']]})" if type_["kind"] in types else "")


def test(condition: Json) -> str:
    path = condition["field"]["path"]
    field = f"daft.col({path[0]!r})" + "".join(f"[{name!r}]" for name in path[1:])
    if condition["field"]["type"]["kind"] == "uuid":
        # Daft reads a uuid as an Arrow extension type, which it compares with nothing.
        field += ".cast(daft.DataType.fixed_size_binary(16))"
    values = [value(condition["field"]["type"], text) for text in condition.get("values", [])]
    match condition["is"]:
        case "is-null":
            return f"{field}.is_null()"
        case "not-null":
            return f"{field}.not_null()"
        case "in":
            return f"{field}.is_in([{', '.join(values)}])"
    return f"{field} {literals.OPERATORS[condition['is']]} {values[0]}"


def read(script: Script, table: Json, query: Json) -> Rows:
    script.prepare(literals.IMPORTS + "\nimport daft")
    arguments = "table" + (f", snapshot_id={int(query['snapshot'])}" if "snapshot" in query else "")
    if "branch" in query:
        script.needs("daft", "read_iceberg", "branch")
        arguments += f", branch={query['branch']!r}"
    catalog.load(script, table)
    frame = f"daft.read_iceberg({arguments})" + "".join(
        f".where({literals.predicate([c], test)})" for c in query.get("where", [])
    )
    if query.get("count"):
        script.call(f"result = {frame}.count_rows()")
        return [[str(script.scope["result"])]]
    if query.get("min_max"):
        extremes = (f"daft.col({c['of']!r}).{c['function']}().alias({c['name']!r})" for c in results.answered(query))
        frame += f".agg({', '.join(extremes)})"
    else:
        frame += ".select(" + ", ".join(f"daft.col({c['name']!r})" for c in query["columns"]) + ")"
    if "limit" in query:
        frame += f".limit({int(query['limit'])})"
    script.call(f"result = {frame}.to_arrow()")
    return fingerprint.answer(script.scope["result"], query)


# read_iceberg gives only the rows of one snapshot.
_LACKS = ["appends", "changes", "files", "partitions", "snapshots"]

if __name__ == "__main__":
    serve("daft", daft.__version__, read, hash_=fingerprint.HASH, can=["or-not", "min-max", "limit"], lacks=_LACKS)
