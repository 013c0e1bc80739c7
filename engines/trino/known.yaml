format: 1
failures:
  - id: expiry-loses-puffin
    about: Expiry deletes a Puffin file that still holds a live deletion vector.
    versions: ["483"]
    outcome: corrupt
    symptom: unreadable
    operations: [expire-snapshots]
    rules: [file-exists]
    error: '\.puffin'
    seen: {scenario: shared-puffin-expiry, step: 9}
