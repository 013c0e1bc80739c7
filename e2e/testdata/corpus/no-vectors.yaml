tables: [sales.plain]
needs: [row-lineage]
consumers:
  - {name: eraser, engine: spark, does: [delete]}
  - {name: janitor, engine: trino, does: [expire-snapshots]}
