# An area adds a check with a prerequisite: "lint: lint-x".
.PHONY: lint lint-go lint-generated
lint: lint-go lint-generated ## Check the code, the import directions, and that generated files are current

lint-go: $(TOOLS)/golangci-lint
	go build ./...
	go vet -tags cluster,kubeflowpeer,kubelet,sparkversions ./...
	$(TOOLS)/golangci-lint run ./...

# Compares checksums, not git's view, so that it also works with uncommitted edits.
CHECKSUMS = git ls-files -z --cached --others --exclude-standard | xargs -0 cksum 2>/dev/null || true
lint-generated:
	go mod tidy -diff
	@before=$$($(CHECKSUMS)); $(MAKE) --no-print-directory generate; \
	diff <(echo "$$before") <($(CHECKSUMS)) || { echo "Generated files were out of date. They are regenerated now; commit them." >&2; exit 1; }

$(TOOLS)/golangci-lint: test/tools/golangci-lint/go.mod
	go build -C $(<D) -ldflags '-s -w' -o $@ github.com/golangci/golangci-lint/v2/cmd/golangci-lint

.PHONY: vuln
vuln: ## Look for known vulnerabilities in what the program calls (needs Go's vulnerability database)
	go run golang.org/x/vuln/cmd/govulncheck@v1.11.0 $(if $(VULNDB),-db '$(VULNDB)') ./cmd/firesteel
