# shellcheck shell=bash
set -euo pipefail

# The library and the AWS SDK look for the user's own configuration in the home folder.
export HOME=$ICETRIAL_WORK
unset AWS_CA_BUNDLE AWS_PROFILE
if [ -n "${ICETRIAL_CA_BUNDLE:-}" ]; then
  export SSL_CERT_FILE=$ICETRIAL_CA_BUNDLE
fi
# With small tables the heap is so small that the collector would run several times for each request.
[ -n "${ICETRIAL_HEAP_MB:-}" ] || export GOGC=400
exec "$ICETRIAL_PREFIX/adapter"
