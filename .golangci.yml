version: "2"
run:
  build-tags: [containers_image_openpgp]
linters:
  default: standard
  disable: [govet] # "make vet" runs it, and would analyse every dependency a second time
  enable: [bodyclose, depguard, errorlint, gocritic, lll, misspell, nilerr, revive, unconvert, unparam, usestdlibvars]
  settings:
    lll:
      line-length: 120
    gocritic:
      enabled-checks: [ruleguard]
      settings:
        ruleguard:
          rules: ${base-path}/internal/dev/rules/rules.go
          failOn: all
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: unused-parameter
    # Imports run down the table in docs/contributing.md. Tests may use any package.
    depguard:
      rules:
        front-door:
          list-mode: lax
          files:
            - "${base-path}/internal/**"
            - "!$test"
          deny:
            - {pkg: github.com/olmlabel/olmlabel/bundle, desc: nothing internal imports the public API}
        start-up:
          list-mode: lax
          files:
            - "${base-path}/internal/**"
            - "${base-path}/cmd/**"
            - "!$test"
          deny:
            - {pkg: k8s.io/client-go/discovery, desc: it slows the start of every command; use cluster.Client}
            - {pkg: k8s.io/client-go/kubernetes, desc: it slows the start of every command; use cluster.Client}
        one-olm:
          list-mode: lax
          files:
            - "${base-path}/internal/**"
            - "${base-path}/cmd/**"
            - "${base-path}/bundle/**"
            - "!${base-path}/internal/olm/**"
            - "!$test"
          deny:
            - {pkg: github.com/olmlabel/olmlabel/internal/olm/v0, desc: ask olm.Target}
            - {pkg: github.com/olmlabel/olmlabel/internal/olm/v1, desc: ask olm.Target}
        rules:
          list-mode: lax
          files:
            - "${base-path}/internal/rules/**"
            - "!$test"
          deny:
            - {pkg: github.com/olmlabel/olmlabel/internal/check, desc: a rule does not know what is new}
        history:
          list-mode: lax
          files:
            - "${base-path}/internal/history/**"
            - "${base-path}/internal/catalog/**"
            - "${base-path}/internal/diff/**"
            - "!$test"
          deny:
            - {pkg: github.com/olmlabel/olmlabel/internal/check, desc: it is a layer above}
            - {pkg: github.com/olmlabel/olmlabel/internal/rules, desc: it is a layer above}
        git:
          list-mode: lax
          files:
            - "${base-path}/internal/git/**"
            - "!$test"
          allow:
            - github.com/olmlabel/olmlabel/internal/finding
            - github.com/olmlabel/olmlabel/internal/manifest/tree
          deny:
            - {pkg: github.com/olmlabel/olmlabel, desc: it knows no bundle}
        inputs:
          list-mode: lax
          files:
            - "${base-path}/internal/upgrade/**"
            - "${base-path}/internal/cluster/**"
            - "${base-path}/internal/source/**"
            - "!$test"
          deny:
            - {pkg: github.com/olmlabel/olmlabel/internal/check, desc: it is a layer above}
            - {pkg: github.com/olmlabel/olmlabel/internal/verify, desc: it is a layer above}
            - {pkg: github.com/olmlabel/olmlabel/internal/policy, desc: it is a layer above}
            - {pkg: github.com/olmlabel/olmlabel/internal/catalog, desc: it is a layer above}
            - {pkg: github.com/olmlabel/olmlabel/internal/history, desc: it is a layer above}
            - {pkg: github.com/olmlabel/olmlabel/internal/rules, desc: it is a layer above}
            - {pkg: github.com/olmlabel/olmlabel/internal/scaffold, desc: it is a layer above}
            - {pkg: github.com/olmlabel/olmlabel/internal/report, desc: it is a layer above}
        rewrite:
          list-mode: lax
          files:
            - "${base-path}/internal/rewrite/**"
            - "!$test"
          allow:
            - github.com/olmlabel/olmlabel/internal/finding
            - github.com/olmlabel/olmlabel/internal/yamledit
            - github.com/olmlabel/olmlabel/internal/field
            - github.com/olmlabel/olmlabel/internal/manifest
            - github.com/olmlabel/olmlabel/internal/olm
            - github.com/olmlabel/olmlabel/internal/config
            - github.com/olmlabel/olmlabel/internal/plan
            - github.com/olmlabel/olmlabel/internal/rewrite
            - github.com/olmlabel/olmlabel/internal/git
            - github.com/olmlabel/olmlabel/internal/interrupt
          deny:
            - {pkg: github.com/olmlabel/olmlabel, desc: it is a layer above}
        plan:
          list-mode: lax
          files:
            - "${base-path}/internal/plan/**"
            - "!$test"
          allow:
            - github.com/olmlabel/olmlabel/internal/finding
            - github.com/olmlabel/olmlabel/internal/yamledit
            - github.com/olmlabel/olmlabel/internal/field
            - github.com/olmlabel/olmlabel/internal/manifest
            - github.com/olmlabel/olmlabel/csv
            - github.com/olmlabel/olmlabel/internal/olm
            - github.com/olmlabel/olmlabel/internal/config
            - github.com/olmlabel/olmlabel/internal/plan
          deny:
            - {pkg: github.com/olmlabel/olmlabel, desc: it is a layer above}
        config:
          list-mode: lax
          files:
            - "${base-path}/internal/config/**"
            - "!$test"
          allow:
            - github.com/olmlabel/olmlabel/internal/finding
            - github.com/olmlabel/olmlabel/internal/yamledit
            - github.com/olmlabel/olmlabel/internal/field
            - github.com/olmlabel/olmlabel/internal/manifest
            - github.com/olmlabel/olmlabel/csv
            - github.com/olmlabel/olmlabel/internal/olm
            - github.com/olmlabel/olmlabel/internal/config
          deny:
            - {pkg: github.com/olmlabel/olmlabel, desc: it is a layer above}
        olm:
          list-mode: lax
          files:
            - "${base-path}/internal/olm/**"
            - "!$test"
          allow:
            - github.com/olmlabel/olmlabel/internal/finding
            - github.com/olmlabel/olmlabel/internal/yamledit
            - github.com/olmlabel/olmlabel/internal/field
            - github.com/olmlabel/olmlabel/internal/manifest
            - github.com/olmlabel/olmlabel/csv
            - github.com/olmlabel/olmlabel/rbac
            - github.com/olmlabel/olmlabel/webhooks
            - github.com/olmlabel/olmlabel/internal/graph
            - github.com/olmlabel/olmlabel/internal/olm
          deny:
            - {pkg: github.com/olmlabel/olmlabel, desc: it is a layer above}
        snapshot:
          list-mode: lax
          files:
            - "${base-path}/internal/field/**"
            - "${base-path}/internal/graph/**"
            - "${base-path}/internal/manifest/**"
            - "${base-path}/csv/**"
            - "${base-path}/rbac/**"
            - "${base-path}/webhooks/**"
            - "!$test"
          allow:
            - github.com/olmlabel/olmlabel/internal/finding
            - github.com/olmlabel/olmlabel/internal/yamledit
            - github.com/olmlabel/olmlabel/internal/field
            - github.com/olmlabel/olmlabel/internal/manifest
            - github.com/olmlabel/olmlabel/csv
            - github.com/olmlabel/olmlabel/internal/olm/v0/owner
            - github.com/olmlabel/olmlabel/internal/interrupt
          deny:
            - {pkg: github.com/olmlabel/olmlabel, desc: it is a layer above}
        base:
          list-mode: lax
          files:
            - "${base-path}/internal/finding/**"
            - "${base-path}/internal/yamledit/**"
            - "!$test"
          allow:
            - github.com/olmlabel/olmlabel/internal/finding
          deny:
            - {pkg: github.com/olmlabel/olmlabel, desc: it is a layer above}
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
