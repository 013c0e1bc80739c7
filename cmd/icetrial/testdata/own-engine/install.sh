# shellcheck shell=bash
# shellcheck source=/dev/null
source "$ICETRIAL_LIB"
# shellcheck source=/dev/null
source kit/python/env.sh

python_env "pyiceberg[pyarrow]==$ICETRIAL_VERSION"
