name: dates-and-timestamps
about: Dates and timestamps from year 1 to 9999 survive each writer, filters and a rewrite.
columns:
  - {name: id, type: long}
  - {name: day, type: date}
  - {name: local, type: timestamp}
  - {name: instant, type: timestamptz}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert:
      rows:
        - [1, 0001-01-01, "0001-01-01T00:00:00", "1969-12-31T23:59:59.999999Z"]
        - [2, 9999-12-31, "9999-12-31T23:59:59.999999", "2024-03-31T02:30:00+02:00"]
        - [3, 1582-10-10, "1969-12-31T23:59:59.999999", "1970-01-01T00:00:00.000001Z"]
        - [99, null, null, null]
        - [98, null, null, null]
    by: writer
  - upgrade: {to: 3}
  - delete: {where: {id: 98}}
  - require: {deletion-vectors: 1}
  - read: {}
  - read: {where: {day: {lt: 1600-01-01}}}
  - read: {where: {instant: {ge: "1970-01-01T00:00:00Z"}}}
  - update: {set: {id: 0}, where: {id: 1}}
    by: rewriter
  - read: {}
