name: branch-after-renamed-field
about: A branch is read with the name that a struct's field has been given since the branch's last commit.
columns:
  - {name: id, type: long}
  - {name: place, type: "struct<city:string>"}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {rows: [[1, {city: Oslo}]]}
  - require: {data-files: 1}
  - branch: {name: work}
  - upgrade: {to: 3}
  - rename-column: {name: place.city, to: town}
  - read: {at: work}
