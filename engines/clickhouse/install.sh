# shellcheck shell=bash
# shellcheck source=/dev/null
source "$ICETRIAL_LIB"
# shellcheck source=/dev/null
source kit/python/env.sh

python_env "chdb==$ICETRIAL_VERSION" pyarrow==27.0.0
