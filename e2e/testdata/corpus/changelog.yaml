tables: [sales.plain]
needs: [deletion-vectors]
consumers:
  - {name: etl, engine: spark, does: [delete, read-changelog]}
