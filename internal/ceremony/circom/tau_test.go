package circom_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/ceremony/circom"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/groth16/snarkjs"
	"github.com/gnitro/gnitro/internal/support/stages"
)

func TestEachChangedPointOfThePowersIsRefused(t *testing.T) {
	circom.SetChunkPoints(t, 3)
	changePowers(t, curve.BN254, 2)
	changePowers(t, curve.BLS12381, 1)
}

func changePowers[F, G1, G2 comparable](t *testing.T, on *curve.Curve[F, G1, G2], power int) {
	r := newRunner(t, on.Info)
	ptau := r.phase1(power, alice)
	require.NoError(t, r.verifyPowers(ptau))
	for _, s := range []circomfile.TauSection{circomfile.TauG1, circomfile.AlphaTauG1, circomfile.BetaTauG1} {
		changeEachPoint(r, on.G1, ptau, s)
		changeEachPoint(r, on.G1, ptau, s.Lagrange())
	}
	for _, s := range []circomfile.TauSection{circomfile.TauG2, circomfile.BetaG2, circomfile.TauG2.Lagrange()} {
		changeEachPoint(r, on.G2, ptau, s)
	}

	// Each chunk of these is sound in itself.
	doubledFrom := func(first int) func([]byte) {
		return func(section []byte) {
			for i, p := range curve.View[G1](section)[first:] {
				curve.View[G1](section)[first+i] = on.G1.Add(p, p)
			}
		}
	}
	for _, first := range []int{0, 1<<power - 1} {
		spoilt := edit(ptau, circomfile.AlphaTauG1, doubledFrom(first))
		require.ErrorContains(t, r.verifyPowers(spoilt), "section 4 (alphaTauG1)")
		require.ErrorContains(t, r.contributeToPowers(spoilt, bob).err, "section 4 (alphaTauG1)")
	}

	hidden := edit(ptau, circomfile.TauG1.Lagrange(), func(section []byte) { hideInLastPower(t, on, curve.View[G1](section)[2<<power-1:], 1) })
	require.ErrorContains(t, r.verifyPowers(hidden), "section 12 (Lagrange tauG1): its basis of")
}

func changeEachPoint[F, P comparable](r runner, g *curve.Group[F, P], ptau []byte, s circomfile.TauSection) {
	last := s.Points(r.powers(ptau).Power) - 1
	for i := range last + 1 {
		require.ErrorContains(r, r.verifyPowers(edit(ptau, s, shift(g, i*curve.SizeOf[P](), g.Generator))), s.String()+": ", "point %d", i)
	}
	require.ErrorContains(r, r.verifyPowers(edit(ptau, s, func(section []byte) { clear(section) })), s.String()+": ")
	require.ErrorContains(r, r.verifyPowers(edit(ptau, s, func(section []byte) { section[len(section)-9] ^= 1 })), s.String()+": ")
	if !g.HasCofactor() || s == circomfile.BetaG2 {
		return
	}
	outside := edit(ptau, s, shift(g, last*curve.SizeOf[P](), torsion(g)))
	message := s.String() + ": " + (&curve.BadPoint{Index: last, Fault: curve.OutsideSubgroup}).Error()
	require.ErrorContains(r, r.verifyPowers(outside), message)
	if s < circomfile.TauContributions {
		require.ErrorContains(r, r.contributeToPowers(outside, bob).err, message)
		require.ErrorContains(r, r.prepare(outside).err, message)
	}
}

// hideInLastPower changes a basis, or with a step of 2 its odd points, as another last power would. snarkjs does not notice.
func hideInLastPower[F, G1, G2 comparable](t *testing.T, on *curve.Curve[F, G1, G2], basis []G1, step int) {
	root, err := snarkjs.Root(on.Fr, step*len(basis))
	require.NoError(t, err)
	for i := range basis {
		basis[i] = on.G1.Add(basis[i], on.G1.Mul(on.G1.Generator, *on.Fr.Pow(new(F), &root, step*(i+1)-1)))
	}
}

func TestAChangedHistoryOfThePowersIsRefused(t *testing.T) {
	changePowersHistory(t, curve.BN254)
	changePowersHistory(t, curve.BLS12381)
}

func changePowersHistory[F, G1, G2 comparable](t *testing.T, on *curve.Curve[F, G1, G2]) {
	r := newRunner(t, on.Info)
	ptau := r.phase1(1, alice, bob, beacon)
	list := r.powers(ptau).Contributions
	a, b, c := list[0], list[1], list[2]
	refuse := func(message string, list ...circomfile.Contribution) {
		t.Helper()
		require.ErrorContains(t, r.verifyPowers(r.withPowersList(ptau, list...)), message)
	}
	require.NoError(t, r.verifyPowers(r.withPowersList(ptau, a, b, c)))
	refuse("no contribution")
	refuse(`contribution #1 "Bob": `, b, a, c)
	refuse(`contribution #1 "Bob": `, b, c)
	refuse("contribution #2: ", a, c)
	refuse("section 2 (tauG1): ", a, b)
	refuse(`contribution #2 "Alice": `, a, a, b, c)
	refuse("contribution #4: ", a, b, c, c)
	refuse(`contribution #2 "Bob": `, a, r.powers(r.phase1(1, alice, bob)).Contributions[1], c)

	const groups = "12112" + "111111" + "222"
	for _, change := range recordChanges(on, groups, on.G1.Generator, on.G2.Generator) {
		refuse(`contribution #1 "Alice": its `, changed(a, change), b, c)
	}
	for i, change := range recordChanges(on, groups, torsion(on.G1), torsion(on.G2)) {
		if groups[i] == '2' || on.G1.HasCofactor() {
			refuse("outside the subgroup", changed(a, change), b, c)
			require.ErrorContains(t, r.contributeToPowers(r.withPowersList(ptau, a, b, changed(c, change)), bob).err, "contribution #3: in G")
		}
	}
	type record = circomfile.TauRecord[G1, G2]
	with := func(c circomfile.Contribution, change func(*record)) circomfile.Contribution {
		return changed(c, func(data []byte) { change(&curve.View[record](data)[0]) })
	}
	refuse("is at infinity", with(a, func(r *record) { r.KeysG1[1] = [2]G1{} }), b, c)
	refuse("multiplies α by 1", with(a, func(r *record) { r.KeysG1[1][1] = r.KeysG1[1][0] }), b, c)
	refuse(`contribution #2 "Bob": its proof`, with(a, func(r *record) { r.NextChallenge[0]++ }), b, c)
	refuse("contribution #3: its next challenge", a, b, with(c, func(r *record) { r.NextChallenge[0]++ }))
	refuse("contribution #3: its next challenge", a, b, with(c, func(r *record) { r.Response[130]++ }))
	refuse("contribution #3: the hash of its response is malformed", a, b, with(c, func(r *record) { r.Response[200] = 129 }))

	b.Beacon = c.Beacon
	refuse(`contribution #2 "Bob": its secrets are not those of its beacon`, a, b, c)
	c.Beacon = &circomfile.Beacon{Value: c.Beacon.Value, Exponent: 63}
	refuse("contribution #3: its beacon takes too many hashes: 2^63", a, list[1], c)

	otherCeremony := edit(ptau, 1, func(header []byte) { header[len(header)-4]++ })
	require.ErrorContains(t, r.verifyPowers(otherCeremony), `contribution #1 "Alice": `)
	require.ErrorContains(t, r.contributeToPowers(otherCeremony, bob).err, "it is truncated")
}

func TestChunksChangeNoByte(t *testing.T) {
	for _, on := range []curve.Info{curve.BN254.Info, curve.BLS12381.Info} {
		r := newRunner(t, on)
		ceremony := func() []byte {
			ptau := r.phase1(cubicPower, beacon)
			return slices.Concat(ptau, r.must(r.contributeToKey(r.must(r.newKey(ptau)), beacon)))
		}
		whole := ceremony()
		t.Run(on.ID.String(), func(t *testing.T) {
			circom.SetChunkPoints(t, 2)
			require.Equal(t, whole, ceremony())
		})
	}
}

func TestPower28OnBN254HasNoLastBasis(t *testing.T) {
	r := newRunner(t, curve.BN254.Info)
	ptau := r.phase1(cubicPower, alice)
	p, want := r.powers(ptau), r.must(r.newKey(ptau))
	p.Power, p.CeremonyPower = 28, 28
	require.NoError(t, circom.With(r.backend, r.on, func(s circom.Steps) error {
		require.ErrorContains(t, s.Prepare(r.ctx, nil, p), "up to power 27")
		require.ErrorContains(t, second(s.VerifyPowers(r.ctx, p, limits)), "up to power 27")

		var key strings.Builder
		require.NoError(t, second(s.NewKey(r.ctx, &key, r.r1cs, p)))
		require.Equal(t, string(want), key.String(), "a smaller circuit reads only the start of each section")
		return nil
	}))
}

func TestStepsShowProgressAndCanBeCancelled(t *testing.T) {
	circom.SetChunkPoints(t, 2)
	r := newRunner(t, curve.BN254.Info)
	ptau := r.phase1(cubicPower, alice)
	initial := r.must(r.newKey(ptau))
	for name, step := range map[string]func(runner) error{
		"contribute to powers": func(r runner) error { return r.contributeToPowers(ptau, bob).err },
		"prepare":              func(r runner) error { return r.prepare(ptau).err },
		"verify powers":        func(r runner) error { return r.verifyPowers(ptau) },
		"new key":              func(r runner) error { return r.newKey(ptau).err },
		"contribute to key":    func(r runner) error { return r.contributeToKey(initial, bob).err },
		"verify key":           func(r runner) error { return r.verifyKey(initial, ptau) },
		"verify key from":      func(r runner) error { return r.verifyKeyFrom(initial, initial, ptau) },
	} {
		ctx, cancel := context.WithCancel(t.Context())
		r.ctx = stages.WatchProgress(ctx, func(float64) { cancel() })
		require.ErrorIs(t, step(r), context.Canceled, name)
	}
}
