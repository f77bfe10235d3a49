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
        vocabulary:
          files: ["${base-path}/{contract,internal/ident,internal/marker,internal/writemode}/**", "!$test"]
          list-mode: lax
          allow: [github.com/lakepact/lakepact/internal/ident, github.com/lakepact/lakepact/internal/marker]
          deny:
            - {pkg: github.com/lakepact/lakepact/, desc: the vocabulary imports nothing else of ours}
        shared:
          files:
            - "${base-path}/internal/{diag,facts,source,pipeline,grain,yamlplace,directive,dbtproject,partitioning,colname,nullable,untyped,quarantine,rowcheck,testfile,duck,spark}/**"
            - "${base-path}/internal/{parallel,loopback,diskfull,cachedir,crash,reason,lineagepage}/**"
            - "${base-path}/parsers/{python,sql,dbt}/**"
            - "!$test"
          deny:
            - &runtimecheck {pkg: github.com/lakepact/lakepact/runtimecheck, desc: it validates rows}
            - &validator {pkg: github.com/lakepact/lakepact/internal/validator, desc: it validates rows}
            - &datafile {pkg: github.com/lakepact/lakepact/internal/datafile, desc: it reads rows}
            - &iceberg {pkg: github.com/lakepact/lakepact/internal/iceberg, desc: it reads and writes table files}
            - &catalog {pkg: github.com/lakepact/lakepact/internal/catalog, desc: it has branches and does I/O}
            - &lake {pkg: github.com/lakepact/lakepact/internal/lake, desc: it reads and writes rows}
            - &rules {pkg: github.com/lakepact/lakepact/internal/rules, desc: a later layer}
            - &parsers {pkg: github.com/lakepact/lakepact/parsers$, desc: a later layer}
            - &graph {pkg: github.com/lakepact/lakepact/graph, desc: a later layer}
            - &analyzer {pkg: github.com/lakepact/lakepact/internal/analyzer, desc: a later layer}
            - &workspace {pkg: github.com/lakepact/lakepact/internal/workspace, desc: a later layer}
            - &run {pkg: github.com/lakepact/lakepact/internal/run, desc: a later layer}
            - &app {pkg: github.com/lakepact/lakepact/internal/app, desc: a later layer}
            - &session {pkg: github.com/lakepact/lakepact/internal/session, desc: a later layer}
            - &lsp {pkg: github.com/lakepact/lakepact/lsp, desc: a protocol}
            - &mcp {pkg: github.com/lakepact/lakepact/internal/mcp, desc: a protocol}
        facts:
          files: ["${base-path}/internal/{diag,facts,source,pipeline}/**", "!$test"]
          deny:
            - {pkg: github.com/lakepact/lakepact/parsers, desc: facts hold for every language}
            - &duck {pkg: github.com/lakepact/lakepact/internal/duck, desc: an engine}
            - &spark {pkg: github.com/lakepact/lakepact/internal/spark, desc: an engine}
        trees:
          files: ["${base-path}/parsers/**", "!$test"]
          deny: [*duck, *spark]
        validation:
          files: ["${base-path}/{runtimecheck,internal/validator,internal/datafile}/**", "!${base-path}/runtimecheck/run/**", "!$test"]
          deny:
            - *run
            - *iceberg
            - *catalog
            - *lake
            - *rules
            - *parsers
            - *graph
            - *analyzer
            - *workspace
            - *app
            - *session
            - *lsp
            - *mcp
        iceberg:
          files: ["${base-path}/internal/iceberg/**", "!$test"]
          deny: [*catalog, *lake, *rules, *parsers, *graph, *analyzer, *workspace, *run, *app, *session, *lsp, *mcp]
        catalog:
          files: ["${base-path}/internal/catalog/**", "!$test"]
          deny: [*runtimecheck, *validator, *datafile, *iceberg, *lake, *rules, *parsers, *graph, *analyzer, *workspace, *run, *app, *session, *lsp, *mcp]
        lake:
          files: ["${base-path}/internal/lake/**", "!$test"]
          deny: [*rules, *parsers, *graph, *analyzer, *workspace, *run, *app, *session, *lsp, *mcp]
        rules:
          files: ["${base-path}/internal/rules/**", "!$test"]
          deny: [*duck, *spark, *parsers, *graph]
        declarations:
          files: ["${base-path}/{internal/rules,internal/pyproject,parsers,graph}/**", "!$test"]
          list-mode: lax
          allow: [&ledger github.com/lakepact/lakepact/internal/catalog/ledger] # It does no I/O.
          deny: [*runtimecheck, *validator, *datafile, *iceberg, *catalog, *lake, *analyzer, *workspace, *run, *app, *session, *lsp, *mcp]
        analyzer:
          files: ["${base-path}/{analyzer,internal/analyzer}/**", "!$test"]
          list-mode: lax
          allow: [*ledger]
          deny: [*runtimecheck, *validator, *datafile, *iceberg, *catalog, *lake, *workspace, *run, *app, *session, *lsp, *mcp]
        frames:
          files: ["${base-path}/internal/framecheck/**", "!$test"]
          deny: [*iceberg, *catalog, *lake, *workspace, *run, *app, *session, *lsp, *mcp]
        tests:
          files: ["${base-path}/internal/modeltest/**", "!$test"]
          deny: [*iceberg, *catalog, *lake, *workspace, *app, *session, *lsp, *mcp]
        workspace:
          files: ["${base-path}/internal/workspace/**", "!$test"]
          deny: [*run, *app, *session, *lsp, *mcp]
        git:
          files: ["${base-path}/internal/gitrev/**", "!$test"]
          deny:
            - {pkg: github.com/lakepact/lakepact/, desc: it knows only git}
        review:
          files: ["${base-path}/internal/review/**", "!$test"]
          deny: [*runtimecheck, *validator, *iceberg, *lake, *run, *app, *session, *lsp, *mcp]
        run:
          files: ["${base-path}/{internal/run,runtimecheck/run}/**", "!$test"]
          deny: [*analyzer, *workspace, *app, *session, *lsp, *mcp]
        app:
          files: ["${base-path}/internal/app/**", "!$test"]
          deny: [*session, *lsp, *mcp]
        session:
          files: ["${base-path}/internal/session/**", "!$test"]
          deny: [*lsp, *mcp]
        forwards:
          files: ["$all", "!${base-path}/{analyzer,bench}/**", "!$test"]
          deny:
            - {pkg: github.com/lakepact/lakepact/analyzer, desc: it only forwards to internal/analyzer}
            - {pkg: github.com/lakepact/lakepact/runtimecheck/run, desc: it only forwards to internal/run}
        protocols:
          files: ["$all", "!${base-path}/{lsp,cmd,bench}/**", "!$test"]
          deny:
            - {pkg: go.lsp.dev, desc: LSP types stay in lsp}
            - {pkg: github.com/spf13/cobra, desc: commands stay in cmd}
        start-up:
          files: ["$all", "!${base-path}/bench/**", "!$test"]
          deny:
            - {pkg: github.com/apache/iceberg-go/table$, desc: its init costs every command a tenth of a second}
