#!/usr/bin/env bash
# All that the GitHub Action and the GitLab template do, apart from keeping and
# publishing folders. docs/ci.md is the manual.
#
#   icetrial.sh plan    print what a CI system needs for its caches, as NAME=VALUE
#   icetrial.sh run     install icetrial, run the command, and end with its status
#
# ICETRIAL_CI_COMMAND    icetrial's arguments, with quotes as in a shell but no expansion
# ICETRIAL_CI_NAME       tells one job's state and results from another's; by default the first argument
# ICETRIAL_CI_BASELINE   a committed baseline or evidence, in place of what the state holds
# ICETRIAL_CI_RENEW      true makes this run the baseline in the state
# ICETRIAL_CI_BINARY     an icetrial that is installed already
# ICETRIAL_CI_HOME       where bin/, cache/installs/, state/NAME/ and results/NAME/ go
set -euo pipefail

source=$(cd "$(dirname "$0")/.." && pwd)
home=${ICETRIAL_CI_HOME:-$PWD/.icetrial-ci}
baseline=${ICETRIAL_CI_BASELINE:-}

refuse() {
  echo "icetrial: $*" >&2
  exit 2
}

read_command() {
  local lines
  lines=$(xargs printf '%s\n' <<<"${ICETRIAL_CI_COMMAND:-}") || refuse "the command has a quote that is not closed"
  mapfile -t words <<<"$lines"
  [[ ${words[0]} != icetrial ]] || words=("${words[@]:1}")
  verb=${words[0]:-}
  [[ $verb =~ ^[a-z] ]] || refuse "give a command, such as: run --profile standard"
  name=${ICETRIAL_CI_NAME:-$verb}
  [[ $name =~ ^[A-Za-z0-9][A-Za-z0-9._-]*$ ]] || refuse "a name has only letters, digits and . _ -"
  if has --out || has --junit; then refuse "leave --out and --junit out, since the job chooses them"; fi
  ! has --values || refuse "--values would publish the tables' values with the job's results"
  state=$home/state/$name results=$home/results/$name
}

has() { [[ " ${words[*]} " == *" $1"[\ =]* ]]; }

starts_engines() { [[ $verb =~ ^(run|rehearse|compare|fuzz|prepare|example)$ ]]; }

checksum() {
  local sum
  sum=$(sha256sum)
  echo "${sum:0:16}"
}

hash_of() { (cd "$source" && find "$@" -type f -exec sha256sum {} + | LC_ALL=C sort | checksum); }

recipes_key() {
  if [[ -n ${ICETRIAL_CI_BINARY:-} ]]; then
    checksum <"$(command -v "$ICETRIAL_CI_BINARY")"
  else
    hash_of engines docker harness go.mod go.sum
  fi
}

# An archive of the repository has no .git, and carries its version in the source.
version() { [[ ! -e $source/.git ]] || git -C "$source" describe --tags --always --dirty; }

binary_key() {
  { version && hash_of cmd internal engines docker harness scenarios fixtures go.mod go.sum source.go; } | checksum
}

plan() {
  echo "name=$name"
  echo "binary-key=$(binary_key)"
  starts_engines || return 0
  echo "recipes-key=$(recipes_key)"
  command -v micromamba >/dev/null || echo "needs-micromamba=true"
}

build() (
  cd "$source"
  unset GOOS GOARCH
  export GOWORK=off
  if ! go list -m >/dev/null 2>&1; then
    command -v micromamba >/dev/null || refuse "building icetrial needs the Go that its go.mod names, or micromamba"
    unset GOROOT
    micromamba create --yes --quiet --prefix "$scratch/go" --override-channels --channel conda-forge \
      "go-nocgo>=$(sed -n 's/^go //p' go.mod)"
    PATH=$scratch/go/bin:$PATH
  fi
  go build -buildvcs=false -ldflags "-s -w -X main.version=$(version)" -o "$1" ./cmd/icetrial
)

install() {
  icetrial=${ICETRIAL_CI_BINARY:-$home/bin/$(binary_key)/icetrial}
  if [[ -z ${ICETRIAL_CI_BINARY:-} && ! -x $icetrial ]]; then
    rm -rf "${home:?}/bin"
    build "$icetrial"
  fi
  "$icetrial" version
}

# Installs of other recipes, and those of a team's builds, would only make the cache grow. One that the job names
# itself may be shared, and is left alone.
open_cache() {
  [[ -z ${ICETRIAL_CACHE:-} ]] && starts_engines || return 0
  export ICETRIAL_CACHE=$home/cache
  installs=$ICETRIAL_CACHE/installs
  local mark
  mark=$installs/recipes.$(recipes_key)
  [[ -e $mark ]] || rm -rf "$installs"
  mkdir -p "$installs" && : >"$mark"
}

close_cache() {
  [[ -n ${installs:-} ]] || return 0
  rm -rf "$installs"/*-own-*
  output "installs-key=$(find "$installs" -maxdepth 1 -name '*.json' -printf '%f\n' | LC_ALL=C sort | checksum)"
}

output() { echo "$1" >>"${GITHUB_OUTPUT:-/dev/null}"; }

say() { printf '%s\n\n' "$*" >>"$results/summary.md"; }

add_page() { [[ ! -s $1 ]] || say "$(<"$1")"; }

# An indented block, since no text can end it.
add_text() { say "$(sed 's/^/    /')"; }

# call ARGS...: run icetrial, leave its status in $last, and keep a copy of what it printed.
call() {
  last=0
  { "$icetrial" "$@" 2>&1 >&3 | tee "$scratch/stderr" >&2; } 3>&1 | tee "$scratch/stdout" || last=$?
}

# count STATUS: a finding outranks all else.
count() { (($1 == 0 || (status != 0 && $1 != 1))) || status=$1; }

# An error that comes while a team's tables are read may quote them, so it stays in the log.
explain_failure() {
  if ((last == 2)) || { ((last > 2)) && [[ $verb =~ ^(run|merge|prepare)$ ]]; }; then
    tail -n 25 "$scratch/stderr" | add_text
  elif ((last > 2)) && [[ ! -s $scratch/stdout ]]; then
    say "icetrial ended with status $last. The job's log has the cause."
  fi
}

run_command() {
  local out=$results/out
  case $verb in
  audit)
    has --state || words+=(--state "$state/audit.json")
    if [[ ${words[-1]} == "$state/audit.json" && ! -e $state/audit.json ]]; then
      say "**There was no state from an earlier audit**, so this one starts afresh."
    fi
    call "${words[@]}" --junit "$results/junit/audit.xml"
    ;;
  rehearse) rehearse "$out" ;;
  run | merge | compare | fuzz | survey | confirm) call "${words[@]}" --out "$out" ;;
  *) call "${words[@]}" ;;
  esac
  count "$last"
  explain_failure
  [[ ! -e $out/junit.xml || $verb == compare ]] || cp "$out/junit.xml" "$results/junit/cases.xml"
  if [[ -e $out/verdict.json ]]; then
    compare_evidence "$out"
  elif [[ $verb =~ ^(run|merge)$ && -e $out/results.json ]] && ! has --shard; then
    compare_run "$out"
  elif [[ -e $out/changes.md || -e $out/diff.md ]]; then
    add_page "$out/changes.md"
    add_page "$out/diff.md"
  else
    add_text <"$scratch/stdout"
  fi
}

rehearse() {
  local earlier=${baseline:-$state/evidence}
  if [[ -d $earlier ]] && ! has --from; then
    call "${words[@]}" --out "$1" --from "$earlier"
    ((last == 2)) && grep -q -- '--from: ' "$scratch/stderr" || return 0
    say "The last evidence could not be taken over, so everything was rehearsed again."
  fi
  call "${words[@]}" --out "$1"
}

compare_evidence() {
  local earlier=${baseline:-$state/evidence}
  if [[ -d $earlier ]]; then
    call diff "$earlier" "$1" --out "$results"
    # The verdict has its own status for what is open.
    ((last == 3)) || count "$last"
    [[ -e $results/changes.md ]] || explain_failure
    add_page "$results/changes.md"
  else
    say "There is no earlier evidence to compare with."
  fi
  add_page "$1/summary.md"
  # A failure that the verdict allows would otherwise be red only once.
  if [[ -z $baseline ]] && { [[ ! -d $earlier || ${ICETRIAL_CI_RENEW:-} == true ]] || ((last != 1)); }; then
    rm -rf "$earlier" && cp -R "$1" "$earlier"
  fi
}

compare_run() {
  local earlier=${baseline:-$state/baseline}
  if [[ -e $earlier && ${ICETRIAL_CI_RENEW:-} != true ]]; then
    call diff "$earlier" "$1" --out "$1"
    count "$last"
    [[ -e $1/diff.md ]] || explain_failure
    add_page "$1/diff.md"
  else
    call baseline "$1" --out "$results/baseline"
    if ((last == 0)); then
      rm -rf "$state/baseline" && cp -R "$results/baseline" "$state"
      say "**This run is now the baseline, and was compared with none.** The job's results have it in \`baseline\`."
    else
      count 3
      say "**This run was compared with no baseline, and cannot be one.**"
      explain_failure
    fi
  fi
  add_page "$1/report.md"
}

# One test for the job as a whole, since a comparison or a verdict can fail where no case does.
write_junit() {
  local note='' element=error
  ((status != 1)) || element=failure
  ((status == 0)) || note="<$element message=\"status $status\">$(
    tr -d '\000-\010\013-\037' <"$results/summary.md" | sed 's/&/\&amp;/g; s/</\&lt;/g; s/>/\&gt;/g'
  )</$element>"
  printf '<testsuites><testsuite name="icetrial" tests="1"><testcase classname="icetrial" name="%s">%s</testcase></testsuite></testsuites>\n' \
    "$name" "$note" >"$results/junit/job.xml"
}

run() {
  status=0 scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  rm -rf "$results"
  mkdir -p "$results/junit" "$state"
  if [[ -n $baseline && ! -e $baseline ]]; then
    refuse "there is no $baseline; leave the baseline out until you have committed the one that a first run publishes"
  fi
  # What is only proposed must not become what the next run is compared with.
  if [[ ${GITHUB_EVENT_NAME:-} == pull_request* || -n ${CI_MERGE_REQUEST_IID:-} ]]; then
    cp -R "$state" "$scratch/state"
    state=$scratch/state
  fi
  install
  open_cache
  run_command
  close_cache
  write_junit
  cat "$results/summary.md" >>"${GITHUB_STEP_SUMMARY:-/dev/null}"
  output "status=$status"
  exit "$status"
}

read_command
case ${1:-} in
plan) plan ;;
run) run ;;
*) refuse "usage: $0 plan | run" ;;
esac
