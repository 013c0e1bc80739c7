# shellcheck shell=bash
# For the recipe of a Python adapter; source it after "$ICETRIAL_LIB".

# python_env REQUIREMENT...: make $ICETRIAL_PREFIX/env, a Python with these packages.
python_env() {
  step "installing Python"
  conda_env "$ICETRIAL_PREFIX/env" python=3.12
  tool uv
  step "installing $*"
  uv pip install --quiet --compile-bytecode --python "$ICETRIAL_PREFIX/env/bin/python" "$@" && return
  echo "could not install from PyPI: $*" >&2
  return 1
}
