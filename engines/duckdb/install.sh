# shellcheck shell=bash
# shellcheck source=/dev/null
source "$ICETRIAL_LIB"
# shellcheck source=/dev/null
source kit/go/harness/adapter/build.sh

# Each release of duckdb-go links one DuckDB. From 1.5 on, its number spells DuckDB's.
case $ICETRIAL_VERSION in
1.4.2) driver=v2.5.2 ;;
1.4.3) driver=v2.5.4 ;;
1.4.4) driver=v2.5.5 ;;
1.4.5) driver=v2.5.6 ;;
*)
  if ! [[ $ICETRIAL_VERSION =~ ^([0-9]+)\.([0-9]+)\.([0-9]+)$ ]]; then
    echo "github.com/duckdb/duckdb-go has no release for DuckDB '$ICETRIAL_VERSION': a version looks like 1.5.5" >&2
    exit 1
  fi
  driver=$(printf 'v2.%s%02d%02d' "${BASH_REMATCH[1]}" "$((10#${BASH_REMATCH[2]}))" "$((10#${BASH_REMATCH[3]}))")
  ;;
esac

go_module
go_require github.com/duckdb/duckdb-go/v2 "$driver"

export CGO_ENABLED=1 CC=${CC:-gcc} CXX=${CXX:-g++}
if ! echo 'int main() {}' | "$CC" -x c - -o "$ICETRIAL_SOURCE/probe" -lstdc++ 2>/dev/null; then
  step "installing a C compiler"
  machine=$(uname -m)
  tool gcc=14 gxx=14 "sysroot_linux-${machine/x86_64/64}=2.34"
  export CC=gcc CXX=g++
  # The tools are absent at run time, and the host's C++ library may be older than theirs.
  mkdir "$ICETRIAL_PREFIX/lib"
  cp -L "$TOOL_PREFIX"/lib/{libstdc++.so.6,libgcc_s.so.1} "$ICETRIAL_PREFIX/lib"
  export LD_LIBRARY_PATH="$ICETRIAL_PREFIX/lib"
fi
go_build -tags adapter

# The wheels hold DuckDB's own signed files, and DuckDB checks the signatures when it loads them.
step "fetching the extensions"
tool uv python=3.12
found="$ICETRIAL_SOURCE/extensions"
wheels=(duckdb-extension-{avro,httpfs,iceberg}"==$ICETRIAL_VERSION")
if [ -n "${DUCKDB_EXTENSION_REPOSITORY:-}" ] ||
  ! uv pip install --quiet --no-deps --only-binary :all: --python "$TOOL_PREFIX/bin/python" --target "$found" "${wheels[@]}"; then
  step "fetching the extensions from DuckDB's repository"
  if ! "$ICETRIAL_PREFIX/adapter" -fetch-extensions "$found"; then
    echo "could not get ${wheels[*]} from PyPI, nor the same extensions from DuckDB's repository" >&2
    exit 1
  fi
fi
shopt -s nullglob
cp "$found"/*/*/*.duckdb_extension "$found"/*/extensions/*/*.duckdb_extension "$ICETRIAL_PREFIX"
