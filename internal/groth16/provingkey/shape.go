package provingkey

import (
	"sync/atomic"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/constraint"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/gnarktypes"
	"github.com/gnitro/gnitro/internal/ops"
)

// ShapeOf measures a key and its circuit.
func ShapeOf[F, G1, G2 comparable](on curve.Info, k *Key[G1, G2], matrices circuit.Matrices[F]) ops.KeyShape {
	first := matrices[0]
	s := ops.KeyShape{
		Curve: on, Domain: k.DomainSize, Wires: first.Columns, Rows: first.Rows(), Coefficients: len(first.Coefficients),
		A: len(k.A.Points), B: len(k.B.Points), K: len(k.K.Points), Z: len(k.Z),
	}
	for _, c := range k.Commitments {
		s.Committed = append(s.Committed, len(c.Basis.Points))
	}
	for i, m := range matrices {
		if m != nil {
			s.Terms[i], s.LongestRow = len(m.Terms), max(s.LongestRow, m.LongestRow())
		}
	}
	return s
}

// ShapeFor returns the shape of any key for a circuit. It counts a point for a wire whose terms cancel,
// and does not look for the longest row.
func ShapeFor(summary *circuit.Summary, ccs constraint.ConstraintSystem) (ops.KeyShape, error) {
	s := ops.KeyShape{
		Curve: summary.Curve, Domain: int(ecc.NextPowerOfTwo(uint64(summary.Rows))), Wires: summary.Wires,
		K: len(summary.PrivateWires()), Rows: summary.Rows, Coefficients: ccs.GetNbCoefficients(),
	}
	s.Z = s.Domain - 1
	for _, c := range summary.Commitments {
		s.Committed = append(s.Committed, len(c.PrivateCommitted))
	}
	var terms [3]atomic.Int64
	used := [2][]atomic.Bool{make([]atomic.Bool, s.Wires), make([]atomic.Bool, s.Wires)}
	err := circuit.EachRow(gnarktypes.Core(summary.Curve, ccs), func(_, _ int, expressions [3]constraint.LinearExpression) error {
		for i, e := range expressions {
			terms[i].Add(int64(len(e)))
		}
		for side := range used {
			for _, t := range expressions[side] {
				if t.CID != constraint.CoeffIdZero && !used[side][t.VID].Load() {
					used[side][t.VID].Store(true)
				}
			}
		}
		return nil
	})
	for side, count := range []*int{&s.A, &s.B} {
		for wire := range used[side] {
			if used[side][wire].Load() {
				*count++
			}
		}
	}
	for i := range terms {
		s.Terms[i] = int(terms[i].Load())
	}
	return s, err
}
