tables: [sales.plain]
needs: [deletion-vectors]
consumers:
  - {name: eraser, engine: spark, does: [delete]}
  - {name: loader, engine: iceberg-go, does: [overwrite]}
