# shellcheck shell=bash
set -euo pipefail

# The library and the AWS SDK look for the user's own configuration in the home folder.
export HOME=$ICETRIAL_WORK
unset AWS_CA_BUNDLE AWS_PROFILE
if [ -n "${ICETRIAL_CA_BUNDLE:-}" ]; then
  export SSL_CERT_FILE=$ICETRIAL_CA_BUNDLE
fi
exec "$ICETRIAL_PREFIX/adapter"
