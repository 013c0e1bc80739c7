format: 1
name: minio
about: MinIO, the S3 store that holds a run's tables.
version: "2025.01.20"
ready: {http: /minio/health/cluster}
