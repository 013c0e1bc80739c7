tables: [sales.plain]
needs: [row-lineage]
consumers:
  - {name: etl, engine: spark, does: [insert]}
  - {name: report, engine: spark, sql: [replaces-another.sql], inputs: [sales.report]}
