version: "2"
run:
  build-tags: [airflow, cluster, kubeflowpeer, kubelet, sparkversions]
  allow-serial-runners: true
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, gocognit, misspell, nolintlint, revive, unconvert]
  settings:
    gocognit:
      min-complexity: 30
    misspell:
      mode: restricted
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        domain:
          list-mode: strict
          files: ["**/domain/**", "!$test"]
          allow: [$gostd, github.com/firesteel-operator/firesteel/domain]
          deny:
            - {pkg: os, desc: the domain does no I/O}
            - {pkg: net, desc: the domain does no I/O}
        ports:
          list-mode: strict
          files: ["**/ports/**", "!$test"]
          allow: [$gostd, github.com/firesteel-operator/firesteel/domain]
        app:
          list-mode: strict
          files: ["${base-path}/app/**", "!$test"]
          allow:
            - $gostd
            - github.com/firesteel-operator/firesteel/domain
            - github.com/firesteel-operator/firesteel/ports
        product:
          list-mode: lax
          files: ["**/adapters/**", "**/cmd/firesteel/**", "!$test"]
          deny:
            - {pkg: github.com/firesteel-operator/firesteel/test, desc: the product does not depend on its tests}
            - {pkg: github.com/firesteel-operator/firesteel/mocks, desc: the product does not depend on its tests}
        # Each room of the adapters imports only those before it.
        api:
          list-mode: lax
          files: ["**/adapters/kubernetes/api/**", "!$test"]
          allow: [github.com/firesteel-operator/firesteel/adapters/kubernetes/api]
          deny:
            - {pkg: github.com/firesteel-operator/firesteel, desc: the API types import nothing else of ours}
        manifest:
          list-mode: lax
          files: ["**/adapters/internal/redact/**", "**/adapters/internal/manifest/**", "!$test"]
          allow:
            - github.com/firesteel-operator/firesteel/adapters/internal/redact
            - github.com/firesteel-operator/firesteel/adapters/internal/manifest
          deny:
            - {pkg: github.com/firesteel-operator/firesteel/adapters, desc: "reading files and hiding secrets need no other room"}
        kube:
          list-mode: lax
          files: ["**/adapters/internal/kube/**", "!$test"]
          allow:
            - github.com/firesteel-operator/firesteel/adapters/internal/redact
            - github.com/firesteel-operator/firesteel/adapters/internal/manifest
            - github.com/firesteel-operator/firesteel/adapters/internal/kube
            - github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown
          deny:
            - {pkg: github.com/firesteel-operator/firesteel/adapters, desc: "the client knows no kind and no Spark"}
        spark:
          list-mode: lax
          files: ["**/adapters/internal/spark/**", "!$test"]
          allow:
            - github.com/firesteel-operator/firesteel/adapters/internal/redact
            - github.com/firesteel-operator/firesteel/adapters/internal/manifest
            - github.com/firesteel-operator/firesteel/adapters/internal/kube
            - github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown
            - github.com/firesteel-operator/firesteel/adapters/config
            - github.com/firesteel-operator/firesteel/adapters/internal/spark
          deny:
            - {pkg: github.com/firesteel-operator/firesteel/adapters, desc: "Spark's builder knows no CRD"}
        kinds:
          list-mode: lax
          files: ["**/adapters/internal/kinds/*.go", "!$test"]
          allow:
            - github.com/firesteel-operator/firesteel/adapters/internal/redact
            - github.com/firesteel-operator/firesteel/adapters/internal/manifest
            - github.com/firesteel-operator/firesteel/adapters/internal/kube
            - github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown
            - github.com/firesteel-operator/firesteel/adapters/config
            - github.com/firesteel-operator/firesteel/adapters/internal/spark
          deny:
            - {pkg: github.com/firesteel-operator/firesteel/adapters, desc: "what all kinds share knows none of them"}
        apache:
          list-mode: lax
          files: ["**/adapters/internal/apache/**", "!$test"]
          allow:
            - github.com/firesteel-operator/firesteel/adapters/internal/redact
            - github.com/firesteel-operator/firesteel/adapters/internal/manifest
            - github.com/firesteel-operator/firesteel/adapters/internal/kube
            - github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown
            - github.com/firesteel-operator/firesteel/adapters/config
            - github.com/firesteel-operator/firesteel/adapters/internal/spark
            - github.com/firesteel-operator/firesteel/adapters/internal/kinds$
            - github.com/firesteel-operator/firesteel/adapters/kubernetes/api
            - github.com/firesteel-operator/firesteel/adapters/internal/apache
          deny:
            - {pkg: github.com/firesteel-operator/firesteel/adapters, desc: "the first API group knows no later one, and no adapter"}
        rooms:
          list-mode: lax
          files: ["**/adapters/internal/**", "!$test"]
          allow: [github.com/firesteel-operator/firesteel/adapters/kubernetes/api]
          deny:
            - {pkg: github.com/firesteel-operator/firesteel/adapters/kubernetes, desc: "what adapters share imports no adapter"}
        kueue:
          list-mode: lax
          files: ["**/adapters/kueue/**", "!$test"]
          allow:
            - github.com/firesteel-operator/firesteel/adapters/internal/redact
            - github.com/firesteel-operator/firesteel/adapters/internal/manifest
            - github.com/firesteel-operator/firesteel/adapters/internal/kube
            - github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown
            - github.com/firesteel-operator/firesteel/adapters/config
            - github.com/firesteel-operator/firesteel/adapters/internal/kinds$
          deny:
            - {pkg: github.com/firesteel-operator/firesteel/adapters, desc: "Kueue knows no kind by name, and no other adapter"}
        kubernetes:
          list-mode: lax
          files: ["**/adapters/kubernetes/**", "**/adapters/telemetry/**", "**/adapters/internal/**", "!$test"]
          deny:
            - {pkg: github.com/firesteel-operator/firesteel/adapters/kueue, desc: only cmd decides whether Kueue is there}
            - {pkg: sigs.k8s.io/kueue, desc: only cmd decides whether Kueue is there}
            - {pkg: github.com/firesteel-operator/firesteel/adapters/cli, desc: the command line comes last}
            - {pkg: github.com/firesteel-operator/firesteel/adapters/simulator, desc: the simulator is a user of these}
            - {pkg: github.com/firesteel-operator/firesteel/adapters/memory, desc: the fake cluster is no part of the operator}
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
