# Each area keeps its targets in make/*.mk. A "## text" after a target is its help line.
SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c
.DEFAULT_GOAL := help
.DELETE_ON_ERROR:

export CGO_ENABLED := 0
# Property tests draw the same cases on every run. RAPID_SEED=0 draws new ones.
export RAPID_SEED ?= 1

# Programs that tests and checks need are installed here.
CACHE ?= $(CURDIR)/.cache
TOOLS := $(CACHE)/bin

include $(sort $(wildcard make/*.mk))

.PHONY: help
help: ## List the targets
	@awk -F ':.*## ' '/^[a-z][a-z0-9-]*:.*## / {printf "  %-16s %s\n", $$1, $$2}' $(MAKEFILE_LIST) | sort

.PHONY: build
build: ## Build bin/firesteel
	go build -ldflags '$(VERSION_LDFLAGS)' -o bin/firesteel ./cmd/firesteel

.PHONY: test
test: ## Run the tests that need only Go
	go test ./...

# An area adds a generator with a prerequisite: "generate: generate-x".
.PHONY: generate
generate: ## Regenerate CRDs, mocks, wiring, manifests and reference pages
	go generate ./...
