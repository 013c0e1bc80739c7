# shellcheck shell=bash
set -euo pipefail

flags=("@$ICETRIAL_SOURCE/jvm.args" "-XX:SharedArchiveFile=$ICETRIAL_PREFIX/classes.jsa" "-Djava.io.tmpdir=$ICETRIAL_WORK")
exec "$ICETRIAL_PREFIX/env/lib/jvm/bin/java" "${flags[@]}" \
  -cp "$ICETRIAL_PREFIX/launcher.jar:$ICETRIAL_PREFIX/iceberg-open-api.jar" Launcher
