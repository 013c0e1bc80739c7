tables: [sales.mixed]
needs: [deletion-vectors]
consumers:
  - {name: eraser, engine: trino, does: [delete]}
  - {name: etl, engine: spark, does: [read]}
  - {name: notebook, engine: duckdb, does: [read]}
