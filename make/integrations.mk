# Checks of the clients in deploy/integrations. docs/integrations.md explains them.
PYTHON ?= python3
AIRFLOW_REQUIREMENTS := test/e2e/airflow/requirements.txt
AIRFLOW_STAMP := $(call stamp,airflow,$(shell cat $(AIRFLOW_REQUIREMENTS)))
LUA_PACKAGES := lua-language-server=3.17.1
LUA_STAMP := $(call stamp,lua,$(LUA_PACKAGES))
AIRFLOW_SOURCES := deploy/integrations/airflow test/e2e/airflow

$(AIRFLOW_STAMP):
	@echo "Installing Airflow into $(@D)"
	@rm -rf "$(@D)"
	$(PYTHON) -m venv "$(@D)"
	"$(@D)/bin/pip" install --quiet --no-compile --disable-pip-version-check --requirement $(AIRFLOW_REQUIREMENTS)
	@touch "$@"

# Tests copy this empty database, which is slow to make.
AIRFLOW_DATABASE := $(CACHE)/airflow/home/airflow.db
$(AIRFLOW_DATABASE): $(AIRFLOW_STAMP)
	AIRFLOW_HOME="$(@D)" AIRFLOW__CORE__LOAD_EXAMPLES=false "$(<D)/bin/airflow" db migrate >/dev/null

$(LUA_STAMP):
	$(call conda-install,$(LUA_PACKAGES))

.PHONY: test-airflow
test-airflow: $(AIRFLOW_DATABASE) control-plane-tools spark-tools build ## Run Airflow's own operator and sensor, and the example DAG, on a real control plane
	go test -tags cluster,airflow -count 1 -timeout 15m -run '$(RUN)' $(TESTFLAGS) ./test/e2e/airflow

.PHONY: lint-airflow lint-lua
lint: lint-airflow lint-lua

lint-airflow: $(AIRFLOW_STAMP)
	"$(<D)/bin/ruff" check --no-cache --select E,F,W,I,B,UP,ANN,AIR $(AIRFLOW_SOURCES) examples
	"$(<D)/bin/ruff" format --no-cache --check $(AIRFLOW_SOURCES) examples
	"$(<D)/bin/mypy" --strict --cache-dir "$(<D)/mypy-cache" $(AIRFLOW_SOURCES)

lint-lua: $(LUA_STAMP)
	"$(<D)/bin/lua-language-server" --check deploy/integrations/argocd --checklevel Hint --logpath "$(<D)/log" --metapath "$(<D)/meta"
