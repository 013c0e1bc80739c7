tables: [sales.numbered]
consumers:
  - {name: job, engine: duckdb, does: [insert]}
