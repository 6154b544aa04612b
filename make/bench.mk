# The benchmark. docs/performance.md explains it and its variables.
$(TOOLS)/kwok: test/tools/kwok/go.mod
	@echo "Building kwok"
	go build -C $(<D) -ldflags '-s -w' -o $@ sigs.k8s.io/kwok/cmd/kwok

# The release that the benchmarks compare with comes from the repository's history.
BASELINE := $(CACHE)/baseline/4c172ec
$(BASELINE)/firesteel:
	@echo "Building the baseline, $(notdir $(@D))"
	@rm -rf "$(@D)"; mkdir -p "$(@D)"
	git archive $(notdir $(@D)) | tar -x -C "$(@D)"
	go build -C "$(@D)" -buildvcs=false -o firesteel ./cmd/firesteel

# $(call bench-flag,NAME,VARIABLE) passes a variable on if it is set.
bench-flag = $(if $($(2)),-$(1) '$($(2))')

.PHONY: bench
bench: control-plane-tools kueue-tool $(TOOLS)/kwok $(BASELINE)/firesteel build ## Measure speed, CPU and memory on a real control plane (narrow with SCENARIOS=burst BURST=100)
	@go build -tags cluster -o bin/bench ./test/bench
	@exec bin/bench -baseline '$(abspath $(BASELINE))' $(call bench-flag,contenders,CONTENDERS) $(call bench-flag,fleet,FLEET) \
		$(call bench-flag,scenarios,SCENARIOS) $(call bench-flag,burst,BURST) \
		$(call bench-flag,executors,EXECUTORS) $(call bench-flag,stored,STORED) $(call bench-flag,rounds,ROUNDS) \
		$(call bench-flag,java,JAVA_OPERATOR_COMMAND) $(call bench-flag,java-files,JAVA_OPERATOR_FILES) \
		$(call bench-flag,kubeflow,KUBEFLOW_OPERATOR_COMMAND) $(call bench-flag,kubeflow-crds,KUBEFLOW_CRDS) \
		$(call bench-flag,kubeflow-burst,KUBEFLOW_BURST)
