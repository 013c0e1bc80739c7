format: 1
name: own
about: A reader that icetrial was not built with.
version: "0.12.0"
driver: adapter
uses: [python]
ready: {http: /v1/info}
