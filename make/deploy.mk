# The Helm chart, and the plain manifests that are generated from it.
CHART := deploy/helm/firesteel
HELM := $(CACHE)/kubernetes/bin/helm

.PHONY: generate-manifests lint-chart
generate: generate-manifests
generate-manifests: $(KUBERNETES_STAMP)
	{ echo '# Generated from $(CHART) by "make generate".'; \
	  $(HELM) template firesteel $(CHART) --namespace firesteel --set 'workloadResources.namespaces.data={default}' \
	  | grep -vE '^# Source: |^ *(helm\.sh/chart|app\.kubernetes\.io/managed-by): |^$$'; } > deploy/manifests/operator.yaml

lint: lint-chart
lint-chart: $(KUBERNETES_STAMP)
	$(HELM) lint --quiet --strict $(CHART)
