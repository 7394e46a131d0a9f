package circom_test

import (
	"bytes"
	"context"
	"io"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/ceremony/circom"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/testing/testcircom"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
)

var (
	limits = circom.Limits{BeaconExponent: 10}
	alice  = circom.Contributor{Name: "Alice", Entropy: []byte("a")}
	bob    = circom.Contributor{Name: "Bob"}
	beacon = circom.Contributor{Beacon: &circomfile.Beacon{Value: []byte{1, 2}, Exponent: 10}}
)

// cubicPower is the least that the cubic circuit takes.
const cubicPower = 3

// runner takes the steps on files in memory.
type runner struct {
	*testing.T
	ctx     context.Context
	backend backend.Backend
	on      curve.Info
	r1cs    *circomfile.Circuit
}

func newRunner(t *testing.T, on curve.Info) runner {
	r1cs, err := circomfile.ParseCircuit(testcircom.New(t, on.ID, testcircuits.Cubic).R1CS)
	require.NoError(t, err)
	r := newRunnerWithoutCircuit(t, on)
	r.r1cs = r1cs
	return r
}

func newRunnerWithoutCircuit(t *testing.T, on curve.Info) runner {
	return runner{T: t, ctx: t.Context(), backend: cpu.New(), on: on}
}

// result is what a step has written, even if it then failed.
type result struct {
	file []byte
	err  error
}

func (r runner) must(written result) []byte {
	r.Helper()
	require.NoError(r, written.err)
	return written.file
}

func (r runner) step(work func(circom.Steps, io.Writer) error) result {
	var file bytes.Buffer
	err := circom.With(r.backend, r.on, func(s circom.Steps) error { return work(s, &file) })
	return result{file.Bytes(), err}
}

func (r runner) powers(file []byte) *circomfile.PowersOfTau {
	p, err := circomfile.ParsePowersOfTau(file)
	require.NoError(r, err)
	return p
}

func (r runner) key(file []byte) *circomfile.Key {
	k, err := circomfile.ParseKey(file)
	require.NoError(r, err)
	return k
}

func second[T any](_ T, err error) error { return err }

func (r runner) newPowers(power int) []byte {
	return r.must(r.step(func(s circom.Steps, w io.Writer) error { return second(s.NewPowers(r.ctx, w, power)) }))
}

func (r runner) contributeToPowers(ptau []byte, by circom.Contributor) result {
	return r.step(func(s circom.Steps, w io.Writer) error {
		return second(s.ContributeToPowers(r.ctx, w, r.powers(ptau), by))
	})
}

func (r runner) prepare(ptau []byte) result {
	return r.step(func(s circom.Steps, w io.Writer) error { return s.Prepare(r.ctx, w, r.powers(ptau)) })
}

func (r runner) verifyPowers(ptau []byte) error {
	return r.step(func(s circom.Steps, _ io.Writer) error { return second(s.VerifyPowers(r.ctx, r.powers(ptau), limits)) }).err
}

func (r runner) newKey(ptau []byte) result {
	return r.step(func(s circom.Steps, w io.Writer) error { return second(s.NewKey(r.ctx, w, r.r1cs, r.powers(ptau))) })
}

func (r runner) contributeToKey(zkey []byte, by circom.Contributor) result {
	return r.step(func(s circom.Steps, w io.Writer) error { return second(s.ContributeToKey(r.ctx, w, r.key(zkey), by)) })
}

func (r runner) verifyKey(zkey, ptau []byte) error {
	return r.step(func(s circom.Steps, _ io.Writer) error {
		return second(s.VerifyKey(r.ctx, r.key(zkey), r.r1cs, r.powers(ptau), limits))
	}).err
}

func (r runner) verifyKeyFrom(zkey, initial, ptau []byte) error {
	return r.step(func(s circom.Steps, _ io.Writer) error {
		return second(s.VerifyKeyFrom(r.ctx, r.key(zkey), r.key(initial), r.powers(ptau), limits))
	}).err
}

// phase1 returns a prepared file with contributions.
func (r runner) phase1(power int, contributors ...circom.Contributor) []byte {
	ptau := r.newPowers(power)
	for _, by := range contributors {
		ptau = r.must(r.contributeToPowers(ptau, by))
	}
	return r.must(r.prepare(ptau))
}

// edit returns a copy of a file in which one section has been changed in place.
func edit[ID ~int | ~uint32](file []byte, id ID, change func(section []byte)) []byte {
	sections := testcircom.Sections(file)
	change(sections[int(id)])
	return join(file, sections)
}

func join(like []byte, sections map[int][]byte) []byte {
	return testcircom.Join(like, sections, slices.Sorted(maps.Keys(sections))...)
}

// shift returns a change that adds to the point at an offset in bytes.
func shift[F, P comparable](g *curve.Group[F, P], offset int, by P) func([]byte) {
	return func(section []byte) {
		point := &curve.View[P](section[offset:])[0]
		*point = g.Add(*point, by)
	}
}

// torsion returns a point of the curve whose order divides the cofactor.
func torsion[F, P comparable](g *curve.Group[F, P]) P {
	x := make([]byte, curve.SizeOf[P]()/2)
	for x[0] = 1; ; x[0]++ {
		if p, exists := g.PointWithX(x, false); exists {
			return g.MulAnyOrder(p, g.Order)
		}
	}
}

// withPowersList returns a .ptau with other contributions.
func (r runner) withPowersList(ptau []byte, list ...circomfile.Contribution) []byte {
	var file bytes.Buffer
	require.NoError(r, circomfile.NewTauWriter(&file, r.on, 1, false).TauContributions(list))
	sections := testcircom.Sections(ptau)
	sections[int(circomfile.TauContributions)] = testcircom.Sections(file.Bytes())[int(circomfile.TauContributions)]
	return join(ptau, sections)
}

// withKeyList returns a .zkey with other contributions, whose list has the form of a .ptau's.
func (r runner) withKeyList(zkey []byte, list ...circomfile.Contribution) []byte {
	encoded := testcircom.Sections(r.withPowersList(zkey, list...))[int(circomfile.TauContributions)]
	sections := testcircom.Sections(zkey)
	sections[circomfile.CeremonySection] = append(sections[circomfile.CeremonySection][:circomfile.HashBytes], encoded...)
	return join(zkey, sections)
}

// changed returns a contribution with another record.
func changed(c circomfile.Contribution, change func(record []byte)) circomfile.Contribution {
	c.Record = slices.Clone(c.Record)
	change(c.Record)
	return c
}

// recordChanges has a change of each point of a record, given the groups of its points, that leaves it valid.
func recordChanges[F, G1, G2 comparable](on *curve.Curve[F, G1, G2], groups string, by1 G1, by2 G2) (changes []func([]byte)) {
	offset := 0
	for _, group := range groups {
		if group == '1' {
			changes, offset = append(changes, shift(on.G1, offset, by1)), offset+curve.SizeOf[G1]()
		} else {
			changes, offset = append(changes, shift(on.G2, offset, by2)), offset+curve.SizeOf[G2]()
		}
	}
	return changes
}
