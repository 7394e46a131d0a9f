version: "2"

linters:
  default: standard
  enable: [copyloopvar, depguard, errorlint, gocritic, intrange, nilerr, nolintlint, revive, unconvert]
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprintf
        - (*os.File).Close
        - (*github.com/gnitro/gnitro/prover.Prover).Close
        - (*github.com/gnitro/gnitro/poly.Device).Close
    # Imports run downwards: each layer lists the packages of ours that it may import. docs/architecture.md has the order.
    depguard:
      rules:
        support:
          list-mode: lax
          files: ["${base-path}/internal/support/**", "!$test"]
          allow:
            - github.com/gnitro/gnitro/internal/support
          deny: &ours [{pkg: github.com/gnitro/gnitro/, desc: it is not below this layer}]
        pasta:
          list-mode: lax
          files: ["${base-path}/internal/pastafield/**", "${base-path}/poly/pasta/**", "!$test"]
          allow:
            - github.com/gnitro/gnitro/internal/pastafield
            - github.com/gnitro/gnitro/internal/support
          deny: *ours
        curve:
          list-mode: lax
          files: ["${base-path}/internal/curve/**", "!$test"]
          allow:
            - github.com/gnitro/gnitro/internal/curve
            - github.com/gnitro/gnitro/poly/pasta
            - github.com/gnitro/gnitro/internal/pastafield
            - github.com/gnitro/gnitro/internal/support
          deny: *ours
        generator:
          list-mode: lax
          files: ["${base-path}/internal/generator/**", "!$test"]
          allow:
            - github.com/gnitro/gnitro/internal/generator
            - github.com/gnitro/gnitro/internal/curve
            - github.com/gnitro/gnitro/internal/support
          deny: *ours
        gnarktypes:
          list-mode: lax
          files: ["${base-path}/internal/gnarktypes/**", "!$test"]
          allow:
            - github.com/gnitro/gnitro/internal/curve
            - github.com/gnitro/gnitro/internal/support
          deny: *ours
        increment:
          list-mode: lax
          files: ["${base-path}/internal/increment/**", "!$test"]
          deny: *ours
        ops:
          list-mode: lax
          files: ["${base-path}/internal/ops/**", "!$test"]
          allow:
            - github.com/gnitro/gnitro/internal/ops
            - github.com/gnitro/gnitro/internal/curve
            - github.com/gnitro/gnitro/backend$
            - github.com/gnitro/gnitro/internal/support
          deny: *ours
        backends:
          list-mode: lax
          files: ["${base-path}/backend/**", "${base-path}/kernels/**", "!$test"]
          allow:
            - github.com/gnitro/gnitro/backend
            - github.com/gnitro/gnitro/kernels
            - github.com/gnitro/gnitro/internal/ops
            - github.com/gnitro/gnitro/internal/curve
            - github.com/gnitro/gnitro/internal/support
          deny: *ours
        circuit:
          list-mode: lax
          files: ["${base-path}/internal/circuit/**", "!$test"]
          allow:
            - github.com/gnitro/gnitro/internal/ops/sparse
            - github.com/gnitro/gnitro/internal/gnarktypes
            - github.com/gnitro/gnitro/internal/curve
            - github.com/gnitro/gnitro/internal/support
          deny: *ours
        solver:
          list-mode: lax
          files: ["${base-path}/internal/solver/**", "!$test"]
          allow:
            - github.com/gnitro/gnitro/internal/solver
            - github.com/gnitro/gnitro/internal/circuit
            - github.com/gnitro/gnitro/internal/ops/sparse
            - github.com/gnitro/gnitro/internal/gnarktypes
            - github.com/gnitro/gnitro/internal/curve
            - github.com/gnitro/gnitro/internal/support
          deny: *ours
        groth16:
          list-mode: lax
          files: ["${base-path}/internal/groth16/**", "!$test"]
          allow:
            - github.com/gnitro/gnitro/internal/groth16
            - github.com/gnitro/gnitro/internal/solver
            - github.com/gnitro/gnitro/internal/circuit
            - github.com/gnitro/gnitro/internal/ops$
            - github.com/gnitro/gnitro/internal/ops/sparse
            - github.com/gnitro/gnitro/internal/gnarktypes
            - github.com/gnitro/gnitro/internal/curve
            - github.com/gnitro/gnitro/backend$
            - github.com/gnitro/gnitro/internal/support
          deny: *ours
        residency:
          list-mode: lax
          files: ["${base-path}/internal/residency/**", "!$test"]
          allow:
            - github.com/gnitro/gnitro/internal/groth16
            - github.com/gnitro/gnitro/internal/solver$
            - github.com/gnitro/gnitro/internal/circuit
            - github.com/gnitro/gnitro/internal/ops$
            - github.com/gnitro/gnitro/internal/ops/cardmemory
            - github.com/gnitro/gnitro/internal/curve
            - github.com/gnitro/gnitro/backend$
            - github.com/gnitro/gnitro/backend/cpu
            - github.com/gnitro/gnitro/internal/support
          deny: *ours
        format:
          list-mode: lax
          files: ["${base-path}/internal/format/**", "!$test"]
          allow:
            - github.com/gnitro/gnitro/internal/format
            - github.com/gnitro/gnitro/internal/generator$
            - github.com/gnitro/gnitro/internal/groth16
            - github.com/gnitro/gnitro/internal/solver
            - github.com/gnitro/gnitro/internal/circuit
            - github.com/gnitro/gnitro/internal/ops
            - github.com/gnitro/gnitro/internal/gnarktypes
            - github.com/gnitro/gnitro/internal/curve
            - github.com/gnitro/gnitro/backend$
            - github.com/gnitro/gnitro/internal/support
          deny: *ours
        vectors:
          list-mode: lax
          files: ["${base-path}/internal/ceremony/vectors/**", "!$test"]
          allow:
            - github.com/gnitro/gnitro/internal/ops
            - github.com/gnitro/gnitro/internal/curve
            - github.com/gnitro/gnitro/backend$
            - github.com/gnitro/gnitro/internal/support
          deny: *ours
        engine:
          list-mode: lax
          files: ["${base-path}/internal/engine/**", "${base-path}/internal/keys/**", "!$test"]
          allow:
            - github.com/gnitro/gnitro/internal/format
            - github.com/gnitro/gnitro/internal/residency
            - github.com/gnitro/gnitro/internal/groth16
            - github.com/gnitro/gnitro/internal/solver
            - github.com/gnitro/gnitro/internal/circuit
            - github.com/gnitro/gnitro/internal/ops$
            - github.com/gnitro/gnitro/internal/gnarktypes
            - github.com/gnitro/gnitro/internal/curve
            - github.com/gnitro/gnitro/backend$
            - github.com/gnitro/gnitro/internal/support
          deny: *ours
        circom-ceremony:
          list-mode: lax
          files: ["${base-path}/internal/ceremony/circom/**", "${base-path}/internal/ceremony/random/**", "!$test"]
          allow:
            - github.com/gnitro/gnitro/internal/ceremony/random
            - github.com/gnitro/gnitro/internal/ceremony/vectors
            - github.com/gnitro/gnitro/internal/circuit
            - github.com/gnitro/gnitro/internal/format/circomfile
            - github.com/gnitro/gnitro/internal/groth16/snarkjs
            - github.com/gnitro/gnitro/internal/ops/sparse
            - github.com/gnitro/gnitro/internal/curve
            - github.com/gnitro/gnitro/backend$
            - github.com/gnitro/gnitro/internal/support
          deny: *ours
        mpc:
          list-mode: lax
          files: ["${base-path}/internal/ceremony/mpc/**", "!$test"]
          allow:
            - github.com/gnitro/gnitro/internal/ceremony/random
            - github.com/gnitro/gnitro/internal/ceremony/vectors
            - github.com/gnitro/gnitro/internal/format
            - github.com/gnitro/gnitro/internal/circuit
            - github.com/gnitro/gnitro/internal/ops/sparse
            - github.com/gnitro/gnitro/internal/gnarktypes
            - github.com/gnitro/gnitro/internal/curve
            - github.com/gnitro/gnitro/backend$
            - github.com/gnitro/gnitro/internal/support
          deny: *ours
        poly:
          list-mode: lax
          files: ["${base-path}/poly/*.go", "!$test"]
          allow:
            - github.com/gnitro/gnitro/backend
            - github.com/gnitro/gnitro/internal/ops$
            - github.com/gnitro/gnitro/internal/curve
            - github.com/gnitro/gnitro/internal/support
          deny: *ours
        library:
          list-mode: lax
          files: ["${base-path}/prover/**", "${base-path}/setup/**", "${base-path}/r1cs/**", "${base-path}/hints/**", "${base-path}/circom/**", "${base-path}/stdhints/**", "!$test"]
          deny:
            - {pkg: github.com/gnitro/gnitro/cli, desc: it is above the library}
            - {pkg: github.com/gnitro/gnitro/service, desc: it is above the library}
            - {pkg: github.com/gnitro/gnitro/internal/clib, desc: it is above the library}
            - {pkg: github.com/gnitro/gnitro/internal/tools, desc: it is above the library}
            - {pkg: github.com/gnitro/gnitro/internal/testing, desc: it is above the library}
            - {pkg: github.com/gnitro/gnitro/internal/support/fieldhash, desc: it links gadgets that the library does without}
        programs:
          list-mode: lax
          files: ["${base-path}/service/**", "${base-path}/internal/tools/**", "${base-path}/internal/clib/**", "${base-path}/internal/rapidsnark/**", "${base-path}/lib/**", "!$test"]
          deny:
            - {pkg: github.com/gnitro/gnitro/cli, desc: it is above everything}
            - {pkg: github.com/gnitro/gnitro/internal/testing, desc: it is for tests}

formatters:
  enable: [gofumpt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/gnitro/gnitro]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
