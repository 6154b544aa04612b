# Checks against Kubeflow's own operator. docs/testing.md explains them.
KUBEFLOW_SPECS ?= 54

.PHONY: test-kubeflow-peer
test-kubeflow-peer: control-plane-tools $(JAVA)/bin/javac build ## Compare with Kubeflow's operator and take over from it (needs KUBEFLOW_OPERATOR_COMMAND, KUBEFLOW_CRDS, KUBEFLOW_EXAMPLES, SPARK_HOME)
	go test -C test/e2e/kubeflowpeer -tags cluster,kubeflowpeer -count 1 -parallel 3 -timeout 60m -run '$(RUN)' $(TESTFLAGS) -specs $(KUBEFLOW_SPECS) -seed $(SEED)
