name: mixed
about: On v2, in day partitions of which one is null, with a uuid, a double and an int that has been widened.
columns:
  - {name: id, type: long}
  - {name: at, type: timestamptz}
  - {name: token, type: uuid}
  - {name: price, type: double}
  - {name: units, type: int}
partition-by: ["day(at)"]
steps:
  - {create: {format-version: 2}, by: trino}
  - by: trino
    insert:
      rows:
        - [1, "2024-02-28T10:00:00Z", 00000000-0000-4000-8000-000000000001, 1.5, 1]
        - [2, "2024-02-28T11:00:00Z", 80000000-0000-4000-8000-000000000002, 2.5, 2]
        - [3, "2024-02-28T12:00:00Z", 10000000-0000-4000-8000-000000000003, null, 3]
        - [4, "2024-02-29T10:00:00Z", f0000000-0000-4000-8000-000000000004, -4.5, 4]
        - [5, "2024-02-29T11:00:00Z", null, 5.5, 5]
        - [6, null, 20000000-0000-4000-8000-000000000006, 6.5, 6]
        - [7, null, 30000000-0000-4000-8000-000000000007, 7.5, null]
  - widen-column: {name: units, to: long}
