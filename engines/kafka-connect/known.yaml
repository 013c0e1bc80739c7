format: 1
failures:
  - id: no-nanoseconds
    about: It cannot write a nanosecond timestamp.
    versions: ["4.3.1+1.12.0"]
    outcome: refused
    symptom: error
    operations: [insert]
    error: 'Unsupported type: TIMESTAMP_NANO'
    trigger: {types: [timestamp_ns, timestamptz_ns]}
    seen: {scenario: whole-second-nanoseconds, step: 2}
