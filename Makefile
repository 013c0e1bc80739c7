# The linters, from conda-forge. LINT_TOOLS may name a folder that outlives the clone.
LINTERS := golangci-lint=2.12.2 shellcheck=0.11.0 ruff=0.16.9 actionlint=1.7.12 mypy
LINT_TOOLS ?= $(CURDIR)/bin/.tools
TAGS := integration,nightly

.PHONY: build run install unit test nightly lint linters

build:
	go build -o bin/icetrial ./cmd/icetrial

# make run ARGS='--profile standard'
run: build
	bin/icetrial run $(ARGS)

install:
	go install ./cmd/icetrial

# Needs no service and no network.
unit:
	go test ./...

# The unit tests, and those against real services. One package at a time, as
# each starts a stack. Docker's tests are skipped where no engine answers.
test: build
	bin/icetrial prepare --runtime process
	@bin/icetrial doctor --runtime docker >/dev/null || echo "No Docker engine answers, so the tests that need one will be skipped."
	go test -tags integration -count=1 -p 1 -timeout 30m ./...

# Everything in test, and the slow tests with old versions and opt-in engines.
nightly: build
	bin/icetrial prepare --runtime process
	go test -tags $(TAGS) -count=1 -p 1 -timeout 3h ./...

lint: linters
	go vet -tags $(TAGS) ./...
	"$(LINT_TOOLS)/bin/golangci-lint" run
	git ls-files -z '*.sh' .ci | xargs -0 "$(LINT_TOOLS)/bin/shellcheck" --external-sources
	"$(LINT_TOOLS)/bin/ruff" check
	"$(LINT_TOOLS)/bin/ruff" format --check
	"$(LINT_TOOLS)/bin/python" -m mypy
	test ! -d .github/workflows || "$(LINT_TOOLS)/bin/actionlint" -shellcheck "$(LINT_TOOLS)/bin/shellcheck"

linters:
	@if [ "$$(cat "$(LINT_TOOLS)/.linters" 2>/dev/null)" != "$(LINTERS)" ]; then \
		micromamba create --yes --quiet --prefix "$(LINT_TOOLS)" --override-channels --channel conda-forge $(LINTERS) && \
		echo "$(LINTERS)" >"$(LINT_TOOLS)/.linters"; \
	fi
