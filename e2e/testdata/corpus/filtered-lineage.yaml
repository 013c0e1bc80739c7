tables: [sales.plain]
needs: [row-lineage]
consumers:
  - {name: etl, engine: spark, does: [insert]}
  - {name: job, engine: duckdb, does: [read-lineage]}
