# shellcheck shell=bash
set -euo pipefail

if [ -d "$ICETRIAL_PREFIX/lib" ]; then
  export LD_LIBRARY_PATH="$ICETRIAL_PREFIX/lib"
fi
# DuckDB looks in the home folder for stored secrets and extensions.
export HOME=$ICETRIAL_WORK
exec "$ICETRIAL_PREFIX/adapter"
