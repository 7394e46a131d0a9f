package program

import (
	"math"
	"math/bits"

	"github.com/gnitro/gnitro/internal/generator/field"
)

// interval bounds a value's signed integer for all inputs. A value whose interval is not wide is a word.
type interval struct{ low, high int64 }

// wordBits leaves room to add two words with no overflow.
const wordBits = 62

var (
	wide = interval{math.MinInt64, math.MaxInt64}
	bit  = interval{0, 1}
)

func between(low, high int64) interval {
	if low <= -1<<wordBits || high >= 1<<wordBits {
		return wide
	}
	return interval{low, high}
}

func (i interval) isWord() bool    { return i != wide }
func (i interval) isNatural() bool { return i.low >= 0 }

func (i interval) union(j interval) interval { return interval{min(i.low, j.low), max(i.high, j.high)} }

func (i interval) magnitude() uint64 { return uint64(max(-i.low, i.high)) }

func (b *Builder) interval(v Value) interval {
	if v.IsSmall() {
		return interval{int64(v.Int()), int64(v.Int())}
	}
	return b.node(v).interval
}

// Bound returns a number that v's signed integer never exceeds.
func (b *Builder) Bound(v Value) int64 { return b.interval(v).high }

// intervalOf is for the operators that simplify leaves in the graph.
func intervalOf(op field.Op, x, y interval) interval {
	words, naturals := x.isWord() && y.isWord(), x.isNatural() && y.isNatural()
	switch {
	case op.IsComparison():
		return comparison(op, x, y)
	case op == field.Add && words:
		return between(x.low+y.low, x.high+y.high)
	case op == field.Sub && words:
		return between(x.low-y.high, x.high-y.low)
	case op == field.Mul && words:
		if high, low := bits.Mul64(x.magnitude(), y.magnitude()); high|low>>wordBits == 0 {
			a, b, c, d := x.low*y.low, x.low*y.high, x.high*y.low, x.high*y.high
			return between(min(a, b, c, d), max(a, b, c, d))
		}
	case op == field.Band && naturals:
		return between(0, min(x.high, y.high))
	case op == field.Mod && y.isNatural():
		return between(0, max(y.high-1, 0))
	case op == field.Band && y.isNatural():
		return between(0, y.high)
	case (op == field.Band || op == field.Idiv || op == field.Mod) && x.isNatural(), op == field.Shr && naturals:
		return between(0, x.high)
	case (op == field.Bor || op == field.Bxor) && naturals:
		return between(0, 1<<bits.Len64(uint64(x.high|y.high))-1)
	case op == field.Shl && naturals && int64(bits.Len64(uint64(x.high)))+y.high <= wordBits:
		return between(0, x.high<<y.high)
	}
	return wide
}

// comparison takes Eq, Neq, Lt or Leq.
func comparison(op field.Op, x, y interval) interval {
	apart := x.high < y.low || y.high < x.low
	switch {
	case !x.isWord() || !y.isWord():
	case op == field.Neq && apart, op == field.Lt && x.high < y.low, op == field.Leq && x.high <= y.low:
		return interval{1, 1}
	case op == field.Eq && apart, op == field.Lt && x.low >= y.high, op == field.Leq && x.low > y.high:
		return interval{0, 0}
	}
	return bit
}

// applyWords computes on signed integers, and may overflow. It is not ok where the field's result would differ otherwise.
func applyWords(op field.Op, x, y int64) (z int64, ok bool) {
	truth := func(holds bool) (int64, bool) {
		if holds {
			return 1, true
		}
		return 0, true
	}
	naturals := x|y >= 0
	switch op {
	case field.Add:
		return x + y, true
	case field.Sub:
		return x - y, true
	case field.Mul:
		return x * y, true
	case field.Eq:
		return truth(x == y)
	case field.Neq:
		return truth(x != y)
	case field.Lt:
		return truth(x < y)
	case field.Gt:
		return truth(x > y)
	case field.Leq:
		return truth(x <= y)
	case field.Geq:
		return truth(x >= y)
	case field.Band:
		return x & y, naturals
	case field.Bor:
		return x | y, naturals
	case field.Bxor:
		return x ^ y, naturals
	case field.Shr:
		return x >> uint64(y), naturals
	case field.Shl:
		return x << uint64(y), naturals && y < 32
	case field.Idiv, field.Mod:
		if y == 0 {
			return 0, true
		} else if op == field.Mod {
			return x % y, naturals
		}
		return x / y, naturals
	}
	return 0, false
}
