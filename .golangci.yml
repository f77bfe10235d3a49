version: "2"

run:
  timeout: 10m
  relative-path-mode: gomod

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]

linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, durationcheck, errorlint, exhaustive, misspell, nolintlint, rowserrcheck, unconvert, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
    rules:
      # Tests misspell names on purpose.
      - {path: _test\.go, linters: [misspell]}
    paths: [node_modules, '^\.']
  settings:
    staticcheck:
      # The defaults, less the refactorings meant for editors.
      checks: [all, -QF*, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022]
    exhaustive:
      # A switch over write modes or constraints has no default, so that a new one is reported there.
      default-signifies-exhaustive: true
      # A switch over one of these picks a few of many.
      ignore-enum-types: '(contract\.Kind|arrow\.Type|sql\.(Class|Op)|python\.ComprehensionKind)$'
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      # Each layer denies those after it. docs/architecture.md has the map.
      rules:
        contract:
          files: ["${base-path}/{contract,internal/marker,internal/ident,internal/writemode}/**", "!$test"]
          list-mode: lax
          allow: [github.com/lakepact/lakepact/internal/marker, github.com/lakepact/lakepact/internal/ident]
          deny:
            - {pkg: github.com/lakepact/lakepact/, desc: the vocabulary imports nothing else of ours}
        basics:
          files: ["${base-path}/internal/{diag,facts,colname,untyped,parallel,loopback,diskfull,duck,spark}/**", "!$test"]
          deny:
            - &parsers {pkg: github.com/lakepact/lakepact/parsers, desc: a later layer}
            - &runtimecheck {pkg: github.com/lakepact/lakepact/runtimecheck, desc: a later layer}
            - &datafile {pkg: github.com/lakepact/lakepact/internal/datafile, desc: a later layer}
            - &catalog {pkg: github.com/lakepact/lakepact/internal/catalog, desc: a later layer or I/O}
            - &graph {pkg: github.com/lakepact/lakepact/graph, desc: a later layer}
            - &analyzer {pkg: github.com/lakepact/lakepact/analyzer, desc: a later layer}
            - &workspace {pkg: github.com/lakepact/lakepact/internal/workspace, desc: a later layer}
            - &app {pkg: github.com/lakepact/lakepact/internal/app, desc: a later layer}
            - &lsp {pkg: github.com/lakepact/lakepact/lsp, desc: a front end}
            - &mcp {pkg: github.com/lakepact/lakepact/internal/mcp, desc: a front end}
        parsers:
          files: ["${base-path}/{parsers,parsers/python,parsers/sql}/**", "!$test"]
          deny: [*runtimecheck, *datafile, *catalog, *graph, *analyzer, *workspace, *app, *lsp, *mcp]
        validation:
          files: ["${base-path}/{runtimecheck,internal/datafile}/**", "!${base-path}/runtimecheck/run/**", "!$test"]
          deny:
            - &run {pkg: github.com/lakepact/lakepact/runtimecheck/run, desc: a later layer}
            - *catalog
            - *graph
            - *analyzer
            - *workspace
            - *app
            - *lsp
            - *mcp
        catalog:
          files: ["${base-path}/internal/catalog/**", "!$test"]
          deny: [*graph, *analyzer, *workspace, *run, *app, *lsp, *mcp]
        graph:
          files: ["${base-path}/graph/**", "!$test"]
          deny: [*catalog, *analyzer, *workspace, *run, *app, *lsp, *mcp]
        analyzer:
          files: ["${base-path}/analyzer/**", "!$test"]
          list-mode: lax
          allow: [github.com/lakepact/lakepact/internal/catalog/ledger] # pure rules, with no I/O
          deny: [*catalog, *workspace, *run, *app, *lsp, *mcp]
        workspace:
          files: ["${base-path}/internal/workspace/**", "!$test"]
          deny: [*run, *app, *lsp, *mcp]
        run:
          files: ["${base-path}/runtimecheck/run/**", "!$test"]
          deny: [*app, *lsp, *mcp]
        app:
          files: ["${base-path}/internal/app/**", "!$test"]
          deny: [*lsp, *mcp]
        protocols:
          files: ["$all", "!${base-path}/{lsp,cmd,bench}/**", "!$test"]
          deny:
            - {pkg: go.lsp.dev, desc: LSP types stay in lsp}
            - {pkg: github.com/spf13/cobra, desc: commands stay in cmd}
        start-up:
          files: ["$all", "!${base-path}/bench/**", "!$test"]
          deny:
            - {pkg: github.com/apache/iceberg-go/table$, desc: its init costs every command a tenth of a second}
