tables: [sales.shared_puffin]
needs: [row-lineage]
consumers:
  - {name: job, engine: trino, does: [read, insert, expire-snapshots]}
