# shellcheck shell=bash
# For the start script of a Python adapter.

# run_python FILE: become the adapter in that file of the service's folder.
run_python() {
  # The libraries look for the user's own configuration in the home folder.
  export HOME=$ICETRIAL_WORK PYICEBERG_HOME=$ICETRIAL_WORK
  export PYTHONPATH="$ICETRIAL_SOURCE/kit/python" PYTHONUTF8=1 PYTHONDONTWRITEBYTECODE=1
  if [ -n "${ICETRIAL_CA_BUNDLE:-}" ]; then
    export SSL_CERT_FILE=$ICETRIAL_CA_BUNDLE
  fi
  exec "$ICETRIAL_PREFIX/env/bin/python" "$ICETRIAL_SOURCE/$1"
}
