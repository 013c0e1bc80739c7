"""Python source for the protocol's values."""

import json
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any

from icetrial_adapter.script import Unsupported
from icetrial_adapter.server import Json

IMPORTS = "from datetime import date, datetime, time\nfrom decimal import Decimal\nfrom uuid import UUID"

OPERATORS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}

_CALLS = {
    "float": "float",
    "double": "float",
    "decimal": "Decimal",
    "date": "date.fromisoformat",
    "time": "time.fromisoformat",
    "timestamp": "datetime.fromisoformat",
    "timestamptz": "datetime.fromisoformat",
    "uuid": "UUID",
    "fixed": "bytes.fromhex",
    "binary": "bytes.fromhex",
}


def predicate(conditions: list[Json], test: Callable[[Json], str], words: tuple[str, str, str] = ("&", "|", "~")) -> str:
    """Join an engine's own tests with its words for and, or and not, which must treat a null as SQL does."""
    and_, or_, not_ = words

    def term(condition: Json) -> str:
        if condition["is"] not in ("or", "not"):
            return test(condition)
        parts = f" {or_} ".join(f"({predicate(part, test, words)})" for part in condition["of"])
        return parts if condition["is"] == "or" else not_ + parts

    return term(conditions[0]) if len(conditions) == 1 else f" {and_} ".join(f"({term(c)})" for c in conditions)


def nanoseconds(text: str) -> int:
    """Count a canonical nanosecond timestamp from 1970."""
    whole = datetime.fromisoformat(text[:19]).replace(tzinfo=UTC) - datetime(1970, 1, 1, tzinfo=UTC)
    return whole // timedelta(seconds=1) * 10**9 + int(text[20:29])


def literal(type_: Json, value: Any, *, for_arrow: bool = False) -> str:
    """Spell a value. A nanosecond timestamp becomes a number, as Python has no type for it."""
    kind = type_["kind"]
    if value is None:
        return "None"
    if kind in ("list", "map", "struct"):
        return _nested(type_, json.loads(value) if isinstance(value, str) else value)
    if kind == "uuid" and for_arrow:
        return f"UUID({value!r}).bytes"
    if kind in _CALLS:
        return f"{_CALLS[kind]}({value!r})"
    match kind:
        case "boolean":
            return repr(value == "true")
        case "int" | "long":
            return repr(int(value))
        case "timestamp_ns" | "timestamptz_ns":
            return repr(nanoseconds(value))
        case "string":
            return repr(value)
        case "geometry" | "geography":
            return f"shapely.from_wkt({value!r}).wkb"
    raise Unsupported(f"the library has no way to give a value of type {kind}")


def _nested(type_: Json, value: Any) -> str:
    fields = type_["fields"]

    def child(index: int, item: Any) -> str:
        return literal(fields[index]["type"], item, for_arrow=True)

    if type_["kind"] == "list":
        return "[" + ", ".join(child(0, item) for item in value) + "]"
    if type_["kind"] == "map":
        return "[" + ", ".join(f"({child(0, key)}, {child(1, item)})" for key, item in value.items()) + "]"
    return "{" + ", ".join(f"{f['name']!r}: {child(i, value[f['name']])}" for i, f in enumerate(fields)) + "}"
