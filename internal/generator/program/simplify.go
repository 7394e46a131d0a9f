package program

import (
	"math/bits"

	"github.com/gnitro/gnitro/internal/generator/field"
)

// simplify folds constants, and rewrites an operation in terms of cheaper or fewer operators.
func (b *Builder) simplify(op field.Op, x, y Value) Value {
	k, isConstant := b.Known(y)
	if left, both := b.Known(x); both && isConstant {
		b.field.Apply(op, &left, &left, &k)
		return b.Constant(left)
	} else if both && commutes(op) {
		return b.simplify(op, y, x)
	}
	if isConstant {
		if v, ok := b.withConstant(op, x, y, &k); ok {
			return v
		}
	}
	switch op {
	case field.Neg:
		return b.Apply(field.Sub, Zero, x)
	case field.Lnot:
		return b.Apply(field.Eq, x, Zero)
	case field.Gt:
		return b.Apply(field.Lt, y, x)
	case field.Geq:
		return b.Apply(field.Leq, y, x)
	case field.Land:
		return b.Apply(field.Band, b.Truth(x), b.Truth(y))
	case field.Lor:
		return b.Apply(field.Bor, b.Truth(x), b.Truth(y))
	case field.Div:
		return b.Apply(field.Mul, x, b.inverse(y))
	case field.Add, field.Mul:
		if v, ok := b.ofPair(op, x, y); ok {
			return v
		} else if v, ok := b.ofPair(op, y, x); ok {
			return v
		}
	case field.Eq, field.Neq, field.Sub:
		if x == y {
			return b.Apply(op, Zero, Zero)
		}
	}
	return b.operation(op, x, y)
}

func commutes(op field.Op) bool {
	switch op {
	case field.Add, field.Mul, field.Eq, field.Neq, field.Band, field.Bor, field.Bxor:
		return true
	}
	return false
}

// operation adds a node, unless its table or its interval shows that it is a known value.
func (b *Builder) operation(op field.Op, x, y Value) Value {
	n := node{interval: intervalOf(op, b.interval(x), b.interval(y)), kind: op, x: x, y: y}
	if n.isWord() {
		if t, exact, ok := b.combine(op, x, y); ok {
			n.table, n.interval = t, exact
		}
	}
	if n.low == n.high {
		return b.Constant(b.field.FromInt(n.low))
	}
	if n.interval == bit && n.variables[0] != Undefined {
		for i, v := range n.variables {
			if mask(n.values) == variableSettings[i] {
				return v
			}
		}
		n.kind = kindGate
	}
	return b.add(n)
}

// longestPower is the number of bits in the largest exponent that is spelled out as products.
const longestPower = 8

// withConstant takes a y whose integer is k.
func (b *Builder) withConstant(op field.Op, x, y Value, k *field.Element) (Value, bool) {
	log, isPower := k.Log2()
	distance, isDistance := int(k[0]), k.IsUint64() && k[0] < uint64(b.field.Bits)
	switch {
	case y == Zero && (op == field.Add || op == field.Sub || op == field.Bor || op == field.Bxor), y == One && op == field.Mul:
		return x, true
	case y == Zero && op == field.Mul:
		return Zero, true
	case y == Zero && op == field.Neq && b.interval(x) == bit:
		return x, true
	case op == field.Shr && isDistance:
		return b.bits(x, distance, b.field.Bits), true
	case op == field.Idiv && isPower:
		return b.bits(x, log, b.field.Bits), true
	case op == field.Mod && isPower:
		return b.bits(x, 0, log), true
	case op == field.Band && bits.OnesCount64(k[0])+bits.OnesCount64(k[1])+bits.OnesCount64(k[2])+bits.OnesCount64(k[3]) == k.BitLen():
		return b.bits(x, 0, k.BitLen()), true
	case op == field.Shl && isDistance && distance+b.bitLength(x) < b.field.Bits:
		return b.Apply(field.Mul, x, b.Apply(field.Shl, One, y)), true
	case op == field.Pow && k.BitLen() <= longestPower:
		power := One
		for i := k.BitLen() - 1; i >= 0; i-- {
			if power = b.Apply(field.Mul, power, power); k[0]>>i&1 != 0 {
				power = b.Apply(field.Mul, power, x)
			}
		}
		return power, true
	}
	return Undefined, false
}

// bitLength bounds that of v's unsigned integer.
func (b *Builder) bitLength(v Value) int {
	if i := b.interval(v); i.isNatural() {
		return bits.Len64(uint64(i.high))
	} else if n, ok := b.is(v, kindBits); ok {
		return int(n.z)
	}
	return b.field.Bits
}

// bits returns some of those of x, which is not a constant.
func (b *Builder) bits(x Value, offset, width int) Value {
	length := b.bitLength(x)
	if width = min(width, length-offset); width <= 0 {
		return Zero
	} else if width == length {
		return x
	}
	if inner, ok := b.is(x, kindBits); ok {
		x, offset = inner.x, offset+int(inner.y)
	}
	n := node{interval: wide, kind: kindBits, x: x, y: Value(offset), z: Value(width)}
	if width <= wordBits {
		n.interval = between(0, 1<<width-1)
	}
	return b.add(n)
}

func (b *Builder) inverse(x Value) Value {
	if b.IsConstant(x) {
		return b.Apply(field.Div, One, x)
	} else if i := b.interval(x); i.low >= -1 && i.high <= 1 {
		return x
	}
	return b.add(node{interval: wide, kind: kindInverse, x: x})
}

// ofPair has the rules for a sum or a product that need both operands' nodes. It is tried in both orders.
func (b *Builder) ofPair(op field.Op, x, y Value) (Value, bool) {
	if op == field.Add {
		return b.joinBits(x, y)
	}
	// IsZero computes 1 - x·(1/x), and checks its product with x. With these rules nothing waits for the inverse.
	if inverse, ok := b.is(y, kindInverse); ok {
		if inverse.x == x {
			return b.Truth(x), true
		} else if negation, ok := b.is(x, field.Sub); ok && negation.x == Zero && negation.y == inverse.x {
			return b.Apply(field.Neg, b.Truth(inverse.x), Zero), true
		}
	}
	return Zero, b.tests(y, field.Eq, x)
}

// tests reports whether a condition is "x op 0", for Eq or Neq.
func (b *Builder) tests(condition Value, op field.Op, x Value) bool {
	if gate, ok := b.is(condition, kindGate); ok && gate.variables[1] == Undefined {
		// A gate on one bit is its negation.
		condition, op = gate.variables[0], field.Eq+field.Neq-op
	}
	n, ok := b.is(condition, op)
	return ok && n.x == x && n.y == Zero
}

// joinBits finds a sum that puts neighbouring bits of one value together again, as each Num2Bits does for its check.
func (b *Builder) joinBits(x, y Value) (Value, bool) {
	low, isBits := b.is(x, kindBits)
	scaled, isProduct := b.is(y, field.Mul)
	if !isBits || !isProduct {
		return Undefined, false
	}
	high, isBits := b.is(scaled.x, kindBits)
	if !isBits || high.x != low.x || high.y != low.y+low.z {
		return Undefined, false
	}
	scale, isConstant := b.Known(scaled.y)
	if log, isPower := scale.Log2(); !isConstant || !isPower || log != int(low.z) {
		return Undefined, false
	}
	return b.bits(low.x, int(low.y), int(low.z+high.z)), true
}
