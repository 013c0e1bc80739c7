format: 1
name: iceberg-go
about: Apache Iceberg's Go library.
version: "0.7.0"
driver: adapter
order: 5
inputs: [adapter]
uses: [go]
ready: {http: /v1/info}
