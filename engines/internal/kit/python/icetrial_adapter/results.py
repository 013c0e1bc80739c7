"""Turns an Arrow table into the protocol's rows.

It goes by the Arrow types that the engine returned, and never through Python's
datetime alone, which would cut nanoseconds. An odd answer is spelt out rather
than raised, so that it counts against the engine and not the adapter.
"""

import json
import uuid
from datetime import datetime, timedelta
from typing import Any

import pyarrow as pa

from icetrial_adapter.server import Json, Rows

_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_ANY: Json = {"kind": "any"}


def answered(query: Json) -> list[Json]:
    """Return the columns of a query's answer. One of extremes also names its `function`, and the column that it is `of`."""
    if not query.get("min_max"):
        return list(query["columns"])
    return [
        {"name": f"{function}_{i}", "type": column["type"], "function": function, "of": column["name"]}
        for i, column in enumerate(query["columns"])
        for function in ("min", "max")
    ]


def rows(result: Any, columns: list[Json], names: list[str] | None = None) -> Rows:
    """Pick the columns, by their own names unless others are given."""
    texts: list[list[str | None]] = []
    for column, name in zip(columns, names or [c["name"] for c in columns], strict=True):
        if name not in result.column_names:
            texts.append(["(the result has no such column)"] * result.num_rows)
            continue
        values = [value for chunk in result.column(name).chunks for value in _values(chunk, column["type"])]
        texts.append([v if v is None or isinstance(v, str) else json.dumps(v) for v in values])
    return [list(row) for row in zip(*texts, strict=True)]


def _values(array: Any, wanted: Json) -> list[Any]:
    """Return text for each leaf, inside lists and dicts."""
    if isinstance(array, pa.ExtensionArray):
        return _values(array.storage, wanted)
    if isinstance(array, pa.DictionaryArray):
        return _values(array.dictionary_decode(), wanted)
    if isinstance(array, pa.StructArray):
        types = {f["name"]: f["type"] for f in wanted.get("fields", [])}
        fields = {f.name: _values(array.field(i), types.get(f.name, _ANY)) for i, f in enumerate(array.type)}
        return _masked(array, [{name: values[i] for name, values in fields.items()} for i in range(len(array))])
    if isinstance(array, pa.ListArray | pa.LargeListArray):
        types_in_order = [f["type"] for f in wanted.get("fields", [])] or [_ANY]
        if wanted["kind"] == "map" and isinstance(array.values, pa.StructArray):
            items: list[Any] = list(zip(*(_values(array.values.field(i), types_in_order[i]) for i in (0, 1)), strict=True))
        else:
            items = _values(array.values, types_in_order[0])
        offsets = array.offsets.to_pylist()
        return _masked(array, [items[offsets[i] : offsets[i + 1]] for i in range(len(array))])
    plain, spell = _leaves(array, wanted["kind"])
    return [None if value is None else spell(value) for value in plain.to_pylist()]


def _masked(array: Any, values: list[Any]) -> list[Any]:
    return [value if valid else None for value, valid in zip(values, array.is_valid().to_pylist(), strict=True)]


def _leaves(array: Any, kind: str) -> tuple[Any, Any]:
    """Return an array that Python can hold exactly, and the function that spells its values."""
    if kind == "time" and pa.types.is_int64(array.type):
        # An engine with no type for it may give Iceberg's own count of microseconds.
        array = array.view(pa.time64("us"))
    held, types = array.type, pa.types
    if types.is_timestamp(held) or types.is_time64(held):
        # Some engines label every timestamp with the session's zone, which is UTC.
        zone = "+00:00" if kind.startswith("timestamptz") else ""
        start = 11 if kind == "time" else 0
        return array.view(pa.int64()), lambda n: _instant(n, _PER_SECOND[held.unit])[start:] + zone
    if types.is_date32(held):
        return array.view(pa.int32()), lambda n: _instant(n * 86400, 1).removesuffix("T00:00:00.000000000")
    if types.is_decimal(held):
        return array, lambda n: format(n, "f")
    if types.is_string(held) or types.is_large_string(held) or types.is_string_view(held):
        # An engine with one type for text and bytes may hold anything in it.
        spell = bytes.hex if kind in ("binary", "fixed") else lambda data: data.decode(errors="replace")
        return array.cast(pa.large_binary()), spell
    return array, lambda value: _plain(value, kind)


def _plain(value: Any, kind: str) -> str:
    if isinstance(value, bytes):
        return str(uuid.UUID(bytes=value)) if kind == "uuid" and len(value) == 16 else value.hex()
    return str(value).lower() if isinstance(value, bool) else str(value)


def _instant(count: int, per_second: int) -> str:
    seconds, part = divmod(count, per_second)
    try:
        whole = datetime(1970, 1, 1) + timedelta(seconds=seconds)
    except OverflowError:
        return f"(out of range: {seconds} seconds from 1970)"
    return f"{whole.isoformat()}.{part * 10**9 // per_second:09d}"
