# shellcheck shell=bash
set -euo pipefail
# shellcheck source=/dev/null
source "$ICETRIAL_SOURCE/kit/python/run.sh"

# Daft reports its use to its makers unless told not to.
export DO_NOT_TRACK=1 DAFT_PROGRESS_BAR=0
run_python daft_adapter.py
