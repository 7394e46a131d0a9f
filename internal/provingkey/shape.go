package provingkey

import (
	"sync/atomic"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/constraint"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/msmplan"
)

// Shape is the sizes that decide a prover's memory.
type Shape struct {
	Curve         curve.Info
	Domain, Wires int
	// The numbers of points.
	A, B, K   int
	Committed []int
	// MatrixBytes is the size of all three matrices, or 0 where the circuit is not known.
	MatrixBytes int
}

// DeviceBytes estimates what a prover holds on a card, before any tables.
func (s Shape) DeviceBytes() int {
	scalar := s.Curve.Scalar
	msm := func(group, points int) int {
		g := msmplan.Group{CoordinateBytes: s.Curve.PointBytes(group, curve.Compressed)}
		plan := msmplan.Best(points, msmplan.Scalars{Bits: scalar.Modulus.BitLen(), MayNegate: true}, 1)
		return g.Bytes(plan) + points*msmplan.WordBytes
	}
	// The wires, the three vectors of the quotient, and the twiddles.
	total := s.MatrixBytes + (s.Wires+4*s.Domain)*scalar.Bytes() + msm(0, s.A) + msm(1, s.B) + msm(0, s.K) + msm(0, s.Domain)
	for _, points := range s.Committed {
		total += 2*msm(0, points) + points*scalar.Bytes()
	}
	return total
}

// ShapeFor returns the shape of any key for a circuit. It counts a point for a wire whose terms cancel.
func ShapeFor(summary *circuit.Summary, ccs constraint.ConstraintSystem) (Shape, error) {
	s := Shape{
		Curve: summary.Curve, Domain: int(ecc.NextPowerOfTwo(uint64(summary.Rows))), Wires: summary.Wires,
		K: len(summary.PrivateWires()), MatrixBytes: 3 * (4*(summary.Rows+1) + ccs.GetNbCoefficients()*summary.Curve.Scalar.Bytes()),
	}
	for _, c := range summary.Commitments {
		s.Committed = append(s.Committed, len(c.PrivateCommitted))
	}
	var terms atomic.Int64
	used := [2][]atomic.Bool{make([]atomic.Bool, s.Wires), make([]atomic.Bool, s.Wires)}
	err := circuit.EachRow(summary.Curve.Core(ccs), func(_, _ int, expressions [3]constraint.LinearExpression) error {
		terms.Add(int64(len(expressions[0]) + len(expressions[1]) + len(expressions[2])))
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
	s.MatrixBytes += 8 * int(terms.Load())
	return s, err
}
