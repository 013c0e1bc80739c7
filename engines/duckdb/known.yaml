format: 1
failures:
  - id: sibling-vector
    about: Replacing one deletion vector drops the others in its Puffin file, so their deleted rows come back.
    versions: ["1.5.5"]
    outcome: corrupt
    symptom: [rows-returned, rows-added]
    operations: [delete, update, merge]
    rules: [dv-kept]
    seen: {scenario: shared-puffin-delete, step: 7, roles: {earlier: [spark, trino]}}

  - id: repeated-row-ids
    about: The first commit after an upgrade leaves next-row-id too low, so later rows repeat the ids of older ones.
    versions: ["1.5.5"]
    outcome: corrupt
    symptom: broken-rule
    operations: [insert, delete, update, merge]
    rules: [next-row-id-above-all, next-row-id-advances, snapshot-added-rows]
    seen: {scenario: first-commit-insert, step: 4}

  - id: delete-manifest-row-id
    about: Delete manifests get a first_row_id, often from uninitialised memory, where the format demands null.
    versions: ["1.5.5"]
    outcome: nonconforming
    symptom: broken-rule
    rules: [deletes-no-row-id]
    seen: {scenario: shared-puffin-delete, step: 5}
    intermittent: true

  - id: merge-row-id-range
    about: The second snapshot of a merge states a first-row-id above the ids that its rows get.
    versions: ["1.5.5"]
    outcome: nonconforming
    symptom: broken-rule
    operations: [merge]
    rules: [manifest-row-id-ranges, snapshot-first-row-id]
    seen: {scenario: update-and-merge, step: 9}
