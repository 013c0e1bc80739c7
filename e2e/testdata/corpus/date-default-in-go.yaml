tables: [sales.dated]
needs: [default-values]
consumers:
  - {name: etl, engine: trino, does: [add-column]}
  - {name: job, engine: iceberg-go, does: [read]}
