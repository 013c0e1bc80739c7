name: partitions-in-a-list
about: A list of values finds its partitions, beside a null partition and before 1970.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
  - {name: at, type: timestamptz}
partition-by: [city, "month(at)"]
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert:
      rows:
        - [1, Oslo, "1969-12-31T23:59:59.999999Z"]
        - [2, Lima, "2024-02-29T13:05:00Z"]
        - [3, null, "2024-03-01T00:00:00Z"]
  - require: {data-files: 3}
  - upgrade: {to: 3}
  - read: {where: {city: {in: [Oslo, Lima]}}}
  - read: {where: {at: {in: ["1969-12-31T23:59:59.999999Z", "2024-02-29T13:05:00Z"]}}}
