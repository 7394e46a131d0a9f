package prover_test

import (
	"path/filepath"
	"testing"

	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	cs "github.com/consensys/gnark/constraint/bn254"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/solver"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/prover"
	"github.com/gnitro/gnitro/r1cs"
	"github.com/gnitro/gnitro/setup"
)

func TestAMalformedCircuitIsRefusedEverywhere(t *testing.T) {
	k := newKeyed(t, testcircuits.Cubic)
	k.ccs.(*cs.R1CS).CallData[5] = 4 // The first row now has two unknowns.
	path, onCPU := filepath.Join(t.TempDir(), "prepared"), setup.WithBackend(cpu.New())

	errs := map[string]error{"prepare": setup.Prepare(t.Context(), path, k.ccs, k.pk, k.vk, onCPU)}
	_, _, errs["setup"] = setup.Setup(k.ccs, onCPU)
	_, errs["prover"] = prover.New(k.ccs, k.pk, prover.WithBackend(cpu.New()))
	_, errs["prover on gnark's solver"] = prover.New(k.ccs, k.pk, prover.WithBackend(cpu.New()), prover.WithGnarkSolver())
	_, errs["solver"] = r1cs.NewSolver[fr.Element](k.ccs)
	_, errs["gnark's solver"] = r1cs.NewSolver[fr.Element](k.ccs, r1cs.WithGnarkSolver())
	for name, err := range errs {
		require.ErrorIs(t, err, circuit.ErrMalformed, name)
	}
	require.NoFileExists(t, path)
}

func TestADamagedCircuitFileIsRefusedAsItIsRead(t *testing.T) {
	if solver.LinkedGnark() < "v0.16" {
		t.Skip("the file has a kind of instruction that this gnark cannot read, damaged or not")
	}
	_, err := r1cs.Read(filepath.Join(testenv.Data(t, "gnark-damaged-circuit"), "circuit.r1cs"))
	require.ErrorIs(t, err, circuit.ErrMalformed)
	t.Log(err)
}
