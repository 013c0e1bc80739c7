tables: [sales.orders]
needs: [deletion-vectors]
consumers:
  - {name: etl, engine: spark, does: [read, insert, merge, delete, compact, expire-snapshots]}
  - {name: bi, engine: trino, does: [read, insert, update, delete, time-travel]}
