tables: [sales.plain]
needs: [default-values]
consumers:
  - {name: admin, engine: trino, does: [add-column]}
  - {name: notebook, engine: pyiceberg, does: [read]}
