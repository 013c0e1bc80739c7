tables: [sales.upgraded]
consumers:
  - {name: one, engine: trino, does: [insert]}
  - {name: two, engine: trino, does: [insert]}
