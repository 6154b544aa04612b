# The simulator's measurements. docs/simulator-model.md gives their results.
WORKLOADS ?= 32
FUZZTIME ?= 1m

.PHONY: bench-simulator fidelity fuzz-csv
bench-simulator: build $(BASELINE)/firesteel ## Time a 1 GiB event log, a plan, and days of 50,000 jobs beside an earlier release (ROUNDS=3; Linux)
	go test -run '^$$' -bench EventLog -benchtime 1x ./adapters/simulator
	go test -run '^$$' -bench Plan -benchtime 1x ./adapters/simulator
	FIRESTEEL='$(CURDIR)/bin/firesteel' FIRESTEEL_BASELINE='$(abspath $(BASELINE))/firesteel' \
		go test -run '^$$' -bench Day -benchtime $(or $(ROUNDS),3)x -timeout 1h ./adapters/simulator

fidelity: ## Compare the model of Kueue with the real one on random workloads (WORKLOADS=32 of each kind)
	FIDELITY_WORKLOADS=$(WORKLOADS) $(MAKE) --no-print-directory test-cluster PKG=./test/contract RUN=Agree TESTFLAGS='-v -timeout 1h'

fuzz-csv: ## Fuzz the simulator's CSV reader (FUZZTIME=1m)
	go test -run '^$$' -fuzz Read -fuzztime $(FUZZTIME) ./adapters/simulator/internal/jobcsv
