"""Loads tables through PyIceberg, as its users and those of the dataframe libraries do."""

import os
from functools import cache
from typing import Any

import pyiceberg.io.pyarrow  # noqa: F401 - imported now, so that the first requests do not race to do it.
from pyiceberg import manifest
from pyiceberg.catalog import load_catalog

from icetrial_adapter.script import Script
from icetrial_adapter.server import Json, settings

_held: dict[tuple[str, ...], Any] = {}


def identifier(table: Json) -> tuple[str, ...]:
    return (*table["namespace"], table["name"])


def connect(script: Script) -> None:
    """Bind `catalog`, with the team's settings. Hive's client is one Thrift connection, so each request has its own."""
    kind = os.environ.get("ICETRIAL_CATALOG_TYPE", "rest")
    script.scope["catalog"] = _open(kind) if kind == "hive" else _shared(kind)


@cache
def _shared(kind: str) -> Any:
    """These clients pool their connections, and are slow to make."""
    return _open(kind)


def _open(kind: str) -> Any:
    uri = os.environ["ICETRIAL_CATALOG_URI"]
    if kind == "sql":
        uri = uri.replace("://", f"+psycopg2://icetrial:{os.environ['ICETRIAL_CATALOG_PASSWORD']}@", 1)
    properties = {
        "type": kind,
        "glue.endpoint" if kind == "glue" else "uri": uri,
        "glue.region": os.environ["AWS_REGION"],
        "s3.endpoint": os.environ["ICETRIAL_S3_ENDPOINT"],
        "s3.region": os.environ["AWS_REGION"],
        "s3.resolve-region": "false",
        "s3.access-key-id": os.environ["AWS_ACCESS_KEY_ID"],
        "s3.secret-access-key": os.environ["AWS_SECRET_ACCESS_KEY"],
    }
    if token := os.environ.get("AWS_SESSION_TOKEN"):
        properties["s3.session-token"] = token
    return load_catalog("iceberg", **(properties | settings()))


def load(script: Script, table: Json) -> None:
    """Bind `table`: a fresh one, or for a cached table the object that an earlier request loaded."""
    name = identifier(table)
    source = f"table = catalog.load_table({name!r})"
    if table.get("cached") and name in _held:
        script.note(f"# Kept from an earlier step: {source}")
        script.scope["table"] = _held[name]
        return
    if not table.get("cached"):
        _forget_manifests()
    connect(script)
    script.call(source)
    if table.get("cached"):
        _held[name] = script.scope["table"]


def _forget_manifests() -> None:
    """Empty PyIceberg's process-wide cache, which would hide a lost manifest list."""
    if hasattr(manifest, "clear_manifest_cache"):
        manifest.clear_manifest_cache()
    elif hasattr(getattr(manifest, "_manifests", None), "cache_clear"):
        manifest._manifests.cache_clear()
