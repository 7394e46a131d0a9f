package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/testing/testenv"
)

func TestCircuitsOfAnOlderGnark(t *testing.T) {
	testenv.NeedOldGnark(t)
	folder := t.TempDir()
	testenv.WithGnark(t, "v0.14.0", "build", "-o", folder, "./cmd/prove", "./cli/testdata/write", "./internal/solver/testdata/gadgets")
	goTool(t, "build", "-o", filepath.Join(folder, "current"), "./cmd/prove")
	m := machine{t, folder, nil}
	m.run(0, "write .")
	m.run(0, "gadgets . ecdsa")
	m.run(0, "current setup --circuit ecdsa.r1cs --key pk --vk vk --format dump")
	m.run(0, "current prepare --circuit ecdsa.r1cs --key pk --vk vk --out file --skip-key-check")
	const line = " --key file --witness ecdsa.witness --out proof"
	const native = `emulated.polyMvHint: [1-9]\d+ of \d+ calls native`
	_, stderr := m.run(0, "current"+line)
	require.Regexp(t, "(?s)self-check.*"+native, stderr)

	stdout, stderr := m.run(0, "prove"+line)
	require.Equal(t, "wrote proof\n", stdout)
	require.Regexp(t, "(?s)compiling the solver of file again.*self-check.*"+native, stderr)

	// None of its hints has changed, so a bad witness is blamed alone.
	witness, err := os.ReadFile(filepath.Join(folder, "ecdsa.witness"))
	require.NoError(t, err)
	witness[len(witness)-1] ^= 1
	require.NoError(t, os.WriteFile(filepath.Join(folder, "ecdsa.witness"), witness, 0o600))
	_, stderr = m.run(1, "current"+line)
	require.Contains(t, stderr, "is not satisfied")
	require.NotContains(t, stderr, "make build")

	// That version's contract takes other arguments.
	m.run(0, "prove solidity --vk commitment.vk --out Verifier.sol")
	m.run(0, "prove --circuit commitment.r1cs --key commitment.pk --witness witness --format calldata --out calldata")
	call := testenv.EVM(t)
	require.Equal(t, "accepted\n", call(filepath.Join(folder, "Verifier.sol"), filepath.Join(folder, "calldata")))
}
