# shellcheck shell=bash
set -euo pipefail

exec "$ICETRIAL_PREFIX/env/bin/python" -B -u "$ICETRIAL_SOURCE/serve.py"
