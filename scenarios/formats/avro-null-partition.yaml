name: avro-null-partition
about: An update by a comparison leaves the null partition alone, though its Avro files have no statistics.
columns:
  - {name: id, type: long}
  - {name: day, type: date}
partition-by: ["day(day)"]
steps:
  - create: {format-version: 2, mode: merge-on-read, properties: {write.format.default: avro}}
  - insert: {rows: [[1, 2020-01-01], [2, null], [3, null]]}
  - delete: {where: {id: 2}}
  - upgrade: {to: 3}
  - require: {position-deletes: 1}
  - update: {set: {id: {from: id, add: 100}}, where: {day: {ne: 2024-03-01}}}
    by: writer
  - read: {}
