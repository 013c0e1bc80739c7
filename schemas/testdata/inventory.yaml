# Every place in which an inventory has keys.
source:
  catalog:
    uri: https://catalog.example
    headers: {Realm: ours}
    oauth2: {client-id: icetrial, client-secret: example}
    tls: {server-name: catalog}
  storage: {endpoint: "https://s3.example", access-key: example, secret-key: example, tls: {}}
tables: [sales.*]
needs: [deletion-vectors]
consumers: [{name: etl, engine: first@1, does: [read, merge], with: {tier: basic, uses: [views]}, probes: [probes/read]}]
retired: [second@2]
waivers: [{for: catalog, name: A. Person, reason: Tried on staging., expires: 2030-01-31}]
platforms: [own.yaml]
budget: {files: 10}
