# shellcheck shell=bash source=docker/recipe.sh
source "$ICETRIAL_LIB"

step "installing Python"
conda_env "$ICETRIAL_PREFIX/env" "python=$ICETRIAL_VERSION"
