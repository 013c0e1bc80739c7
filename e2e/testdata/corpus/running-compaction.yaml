tables: [sales.plain]
needs: [row-lineage]
consumers:
  - {name: job, engine: spark, does: [compact], keeps-running: true}
  - {name: stream, engine: spark, does: [insert], keeps-running: true}
