# Every place in which a scenario has keys.
name: every-place
remedy: {for: [fault], role: writer, advice: Compact first.}
columns: [{name: id, type: int}, {name: city, type: string}]
steps:
  - create: {properties: {k: v}}
  - set-properties: {k: w}
  - insert: {generate: {count: 2}}
  - mark: {name: start}
  - branch: {name: side}
  - delete: {where: {id: {lt: 0}}}
    by: writer
  - update: {set: {city: Oslo}}
  - merge: {key: id, rows: [[1, Lima]]}
  - equality-delete: {key: [id], rows: [[2]]}
  - upgrade: {to: 3}
  - race: {hold: {compact: {}}, meanwhile: [{rewrite-manifests: {}}]}
  - rollback: {to: start}
  - add-column: {name: note, type: string}
  - set-default: {name: note, default: none}
  - rename-column: {name: note, to: remark}
  - drop-column: {name: remark}
  - widen-column: {name: id, to: long}
  - repartition: {partition-by: [city]}
  - rewrite-deletes: {}
  - expire-snapshots: {}
  - remove-orphans: {}
  - require: {data-files: 1}
  - present: {encryption-keys: true}
  - read: {}
