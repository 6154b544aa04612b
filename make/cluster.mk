# Tests on a real control plane, and the demo. docs/testing.md explains them.
export FIRESTEEL_CACHE := $(abspath $(CACHE))

KUBERNETES_PACKAGES := kubernetes-server=1.34.3 kubernetes-client=1.34.3 kubernetes-helm
SPARK_PACKAGES := pyspark=4.1.2 python=3.12 bubblewrap
JDK_PACKAGES := openjdk=17

CONDA ?= $(firstword $(foreach name,micromamba mamba conda,$(shell command -v $(name))))

# A stamp is named after its packages, so a new version installs afresh and a broken-off
# installation is not taken for a whole one.
stamp = $(CACHE)/$(1)/.installed-$(firstword $(shell echo '$(2)' | cksum))
KUBERNETES_STAMP := $(call stamp,kubernetes,$(KUBERNETES_PACKAGES))
SPARK_STAMP := $(call stamp,spark,$(SPARK_PACKAGES))
JDK_STAMP := $(call stamp,jdk,$(JDK_PACKAGES))

define conda-install
	@test -n "$(CONDA)" || { echo "Install micromamba, mamba or conda (https://mamba.readthedocs.io), then run this again." >&2; exit 1; }
	@echo "Installing $(1) into $(@D)"
	@rm -rf "$(@D)"
	@"$(CONDA)" create --yes --prefix "$(@D)" --override-channels --channel conda-forge $(1)
	@touch "$@"
endef

$(KUBERNETES_STAMP):
	$(call conda-install,$(KUBERNETES_PACKAGES))

$(SPARK_STAMP):
	$(call conda-install,$(SPARK_PACKAGES))

$(JDK_STAMP):
	$(call conda-install,$(JDK_PACKAGES))

# $(CACHE)/java links to this machine's JDK if Spark runs on it, or else to one installed here.
JAVA := $(CACHE)/java
$(JAVA)/bin/javac:
	@mkdir -p "$(CACHE)"
	@if [[ "$$(javac -version 2>&1)" =~ javac\ (17|21) ]]; then \
		home=$$(javac -J-XshowSettings:properties -version 2>&1 | sed -n 's/^ *java.home = //p'); \
	else \
		$(MAKE) --no-print-directory $(JDK_STAMP); home=jdk/lib/jvm; \
	fi; ln -sfn "$$home" "$(JAVA)"

# The pyspark package has no examples jar, so small jobs of our own take its place.
bin/spark-examples.jar: $(wildcard test/jobs/*.java) $(SPARK_STAMP) | $(JAVA)/bin/javac
	@echo "Compiling the test jobs"
	@classes=$$(mktemp -d); trap 'rm -rf "$$classes"' EXIT; mkdir -p $(@D); \
	$(JAVA)/bin/javac -Xlint:all,-path,-classfile -Werror -proc:none -d "$$classes" \
		-cp '$(CACHE)/spark/lib/python3.12/site-packages/pyspark/jars/*' $(filter %.java,$^); \
	$(JAVA)/bin/jar --create --file $@ -C "$$classes" .

# The jobs are compiled with javac's lint checks as errors.
.PHONY: lint-java
lint: lint-java
lint-java: bin/spark-examples.jar

$(TOOLS)/etcd: test/tools/etcd/go.mod
	@echo "Building etcd"
	go build -C $(<D) -ldflags '-s -w' -o $@ go.etcd.io/etcd/server/v3

.PHONY: control-plane-tools spark-tools cluster-tools
control-plane-tools: $(KUBERNETES_STAMP) $(TOOLS)/etcd
spark-tools: bin/spark-examples.jar $(JAVA)/bin/javac
cluster-tools: control-plane-tools spark-tools kueue-tool ## Install the programs that cluster tests need

PKG ?= $(addprefix ./,$(sort $(dir $(shell grep -rlE --include='*_test.go' '^//go:build cluster' *))))
RUN ?= .

# Tests mostly wait, so more of them run at once than there are cores.
.PHONY: test-cluster
test-cluster: cluster-tools build ## Run the tests on a real control plane (narrow with PKG=./test/e2e/spark RUN=Pi)
	go build -tags cluster -o bin/isolated ./test/cmd/isolated
	go test -tags cluster -exec "'$(CURDIR)/bin/isolated'" -count 1 -p 2 -parallel 8 -timeout 20m -run '$(RUN)' $(TESTFLAGS) $(PKG)

# $(call run-demo,NAME) builds and runs test/cmd/NAME.
define run-demo
	@go build -tags cluster -o bin/$(1) ./test/cmd/$(1)
	@exec bin/$(1) $(if $(filter-out 0,$(KEEP)),-keep)
endef

.PHONY: demo
demo: control-plane-tools spark-tools build ## Run Spark's Pi on a throw-away local cluster (KEEP=1 leaves it up)
	$(call run-demo,demo)
