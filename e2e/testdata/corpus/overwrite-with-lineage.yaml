tables: [sales.plain]
needs: [row-lineage]
consumers:
  - {name: loader, engine: spark, does: [read, overwrite]}
