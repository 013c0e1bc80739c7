name: not-equal-beside-null-partition
about: A filter with OR and <> on a partition column leaves out the partition whose value is null.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
partition-by: [city]
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, null], [2, Oslo], [3, Lima]]}
  - require: {data-files: 3}
  - upgrade: {to: 3}
  - read: {where: {or: [{city: {ne: Oslo}}, {city: Pune}]}}
