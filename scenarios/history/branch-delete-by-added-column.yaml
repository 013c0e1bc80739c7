name: branch-delete-by-added-column
about: A delete on a branch can filter on a column that was added since the branch's last commit.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, Oslo], [2, Lima]]}
  - require: {data-files: 1}
  - branch: {name: work}
  - insert: {rows: [[3, Pune]]}
  - upgrade: {to: 3}
  - add-column: {name: floor, type: int}
  - delete: {where: {floor: null}, branch: work}
    by: writer
