name: incremental-read
about: A filter on the last-updated sequence number gives just the rows changed since.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - insert: {rows: [[11, Oslo], [12, Lima], [13, null], [14, Kyiv]]}
  - upgrade: {to: 3}
  - insert: {rows: [[21, Baku]]}
  - update: {set: {city: Baku}, where: {id: 2}}
    by: writer
  - insert: {rows: [[22, Riga]]}
  - require: {deletion-vectors: 1}
  - read: {where: {_last_updated_sequence_number: {gt: 3}}, lineage: true}
  - compact: {}
  - read: {where: {_last_updated_sequence_number: {gt: 3}}, lineage: true}
