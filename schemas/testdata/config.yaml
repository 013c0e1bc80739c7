# Every place in which a config file has keys.
docker: {build-network: host}
engines:
  first: {address: "engine.example:443", settings: {k: v}, tls: {server-name: engine}}
catalog:
  url: https://catalog.example
  headers: {Realm: ours}
  oauth2: {client-id: icetrial, client-secret: example}
  tls: {server-name: catalog}
store: {endpoint: "https://s3.example", bucket: lake, access-key: example, secret-key: example, tls: {}}
