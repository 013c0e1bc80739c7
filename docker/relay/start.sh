# shellcheck shell=bash
exec "$ICETRIAL_PREFIX/env/bin/python" -I -B "$ICETRIAL_SOURCE/relay.py"
