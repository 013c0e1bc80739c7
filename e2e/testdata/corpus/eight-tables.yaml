tables: [sales.plain, sales.two_files, sales.mixed, sales.dated, sales.numbered, sales.report, sales.upgraded, sales.shared_puffin]
needs: [deletion-vectors]
upgrade-by: etl
consumers:
  - {name: etl, engine: spark, does: [read, insert, merge, compact], tables: [sales.plain]}
  - {name: eraser, engine: spark, does: [read, delete], tables: [sales.two_files]}
  - {name: retention, engine: trino, does: [delete], tables: [sales.mixed]}
  - {name: corrections, engine: trino, does: [insert, update], tables: [sales.dated, sales.two_files]}
  - {name: loader, engine: spark, does: [insert, merge], tables: [sales.numbered]}
  - {name: report, engine: spark, does: [read, overwrite], tables: [sales.report]}
  - {name: feed, engine: trino, does: [read, merge, compact], tables: [sales.upgraded]}
  - {name: archive, engine: spark, does: [insert, expire-snapshots], tables: [sales.shared_puffin]}
  - {name: dashboards, engine: trino, does: [read], tables: [sales.plain, sales.report, sales.numbered, sales.shared_puffin]}
  - {name: notebooks, engine: duckdb, does: [read], tables: [sales.plain, sales.two_files, sales.mixed]}
  - {name: training, engine: pyiceberg, does: [read], tables: [sales.dated]}
