name: shared-puffin-rewritten-manifests
about: A rewrite of the manifests lists one Puffin file's vectors by partition, so a reader meets them out of their order. Each deletes another position.
columns:
  - {name: id, type: long}
  - {name: city, type: string}
partition-by: ["truncate(24, id)"]
steps:
  - create: {format-version: 2, mode: merge-on-read}
  - insert: {generate: {count: 576, from: 0}}
  - upgrade: {to: 3}
  - delete:
      where:
        id:
          in: [0, 25, 50, 75, 100, 125, 150, 175, 200, 225, 250, 275,
            300, 325, 350, 375, 400, 425, 450, 475, 500, 525, 550, 575]
  - insert: {rows: [[1000, Oslo], [1001, Lima]]}
  - delete: {where: {id: 1000}}
  - require: {deletion-vectors: 25, shared-puffins: 1}
  - rewrite-manifests: {}
    by: rewriter
  - read: {}
