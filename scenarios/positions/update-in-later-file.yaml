name: update-in-later-file
about: A row that is updated in a later file of one commit keeps its id.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - upgrade: {to: 3}
  - insert: {generate: {count: 30, from: 1}, files: 3}
  - require: {data-files: 3}
  - update: {set: {city: Rome}, where: {id: 25}}
    by: writer
  - read: {lineage: true}
