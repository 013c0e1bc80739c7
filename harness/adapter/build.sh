# shellcheck shell=bash
# For the recipe of a Go adapter, which finds this file in the go kit; source it
# after "$ICETRIAL_LIB".

# go_module: enter the kit's module, with the recipe's adapter/ folder as a
# package of it and a Go that can build it. The host's Go is preferred, as its
# build cache may already hold most dependencies.
go_module() {
  export GOWORK=off GOFLAGS="-buildvcs=false -mod=mod"
  unset GOOS GOARCH
  cp -R adapter kit/go/adapter
  cd kit/go || return
  if ! go list -m >/dev/null 2>&1; then
    step "installing Go"
    unset GOROOT
    tool 'go-nocgo>=1.26.3'
    export CGO_ENABLED=0
  fi
}

# go_require MODULE VERSION: build with that version. One that is cut short,
# such as v2.1, stands for any release of it. A version other than the kit's own
# gets the dependencies that it asks for, since it may not compile with ours.
go_require() {
  step "fetching $1 $2"
  [[ "$(go list -m -f '{{.Version}}' "$1" 2>/dev/null)." != "$2".* ]] || return 0
  local module ours
  module=$(go list -m)
  ours=$(go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}}{{end}}{{end}}' ./harness/...)
  rm go.mod
  go mod init "$module"
  # shellcheck disable=SC2086 # One argument for each module.
  go get $ours && go get "$1@$2" && return
  echo "could not get the Go module $1 $2" >&2
  return 1
}

# go_build FLAG...: compile the adapter to $ICETRIAL_PREFIX/adapter.
go_build() {
  step "compiling the adapter"
  go build -ldflags='-s -w' -o "$ICETRIAL_PREFIX/adapter" "$@" ./adapter
}
