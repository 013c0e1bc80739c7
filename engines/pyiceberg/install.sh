# shellcheck shell=bash
# shellcheck source=/dev/null
source "$ICETRIAL_LIB"
# shellcheck source=/dev/null
source kit/python/env.sh

# PyArrow decodes the files, so its version changes results. Shapely only builds geometries to insert.
# An extra that an older release lacks is skipped.
python_env "pyiceberg[pyarrow,pyiceberg-core,geoarrow]==$ICETRIAL_VERSION" pyarrow==27.0.0 "shapely>=2,<3"
