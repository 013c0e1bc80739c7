format: 1
failures:
  - id: forgotten-position-deletes
    about: A new deletion vector leaves out the file's position deletes from v2, so those rows come back.
    versions: ["0.7.0"]
    outcome: corrupt
    symptom: [rows-returned, rows-added]
    operations: [delete]
    rules: [dv-merges-position-deletes]
    seen: {scenario: deletes-survive-upgrade, step: 6}

  - id: lower-case-format
    about: It cannot read a file whose format is spelt in lower case in the manifest, as DuckDB spells it.
    versions: ["0.7.0"]
    outcome: refused
    symptom: error
    error: 'only parquet format is implemented, got (parquet|puffin)'
    seen: {scenario: update-and-merge, step: 10, roles: {merger: [duckdb]}}
