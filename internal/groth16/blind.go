package groth16

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/gnarktypes"
)

// blind completes a proof. Its unblinded form is a function of the witness, and never leaves this function.
func (p *Protocol[F, G1, G2]) blind(proof *gnarktypes.Proof[G1, G2], s *Sums[G1, G2], transcript *Transcript) error {
	g1, g2 := p.G1, p.G2
	a := g1.Add(p.Key.Alpha, s.A)
	b := g2.Add(p.Key.Beta, s.B)
	c := g1.Add(s.K, s.Z)
	*s = Sums[G1, G2]{}
	if err := p.checkUnblinded(a, b, append([]G1{a, c, proof.CommitmentPok}, proof.Commitments...)); err != nil {
		return err
	}

	// Re-randomising gives a proof distributed as an ordinary one, with no need of B in G1.
	r, t, err := p.blinding(transcript)
	if err != nil {
		return err
	}
	proof.Ar = g1.Mul(a, *p.Fr.Inverse(new(F), &r))
	proof.Bs = g2.Mul(p.delta.mulAdd(p.Fr, g2, p.Key.Delta, t, b), r)
	proof.Krs = g1.Add(c, g1.Mul(a, t))
	return nil
}

// checkUnblinded refuses points that blinding would not hide. A sound key gives none.
func (p *Protocol[F, G1, G2]) checkUnblinded(a G1, b G2, inG1 []G1) error {
	var infinity G1
	if a == infinity {
		return errors.New("the proving key puts A at infinity, where it cannot be blinded")
	}
	if !p.G2.InSubgroup(b) || slices.ContainsFunc(inG1, func(point G1) bool { return point != infinity && !p.G1.InSubgroup(point) }) {
		return fmt.Errorf("%w: it is off the curve or outside its subgroup, so the proving key is damaged, in its file or in memory", ErrInvalidProof)
	}
	return nil
}

// blinding draws r, which is not zero, and t.
func (p *Protocol[F, G1, G2]) blinding(transcript *Transcript) (r, t F, err error) {
	if transcript != nil {
		return *p.Fr.SetBytes(&r, transcript.randomness.r[:]), *p.Fr.SetBytes(&t, transcript.randomness.t[:]), nil
	}
	if _, err := p.Fr.SetRandom(&t); err != nil {
		return r, t, err
	}
	err = p.Fr.SetRandomUnit(&r)
	return r, t, err
}

const (
	// tableWindow is the bits of a digit. On BN254 the table then has 200 kB, and a multiple takes a third of its usual time.
	tableWindow = 5
	// usesBeforeTable is the number of multiples that would have saved about the time to build the table.
	usesBeforeTable = 64
)

// fixedBase multiplies one point by many scalars. Once that has happened often, it builds a table in the background.
type fixedBase[F, P comparable] struct {
	uses atomic.Int64
	// table has d·2^(tableWindow·i) times the point in row i and column d.
	table atomic.Pointer[[][1 << tableWindow]P]
}

// mulAdd returns k·base + addend. Every call must give the same base.
func (f *fixedBase[F, P]) mulAdd(field *curve.Field[F], g *curve.Group[F, P], base P, k F, addend P) P {
	table := f.table.Load()
	if table == nil {
		if f.uses.Add(1) == usesBeforeTable {
			go f.build(g, base)
		}
		return g.Add(g.Mul(base, k), addend)
	}
	integer, terms := field.Integer(&k, &k), make([]P, 0, len(*table)+1)
	for i := range *table {
		terms = append(terms, (*table)[i][curve.Window(integer, i*tableWindow, tableWindow)])
	}
	return g.Sum(append(terms, addend))
}

func (f *fixedBase[F, P]) build(g *curve.Group[F, P], base P) {
	table := make([][1 << tableWindow]P, (g.Order.BitLen()+tableWindow-1)/tableWindow)
	for i := range table {
		row := table[i][:]
		for digit := 1; digit < len(row); digit++ {
			row[digit] = g.Add(row[digit-1], base)
		}
		base = g.Add(row[len(row)-1], base)
	}
	f.table.Store(&table)
}
