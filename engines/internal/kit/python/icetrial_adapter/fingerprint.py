"""Answers a query from an Arrow table, with the protocol's crc32 fingerprint if it asks for buckets."""

import struct
import uuid
import zlib
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import pyarrow as pa

from icetrial_adapter import results
from icetrial_adapter.server import Json, Rows

HASH = "crc32"
_PRIME, _NULL, _NAN = 2147483579, 1518500249, 0x7FF8 << 48
_UNSEEN = ("variant", "geometry", "geography", "unknown")
_NANOS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
_BATCH = 16384

type Terms = list[int | None]


def answer(result: Any, query: Json) -> Rows:
    columns, buckets, chosen = query["columns"], query.get("buckets"), set(query.get("in_buckets", []))
    if not buckets:
        return results.rows(result, results.answered(query))
    counts, sums = [0] * buckets, [0] * buckets
    rows: Rows = []
    for batch in result.to_batches(_BATCH):
        hashes = [pow(x, 3, _PRIME) for x in _weigh([batch.column(c["name"]) for c in columns], columns, 0)]
        for h in hashes:
            counts[h % buckets] += 1
            sums[h % buckets] += h
        if chosen and (places := [i for i, h in enumerate(hashes) if h % buckets in chosen]):
            rows += results.rows(pa.Table.from_batches([batch.slice(i, 1) for i in places]), columns)
    return rows if chosen else [[str(b), str(counts[b]), str(sums[b])] for b in range(buckets) if counts[b]]


def _weight(depth: int, place: int) -> int:
    return pow(48271, 1 + place + 1000 * depth, 1048573)


def _weigh(arrays: list[Any], fields: list[Json], depth: int) -> list[int]:
    sums = [0] * len(arrays[0])
    for place, (array, field) in enumerate(zip(arrays, fields, strict=True)):
        if field["type"]["kind"] not in _UNSEEN:
            k, terms = _weight(depth, place), _terms(array, field["type"], depth + 1)
            sums = [total + k * (_NULL if term is None else term) for total, term in zip(sums, terms, strict=True)]
    return sums


def _terms(array: Any, type_: Json, depth: int) -> Terms:
    if isinstance(array, pa.ExtensionArray):
        return _terms(array.storage, type_, depth)
    if isinstance(array, pa.DictionaryArray):
        return _terms(array.dictionary_decode(), type_, depth)
    kind, fields = type_["kind"], type_.get("fields", [])
    if kind == "struct":
        terms = _weigh([array.field(f["name"]) for f in fields], fields, depth)
    elif kind in ("list", "map"):
        offsets = array.offsets.to_pylist()
        items = array.values.slice(offsets[0], offsets[-1] - offsets[0])
        entries = _weigh([items] if kind == "list" else [items.field(0), items.field(1)], fields, depth)
        terms, k = [], _weight(depth, 2)
        for start, end in pairwise(offsets):
            term = 1
            for entry in entries[start - offsets[0] : end - offsets[0]]:
                term = (term * k + entry if kind == "list" else term + entry**3) % _PRIME
            terms.append(term)
    else:
        plain, word = _leaves(array, type_)
        return [None if value is None else word(value) for value in plain.to_pylist()]
    return [term if valid else None for term, valid in zip(terms, array.is_valid().to_pylist(), strict=True)]


def _leaves(array: Any, type_: Json) -> tuple[Any, Callable[[Any], int]]:
    """Return an array that Python can hold exactly, and the function that makes a number of its values."""
    kind, held = type_["kind"], array.type
    if pa.types.is_null(held) or kind in ("boolean", "int", "long"):
        return array, int
    if kind in ("float", "double"):
        return array, lambda f: _NAN if f != f else struct.unpack("q", struct.pack("d", f))[0]
    if kind == "decimal":
        scale = 10 ** type_.get("scale", 0)
        return array, lambda n: _ratio(scale, *n.as_integer_ratio())
    if kind == "date":
        return array.cast(pa.date32()).view(pa.int32()), int
    if kind.startswith("time"):
        given, wanted = _NANOS[getattr(held, "unit", "us")], _NANOS["ns" if kind.endswith("_ns") else "us"]
        return array.view(pa.int64()), int if given == wanted else lambda n: _ratio(given, n, wanted)
    if kind == "uuid":
        return array.cast(pa.large_binary()), lambda data: zlib.crc32(_uuid_text(data))
    return array.cast(pa.large_binary()), zlib.crc32


def _uuid_text(data: bytes) -> bytes:
    return str(uuid.UUID(bytes=data)).encode() if len(data) == 16 else data


def _ratio(factor: int, numerator: int, denominator: int) -> int:
    """Digits that the type cannot hold must change the hash, and not be rounded away."""
    return factor * numerator * pow(denominator, -1, _PRIME)
