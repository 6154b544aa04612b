# The simulator's measurements. docs/simulator.md gives their results.
WORKLOADS ?= 32
FUZZTIME ?= 1m

.PHONY: bench-simulator fidelity fuzz-csv
bench-simulator: ## Time the simulator on days of 5,000 and 50,000 applications
	go test -run '^$$' -bench Day -benchtime 3x ./adapters/simulator

fidelity: ## Compare the model of Kueue with the real one on random workloads (WORKLOADS=32 of each kind)
	FIDELITY_WORKLOADS=$(WORKLOADS) $(MAKE) --no-print-directory test-cluster PKG=./test/contract RUN=Agree TESTFLAGS='-v -timeout 1h'

fuzz-csv: ## Fuzz the simulator's CSV reader (FUZZTIME=1m)
	go test -run '^$$' -fuzz Read -fuzztime $(FUZZTIME) ./adapters/simulator/internal/jobcsv
