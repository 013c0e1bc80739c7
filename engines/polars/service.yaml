format: 1
name: polars
about: Polars, as a reader.
version: "2.2.0"
driver: adapter
uses: [python]
ready: {http: /v1/info}
