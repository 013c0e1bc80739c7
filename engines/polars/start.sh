# shellcheck shell=bash
set -euo pipefail
# shellcheck source=/dev/null
source "$ICETRIAL_SOURCE/kit/python/run.sh"

# Polars would keep manifests for the life of the process, and so hide a lost one.
export POLARS_ICEBERG_METADATA_FILE_CACHE_MB=0
run_python polars_adapter.py
