tables: [sales.plain]
needs: [deletion-vectors]
consumers:
  - {name: etl, engine: spark, does: [read, insert, merge]}
  - {name: job, engine: trino, does: [read]}
