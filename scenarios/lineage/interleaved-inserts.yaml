name: interleaved-inserts
about: Engines that insert in turn never give two rows one id.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
  - upgrade: {to: 3}
  - insert: {rows: [[21, Baku]]}
  - insert: {rows: [[22, Riga], [23, Doha]]}
    by: writer
  - insert: {rows: [[24, Rome]]}
    by: later
  - require: {data-files: 4}
  - read: {lineage: true}
