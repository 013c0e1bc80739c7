format: 1
name: hive
about: Apache Hive's metastore, on Derby.
version: "3.1.3"
inputs: [Guard.java, Launcher.java, pom.xml]
ready: {log: "icetrial: the metastore is ready"}
