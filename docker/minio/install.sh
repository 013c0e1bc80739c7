# shellcheck shell=bash source=docker/recipe.sh
source "$ICETRIAL_LIB"

step "installing MinIO"
conda_env "$ICETRIAL_PREFIX/env" "minio-server=$ICETRIAL_VERSION"
