version: "2"

linters:
  default: standard
  enable: [copyloopvar, errorlint, gocritic, intrange, nilerr, nolintlint, revive, unconvert]
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprintf
        - (*os.File).Close
        - (*github.com/gnitro/gnitro/prover.Prover).Close
        - (*github.com/gnitro/gnitro/poly.Device).Close

formatters:
  enable: [gofumpt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/gnitro/gnitro]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
