name: shared-puffin-two-specs
about: One Puffin file has the vectors of files under two partition specs, so a reader meets them out of their order. Each deletes another position.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {generate: {count: 288, from: 1}, files: 12}
  - repartition: {partition-by: ["truncate(1000, id)"]}
  - insert: {generate: {count: 288, from: 1001}, files: 12}
  - upgrade: {to: 3}
  - delete:
      where:
        id:
          in: [1, 26, 51, 76, 101, 126, 151, 176, 201, 226, 251, 276,
            1013, 1038, 1063, 1088, 1113, 1138, 1163, 1188, 1213, 1238, 1263, 1288]
  - require: {deletion-vectors: 24, shared-puffins: 1}
  - read: {}
