tables: [sales.*]
needs: [row-lineage]
upgrade-by: etl
consumers:
  - {name: etl, engine: spark, does: [read, insert, merge], tables: [sales.plain]}
  - {name: eraser, engine: spark, does: [delete, compact], tables: [sales.two_files]}
  - {name: retention, engine: trino, does: [delete], tables: [sales.mixed]}
  - {name: corrections, engine: trino, does: [insert, update], tables: [sales.dated]}
  - {name: loader, engine: duckdb, does: [insert], tables: [sales.numbered]}
  - {name: report, engine: spark, does: [overwrite], tables: [sales.report]}
  - {name: feed, engine: trino, does: [insert], tables: [sales.upgraded]}
  - {name: archive, engine: spark, does: [insert], tables: [sales.shared_puffin]}
  - {name: dashboards, engine: trino, does: [read], tables: [sales.plain, sales.report, sales.numbered, sales.shared_puffin]}
  - {name: notebooks, engine: duckdb, does: [read], tables: [sales.two_files, sales.mixed, sales.dated, sales.upgraded]}
