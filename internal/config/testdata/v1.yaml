format: 1
runtime: docker
engines-dir: [our engines]
extra-ca: ca.pem
docker:
  base-image: registry.example/micromamba:2
  build-network: host
  mount-installs: no
engines:
  second@1.10:
    settings:
      answer: no
      ratio: 1.10
      städte: $${literal}
      store.password: hunter22
      uri: jdbc://db?p=${TEST_PASSWORD}
  first:
    address: engine.example:443
    catalog: lake
    user: trial
    password: ${TEST_PASSWORD}
    tls: {ca: ca.pem, server-name: engine}
  third:
    image: example/third:7
catalog:
  url: https://catalog.example/api/v1/
  warehouse: trials
  version: 1.2
  headers: {Realm: ours}
  oauth2:
    client-id: icetrial
    client-secret: ${TEST_SECRET}
    scope: read write
  tls: {ca: ca.pem}
store:
  endpoint: https://s3.example/
  region: eu-north-1
  bucket: lake
  prefix: /scratch/icetrial/
  access-key: AKIAEXAMPLE
  secret-key: ${TEST_SECRET}
  session-token: session
