format: 1
name: fabric
title: Microsoft Fabric
as-of: 2026-10-24
limits:
  - id: equality-deletes
    when: {has: equality-deletes}
    effect: stops
    says: A OneLake shortcut cannot convert a table that has equality deletes.
  - id: drops-v3-types
    when: {has: [variant, geometry, geography, timestamp_ns, timestamptz_ns, unknown]}
    effect: damages
    says: A OneLake shortcut leaves out, with no error, each column of a type that v3 adds. Some Fabric engines then cannot read the files that hold it.
  - id: drops-defaults
    when: {has: initial-defaults}
    effect: damages
    says: A OneLake shortcut leaves out, with no error, each column that has an initial default. A literal default set in Snowflake is one.
runbook:
  - id: compare-columns
    phase: check
    says: Once the shortcut has converted the table again, check that it still lists every column.
    run: SELECT TOP 0 * FROM {table}
dialect:
  quote: "[]"
  concat: +
  text: CAST({} AS VARCHAR(30))
  length: LEN({})
  remainder: ({} % {n})
  day: DAY({})
  writes: []
