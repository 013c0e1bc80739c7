tables: [sales.report]
needs: [deletion-vectors]
consumers:
  - {name: etl, engine: spark, does: [read, delete, overwrite]}
