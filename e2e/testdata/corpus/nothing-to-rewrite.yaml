tables: [sales.plain]
needs: [row-lineage]
consumers:
  - {name: etl, engine: spark, does: [insert, rewrite-deletes]}
