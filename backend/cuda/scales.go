package cuda

import (
	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/ops/tiles"
)

// scales mirrors Scales in kernels/ntt/rows.cuh: an element's factor is the product of an entry for the
// high bits of its index and one for the low bits. A null table stands for factors of 1.
type scales struct{ high, low driver.Pointer }

// scaling is a factor for each of n coefficients: shiftⁱ, or its inverse, and perhaps 1/n.
type scaling[F comparable] struct {
	n              int
	order          ops.Order
	shift          F
	inverse, overN bool
}

// maxScalings bounds the tables that a domain keeps for callers who go through many cosets.
const maxScalings = 16

// newScales queues the filling of the tables.
func (f *field[F]) newScales(q *queue, s scaling[F]) scales {
	scale, x := f.One, s.shift
	if s.overN {
		f.Inverse(&scale, f.SetUint64(&scale, uint64(s.n)))
	}
	if s.inverse {
		f.Inverse(&x, &x)
	}
	lowBits := min(log2(s.n), tiles.ScaleBits)
	highBits := log2(s.n) - lowBits
	switch {
	case x == f.One && scale == f.One:
		return scales{}
	case x == f.One:
		return scales{high: f.newPowers(q, highBits, scale, x, s.order)}
	case s.order == ops.Natural:
		return scales{f.newPowers(q, highBits, scale, *f.Pow(new(F), &x, 1<<lowBits), s.order), f.newPowers(q, lowBits, f.One, x, s.order)}
	default: // The high bits of a coefficient's place are the low bits of its degree.
		return scales{f.newPowers(q, highBits, scale, x, s.order), f.newPowers(q, lowBits, f.One, *f.Pow(new(F), &x, 1<<highBits), s.order)}
	}
}

func (f *field[F]) newPowers(q *queue, logSize int, scale, x F, order ops.Order) driver.Pointer {
	table := q.allocateConstants(f.Bytes() << logSize)
	f.powers(q, table, logSize, &scale, &x, order)
	return table
}
