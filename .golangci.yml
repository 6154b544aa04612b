version: "2"
run:
  build-tags: [airflow, cluster, kubelet]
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
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
