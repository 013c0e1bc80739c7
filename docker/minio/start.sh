# shellcheck shell=bash
set -euo pipefail

export MINIO_ROOT_USER=$AWS_ACCESS_KEY_ID MINIO_ROOT_PASSWORD=$AWS_SECRET_ACCESS_KEY MINIO_REGION=$AWS_REGION
export MINIO_BROWSER=off MINIO_UPDATE=off MINIO_SCANNER_SPEED=slowest
# The data dies with the run, so nothing is gained by waiting for the disk.
export MINIO_API_ODIRECT=off
# Requests take large buffers, so collect less often. GOMEMLIMIT would not bound it: MinIO sets its own.
export GOGC=250
# Each request needs a deep stack, which a collection would shrink only for the next request to grow again.
export GODEBUG=gcshrinkstackoff=1
# A request passes between several goroutines, and each idle thread that is woken for one costs more than it does.
export GOMAXPROCS=$((($(getconf _NPROCESSORS_ONLN) + 1) / 2))
# Without this, MinIO refuses a folder on the same disk as the system.
export MINIO_CI_CD=on

mkdir -p data
exec "$ICETRIAL_PREFIX/env/bin/minio" server --quiet --certs-dir certs --address "$ICETRIAL_HOST:$ICETRIAL_PORT" data
