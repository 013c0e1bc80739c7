format: 1
name: catalog
about: The Iceberg project's REST catalog fixture, on SQLite.
version: "1.10.1"
inputs: [Launcher.java, Warmup.java, jvm.args]
ready: {http: /v1/namespaces, contains: namespaces}
