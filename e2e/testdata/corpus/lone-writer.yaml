tables: [sales.plain]
needs: [row-lineage]
consumers:
  - {name: stream, engine: spark, does: [insert], keeps-running: true}
