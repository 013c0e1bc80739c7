format: 1
failures:
  - id: no-deletion-vectors
    about: It cannot read a table that has a deletion vector.
    versions: ["0.7.26"]
    outcome: refused
    symptom: error
    error: '\.puffin is not a valid parquet file'
    seen: {scenario: read-each-stage, step: 12}
