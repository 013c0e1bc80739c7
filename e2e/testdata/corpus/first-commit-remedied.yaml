tables: [sales.plain]
needs: [row-lineage]
consumers:
  - {name: etl, engine: spark, does: [read, insert]}
  - {name: loader, engine: duckdb, does: [insert]}
remedies: [remedy-other-engine-commits-first]
