package setup_test

import (
	"context"
	"fmt"
	"math/big"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	update "github.com/consensys/gnark-crypto/ecc/bn254/mpcsetup"
	"github.com/consensys/gnark/backend/groth16/bn254/mpcsetup"
	"github.com/consensys/gnark/constraint"
	"github.com/consensys/gnark/frontend"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/setup"
)

// honest is a ceremony that gnark has run on BN254. paths has the initial parameters, and then the contributions.
type honest struct {
	ccs     constraint.ConstraintSystem
	commons *mpcsetup.SrsCommons
	paths   []string
}

func newHonest(t *testing.T, statement testcircuits.Statement, contributions int) (h honest) {
	t.Helper()
	h.ccs = statement.Compile(t)
	_, h.commons = onBN254.phase1(t, domainOf(h.ccs))
	h.paths = onBN254.phase2(t, h.ccs, h.commons, contributions)
	return h
}

func (h honest) object(t *testing.T, i int) *mpcsetup.Phase2 {
	return gnarkReads[*mpcsetup.Phase2](t, h.paths[i])[0]
}

func (h honest) verify(t *testing.T, paths ...string) error {
	_, _, err := setup.VerifyPhase2(t.Context(), h.ccs, h.commons, paths, secondBeacon, onCPU)
	return err
}

type splitter func([]byte) (*gnarkfile.CeremonyFile, error)

// eachChange makes copies of a file on BN254 in which the first or the last point of one list is another valid one.
func eachChange(t *testing.T, path string, split splitter, check func(list, changed string)) {
	t.Helper()
	original, err := split(loadBytes(t, path))
	require.NoError(t, err)
	_, _, g1, g2 := bn254.Generators()
	inG1, inG2 := g1.Double(&g1).Bytes(), g2.Double(&g2).Bytes()
	for list, encoded := range original.Lists {
		other := inG1[:]
		if strings.HasPrefix(list, "G2") || strings.Contains(list, "knowledge") {
			other = inG2[:]
		}
		if len(encoded) == 0 {
			continue
		}
		for _, offset := range slices.Compact([]int{0, len(encoded) - len(other)}) {
			file, err := split(slices.Clone(original.Data))
			require.NoError(t, err)
			copy(file.Lists[list][offset:], other)
			check(list, saveBytes(t, file.Data))
		}
	}
}

// partIn is how a message names a changed list. A proof's two points are known only together.
func partIn(list string) string {
	return strings.TrimSuffix(strings.Replace(list, "the commitment to", "the proof of knowledge of", 1), "[1:]")
}

func TestEachChangedPartOfAContributionIsNamed(t *testing.T) {
	h, lists := newHonest(t, testcircuits.All["many commitments"], 2), map[string]bool{}
	previous := h.object(t, 1)
	eachChange(t, h.paths[2], gnarkfile.SplitPhase2, func(list, changed string) {
		next := gnarkReads[*mpcsetup.Phase2](t, changed)[0]
		require.ErrorContains(t, setup.VerifyContribution(t.Context(), previous, next, onCPU), partIn(list))
		lists[list] = true
	})
	require.Len(t, lists, 6+1+4*3, "δ's lists, G2.Sigma, and three for each commitment")

	next := h.object(t, 2)
	slices.Reverse(next.Parameters.G1.Z) // The plain sum stays the same.
	require.ErrorContains(t, h.verify(t, h.paths[1], saveBytes(t, encode(t, next))), "contribution 2: ")
	next = h.object(t, 2)
	clear(next.Parameters.G1.PKK)
	require.ErrorContains(t, setup.VerifyContribution(t.Context(), previous, next, onCPU), "G1.PKK is not")
}

func TestContributionsOutOfPlaceAreNamed(t *testing.T) {
	h := newHonest(t, testcircuits.OneCommitment, 3)
	p, fork := h.paths, onBN254.phase2(t, h.ccs, h.commons, 2)
	require.NoError(t, h.verify(t, p[1:]...))
	for name, c := range map[string]struct {
		paths []string
		wrong int
	}{
		"reordered": {[]string{p[1], p[3], p[2]}, 2}, "first dropped": {p[2:], 1}, "replayed": {[]string{p[1], p[2], p[2]}, 3},
		"of a fork": {[]string{p[1], fork[2]}, 2}, "of another phase 1": {newHonest(t, testcircuits.OneCommitment, 1).paths[1:], 1},
	} {
		require.ErrorContains(t, h.verify(t, c.paths...), fmt.Sprintf("contribution %d: %s: its challenge is", c.wrong, c.paths[c.wrong-1]), name)
	}
	require.ErrorContains(t, h.verify(t), "phase 2 has no contribution")
	require.ErrorContains(t, h.verify(t, p...), "it has no challenge")

	replayed := h.object(t, 1)
	replayed.Challenge = h.object(t, 2).Challenge
	require.ErrorContains(t, h.verify(t, p[1], saveBytes(t, encode(t, replayed))), "the proof of knowledge of δ does not hold")
}

func TestTrivialSecretsAreRefused(t *testing.T) {
	h := newHonest(t, testcircuits.Cubic, 1)
	previous, next, one := h.object(t, 0), h.object(t, 0), fr.One()
	next.Challenge = h.object(t, 1).Challenge
	require.ErrorContains(t, setup.VerifyContribution(t.Context(), previous, next, onCPU), "the commitment to δ is infinity")
	next.Delta = update.UpdateValues(&one, next.Challenge, mpcsetup.DST_DELTA)
	require.NoError(t, previous.Verify(next), "gnark takes a contribution that changes nothing")
	require.ErrorContains(t, setup.VerifyContribution(t.Context(), previous, next, onCPU), "the commitment to δ is the generator")
}

func outsideG2() (p bn254.G2Affine) {
	jacobian := bn254.GeneratePointNotInG2(bn254.E2{A0: [4]uint64{5}})
	return *p.FromJacobian(&jacobian)
}

func TestPointsOutsideTheirSubgroupAreNamed(t *testing.T) {
	h, ctx := newHonest(t, testcircuits.OneCommitment, 1), t.Context()
	next := h.object(t, 1)
	next.Parameters.G2.Sigma[0] = outsideG2()
	before := encode(t, next)
	const message = "in G2.Sigma, point 0 is outside the subgroup"
	require.ErrorContains(t, setup.VerifyContribution(ctx, h.object(t, 0), next, onCPU), message)
	require.ErrorContains(t, setup.ContributePhase2(ctx, next, onCPU), message)
	require.ErrorContains(t, h.verify(t, saveBytes(t, before)), message)
	require.Equal(t, before, encode(t, next))

	// On BLS12-381, (0, 2) has order 3, and pairings do not see it in a sum.
	ccs := testcircuits.Statement(testcircuits.Cubic).CompileOn(t, ecc.BLS12_381)
	_, commons := onBLS12381.phase1(t, domainOf(ccs))
	file, err := gnarkfile.SplitPhase2(loadBytes(t, onBLS12381.phase2(t, ccs, commons, 1)[1]))
	require.NoError(t, err)
	g1 := curve.BLS12381.G1
	point, small := g1.Generator, g1.Generator
	small.X.SetZero()
	small.Y.SetBigInt(big.NewInt(2))
	_, err = point.SetBytes(file.Lists["G1.Z"][48:])
	require.NoError(t, err)
	encoded := point.Add(&point, &small).Bytes()
	copy(file.Lists["G1.Z"][48:], encoded[:])
	_, _, err = setup.VerifyPhase2(ctx, ccs, commons, []string{saveBytes(t, file.Data)}, secondBeacon, onCPU)
	require.ErrorContains(t, err, "in G1.Z, point 1 is outside the subgroup")
}

func TestContributionsOfAnotherShapeAreNamed(t *testing.T) {
	h := newHonest(t, testcircuits.OneCommitment, 1)
	require.ErrorContains(t, h.verify(t, newHonest(t, testcircuits.Cubic, 1).paths[1]), "it is for another circuit")
	_, larger := onBN254.phase1(t, 2*domainOf(h.ccs))
	require.ErrorContains(t, h.verify(t, onBN254.phase2(t, h.ccs, larger, 1)[1]), "it is for another domain")

	ccs := testcircuits.Statement(testcircuits.Cubic).CompileOn(t, ecc.BLS12_377)
	_, commons := onBLS12377.phase1(t, domainOf(ccs))
	require.ErrorContains(t, h.verify(t, onBLS12377.phase2(t, ccs, commons, 1)[1]), "it is on bls12_377, and expected bn254")
	_, err := setup.InitializePhase2(t.Context(), new(mpcsetup.Phase2), ccs, h.commons, onCPU)
	require.ErrorContains(t, err, "the circuit is on bls12_377, and phase 1 on bn254")

	whole := loadBytes(t, h.paths[1])
	for length := 80; length < len(whole); length += 31 {
		require.ErrorContains(t, setup.ReadPhase2(t.Context(), new(mpcsetup.Phase2), saveBytes(t, whole[:length]), onCPU), "cut short")
	}
	require.ErrorContains(t, h.verify(t, saveBytes(t, append(whole, 0, 0))), "2 bytes follow its end")

	for message, change := range map[string]func(*mpcsetup.Phase2){
		"G1.Z has 6 points, and expected 7": func(p *mpcsetup.Phase2) { p.Parameters.G1.Z = p.Parameters.G1.Z[1:] },
		"G1.SigmaCKK have [0] points":       func(p *mpcsetup.Phase2) { p.Parameters.G1.SigmaCKK[0] = nil },
		"G1.SigmaCKK and G2.Sigma are 0, 1": func(p *mpcsetup.Phase2) { p.Sigmas = nil },
		"its challenge has 31 bytes":        func(p *mpcsetup.Phase2) { p.Challenge = p.Challenge[1:] },
		"that were never initialised":       func(p *mpcsetup.Phase2) { *p = mpcsetup.Phase2{} },
	} {
		next := h.object(t, 1)
		change(next)
		require.ErrorContains(t, setup.VerifyContribution(t.Context(), h.object(t, 0), next, onCPU), message)
	}
}

func TestCeremonyArgumentsThatCannotServe(t *testing.T) {
	h, ctx := newHonest(t, testcircuits.Cubic, 1), t.Context()
	initial, none := new(mpcsetup.Phase2), (*mpcsetup.Phase2)(nil)
	evaluations, err := setup.InitializePhase2(ctx, initial, h.ccs, h.commons, onCPU)
	require.NoError(t, err)
	seal := func(last *mpcsetup.Phase2, commons *mpcsetup.SrsCommons, evaluations *mpcsetup.Phase2Evaluations) error {
		_, _, err := setup.SealPhase2(ctx, last, commons, evaluations, secondBeacon, onCPU)
		return err
	}
	require.ErrorContains(t, seal(initial, h.commons, evaluations), "phase 2 has no contribution")
	require.ErrorContains(t, seal(h.object(t, 1), h.commons, new(mpcsetup.Phase2Evaluations)), "does not fit")
	require.ErrorContains(t, seal(h.object(t, 1), new(mpcsetup.SrsCommons), evaluations), "have 0, 0, 0 and 0 points")
	damaged := *h.commons
	damaged.G2.Beta = damaged.G2.Tau[1]
	require.ErrorContains(t, seal(h.object(t, 1), &damaged, evaluations), "differ in β")
	require.ErrorContains(t, seal(h.object(t, 1), nil, evaluations), "SrsCommons is nil")
	require.ErrorContains(t, seal(h.object(t, 1), h.commons, nil), "Phase2Evaluations is nil")
	require.ErrorContains(t, setup.ContributePhase2(ctx, none, onCPU), "Phase2 is nil")
	require.ErrorContains(t, setup.VerifyContribution(ctx, initial, none, onCPU), "Phase2 is nil")

	tooMany := testcircuits.Statement(func(api frontend.API, x, _ frontend.Variable) (err error) {
		for i := 0; i < 256 && err == nil; i++ {
			_, err = api.(frontend.Committer).Commit(x)
		}
		return err
	})
	for message, ccs := range map[string]constraint.ConstraintSystem{
		"is nil": nil, "phase 1 is too small": testcircuits.All["many commitments"].Compile(t), "has 256 commitments": tooMany.Compile(t),
	} {
		_, err := setup.InitializePhase2(ctx, initial, ccs, h.commons, onCPU)
		require.ErrorContains(t, err, message)
	}

	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	path := filepath.Join(t.TempDir(), "file")
	require.ErrorIs(t, setup.WritePhase2(cancelled, path, initial, onCPU), context.Canceled)
	require.NoFileExists(t, path)
}
