package setup_test

import (
	"path/filepath"
	"testing"

	"github.com/consensys/gnark-crypto/ecc/bn254"
	bls12381 "github.com/consensys/gnark/backend/groth16/bls12-381/mpcsetup"
	"github.com/consensys/gnark/backend/groth16/bn254/mpcsetup"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/gnarktypes"
	"github.com/gnitro/gnitro/internal/testing/testcircom"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/setup"
)

func ptauOf(t *testing.T, commons *mpcsetup.SrsCommons) string {
	return saveBytes(t, testcircom.PtauOf(curve.BN254, gnarktypes.Open(commons)))
}

func TestPhase1IsCutToTheCircuit(t *testing.T) {
	ctx, written := t.Context(), filepath.Join(t.TempDir(), "commons")
	paths, whole := onBN254.phase1(t, 16)
	want := *whole
	want.G1.Tau, want.G1.AlphaTau, want.G1.BetaTau, want.G2.Tau = want.G1.Tau[:7], want.G1.AlphaTau[:4], want.G1.BetaTau[:4], want.G2.Tau[:4]
	var got mpcsetup.SrsCommons
	require.NoError(t, setup.VerifyPhase1(ctx, &got, paths, firstBeacon, 3, onCPU))
	require.Equal(t, want, got)
	require.NoError(t, setup.WritePhase1(ctx, written, &got, onCPU))
	require.Equal(t, encode(t, &want), loadBytes(t, written))

	for _, path := range []string{ptauOf(t, whole), saveBytes(t, encode(t, whole))} {
		require.NoError(t, setup.ReadPhase1(ctx, &got, path, 0, onCPU))
		require.Equal(t, *whole, got)
		require.NoError(t, setup.ReadPhase1(ctx, &got, path, 3, onCPU))
		require.Equal(t, want, got)
		require.ErrorContains(t, setup.ReadPhase1(ctx, &got, path, 17, onCPU), "too small")
		require.ErrorContains(t, setup.ReadPhase1(ctx, new(bls12381.SrsCommons), path, 3, onCPU), "another curve")
		short := loadBytes(t, path)
		require.ErrorContains(t, setup.ReadPhase1(ctx, &got, saveBytes(t, short[:len(short)-40]), 3, onCPU), "cut short")
		require.Equal(t, want, got, "a failure changed the result")
	}

	whole.G2.Tau[4] = outsideG2()
	for _, path := range []string{ptauOf(t, whole), saveBytes(t, encode(t, whole))} {
		require.NoError(t, setup.ReadPhase1(ctx, &got, path, 4, onCPU), "what is cut off is not read")
		require.ErrorContains(t, setup.ReadPhase1(ctx, &got, path, 5, onCPU), "is outside the subgroup")
	}
}

func TestPtauOnBLS12381(t *testing.T) {
	_, want := onBLS12381.phase1(t, 2)
	var got bls12381.SrsCommons
	require.NoError(t, setup.ReadPhase1(t.Context(), &got, saveBytes(t, testcircom.PtauOf(curve.BLS12381, gnarktypes.Open(want))), 1, onCPU))
	require.Equal(t, *want, got)
}

func TestEachChangedPartOfPhase1IsNamed(t *testing.T) {
	ctx, got, changes := t.Context(), new(mpcsetup.SrsCommons), 0
	ccs := testcircuits.Statement(testcircuits.Cubic).Compile(t)
	paths, commons := onBN254.phase1(t, 4)
	eachChange(t, paths[1], gnarkfile.SplitPhase1, func(list, changed string) {
		err := setup.VerifyPhase1(ctx, got, []string{paths[0], changed}, firstBeacon, 0, onCPU)
		require.ErrorContains(t, err, "contribution 2: ")
		require.ErrorContains(t, err, partIn(list))
		changes++
	})
	eachChange(t, saveBytes(t, encode(t, commons)), gnarkfile.SplitCommons, func(list, changed string) {
		require.ErrorContains(t, setup.ReadPhase1(ctx, got, changed, 0, onCPU), partIn(list))
		object := gnarkReads[*mpcsetup.SrsCommons](t, changed)[0]
		require.ErrorContains(t, setup.ReadPhase1(ctx, got, ptauOf(t, object), 0, onCPU), partIn(list))
		_, err := setup.InitializePhase2(ctx, new(mpcsetup.Phase2), ccs, object, onCPU)
		require.ErrorContains(t, err, partIn(list))
		changes++
	})
	require.Equal(t, 6+2*9, changes)
}

func TestPhase1MustHaveItsContributionsInOrder(t *testing.T) {
	verify := func(paths ...string) error {
		return setup.VerifyPhase1(t.Context(), new(mpcsetup.SrsCommons), paths, firstBeacon, 0, onCPU)
	}
	p, _ := onBN254.phase1(t, 2)
	other, _ := onBN254.phase1(t, 2)
	larger, _ := onBN254.phase1(t, 4)
	require.NoError(t, verify(p...))
	require.ErrorContains(t, verify(p[1], p[0]), "contribution 1: "+p[1]+": its challenge is")
	require.ErrorContains(t, verify(p[0], p[1], p[1]), "contribution 3: "+p[1]+": its challenge is")
	require.ErrorContains(t, verify(p[0], larger[1]), "its domain has 4 points, and expected 2")
	require.ErrorContains(t, verify(), "phase 1 has no contribution")

	// Sound powers that do not come from the previous ones, behind honest proofs.
	forged, err := gnarkfile.SplitPhase1(loadBytes(t, p[1]))
	require.NoError(t, err)
	unrelated, err := gnarkfile.SplitPhase1(loadBytes(t, other[1]))
	require.NoError(t, err)
	for _, list := range []string{gnarkfile.TauG1, gnarkfile.TauG2, gnarkfile.AlphaTau, gnarkfile.BetaTau, gnarkfile.BetaG2} {
		copy(forged.Lists[list], unrelated.Lists[list])
	}
	require.ErrorContains(t, verify(p[0], saveBytes(t, forged.Data)), "G1.Tau[1] is not the previous one updated")
}

func TestPhase1WithPlainSecretsIsRefused(t *testing.T) {
	_, _, g1, g2 := bn254.Generators()
	for name, change := range map[string]func(*mpcsetup.SrsCommons){
		"τ = 1": func(c *mpcsetup.SrsCommons) {
			c.G1.Tau[1], c.G1.Tau[2], c.G2.Tau[1], c.G1.AlphaTau[1], c.G1.BetaTau[1] = g1, g1, g2, c.G1.AlphaTau[0], c.G1.BetaTau[0]
		},
		"τ = 0": func(c *mpcsetup.SrsCommons) {
			clear(c.G1.Tau[1:])
			clear(c.G2.Tau[1:])
			clear(c.G1.AlphaTau[1:])
			clear(c.G1.BetaTau[1:])
		},
		"α = 1": func(c *mpcsetup.SrsCommons) { copy(c.G1.AlphaTau, c.G1.Tau) },
		"α = 0": func(c *mpcsetup.SrsCommons) { clear(c.G1.AlphaTau) },
		"β = 1": func(c *mpcsetup.SrsCommons) { copy(c.G1.BetaTau, c.G1.Tau); c.G2.Beta = g2 },
		"β = 0": func(c *mpcsetup.SrsCommons) { clear(c.G1.BetaTau); c.G2.Beta = bn254.G2Affine{} },
	} {
		_, commons := onBN254.phase1(t, 2)
		change(commons)
		require.ErrorContains(t, setup.ReadPhase1(t.Context(), commons, ptauOf(t, commons), 0, onCPU), "is "+name[len(name)-1:], name)
	}
}
