format: 1
name: relay
about: Carries connections from a run's containers to the harness, which dials in to fetch them.
version: "3.13"
ready: {log: relay is listening}
