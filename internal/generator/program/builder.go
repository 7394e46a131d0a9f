// Package program compiles and runs the computation of a circom witness. A Builder takes it as a graph of
// operations and simplifies that. Finish chooses a form for each value, and cuts the work into tasks for all cores.
package program

import (
	"fmt"

	"github.com/gnitro/gnitro/internal/generator/field"
)

// Value is a small constant, or the number of a node.
type Value uint32

// Undefined is what a variable holds before it is set. All that is computed from it is Undefined.
const Undefined Value = 0

// Zero and One are constants.
const (
	Zero Value = smallFlag
	One  Value = smallFlag | 1
)

// A small constant has the top bit, and a signed value in the others.
const (
	smallFlag  = 1 << 31
	smallLimit = 1 << 30
)

// Small returns the Value of a constant from -2^30 to 2^30 - 1.
func Small(k int32) Value { return Value(k) | smallFlag }

// IsSmall reports whether v is such a constant.
func (v Value) IsSmall() bool { return v&smallFlag != 0 }

// Int is the inverse of Small.
func (v Value) Int() int32 { return int32(v<<1) >> 1 }

// A node's kind is one of circom's operators, or one of these.
const (
	kindInput    = field.Operators + iota // Number x.
	kindConstant                          // Number x in the list of constants.
	kindBits                              // z bits of x, from bit y on. y and z are plain numbers.
	kindGate                              // A bit, which the node's table gives.
	kindInverse                           // 1/x, or 0.
	kindSelect                            // y if the bit x is set, and otherwise z.
	kindCheck                             // Failure number y, unless the bit x is set.
	kindCall                              // Call number y, if the bit x is set.
	kindResult                            // Element y of what the call x returns.
)

type node struct {
	interval
	table
	x, y, z Value
	kind    field.Op
}

const (
	// MaxNodes keeps every slot's number within an instruction's header.
	MaxNodes = 1 << 27
	// Nodes lie in pages, so that a large graph is never copied to grow.
	pageSize = 1 << 10
)

// Builder keeps its first error for Finish.
type Builder struct {
	field     *field.Field
	inputs    int
	pages     []*[pageSize]node
	count     Value
	constants []field.Element
	interned  map[field.Element]Value
	recent    *[recentSize]recentResult
	effects
	err error
}

// NewBuilder starts a program with the given number of input values.
func NewBuilder(f *field.Field, inputs int) *Builder {
	b := &Builder{field: f, inputs: inputs, interned: map[field.Element]Value{}, recent: new([recentSize]recentResult)}
	b.add(node{interval: wide, kind: kindInput}) // Undefined.
	for i := 0; i < inputs && b.err == nil; i++ {
		b.add(node{interval: wide, kind: kindInput, x: Value(i)})
	}
	return b
}

// Has reports whether a number is one of this Builder's values.
func (b *Builder) Has(v Value) bool { return v.IsSmall() || v != Undefined && v < b.count }

// Operations counts the nodes other than constants.
func (b *Builder) Operations() int { return int(b.count) - len(b.constants) }

func (b *Builder) node(v Value) *node { return &b.pages[v/pageSize][v%pageSize] }

// is returns the node of a value, if that is of the given kind.
func (b *Builder) is(v Value, kind field.Op) (*node, bool) {
	if v.IsSmall() {
		return nil, false
	}
	n := b.node(v)
	return n, n.kind == kind
}

func (b *Builder) add(n node) Value {
	if b.count == MaxNodes {
		b.err = fmt.Errorf("it has more than %d operations", MaxNodes)
		return Undefined
	}
	if b.count%pageSize == 0 {
		b.pages = append(b.pages, new([pageSize]node))
	}
	*b.node(b.count) = n
	b.count++
	return b.count - 1
}

// Input returns one of the input values.
func (b *Builder) Input(i int) Value {
	if b.err != nil {
		return Undefined
	}
	return Value(1 + i)
}

// Constant takes a plain integer below p.
func (b *Builder) Constant(x field.Element) Value {
	k, fits := b.field.Int(&x)
	if fits && -smallLimit <= k && k < smallLimit {
		return Small(int32(k))
	}
	v, found := b.interned[x]
	if !found {
		n := node{interval: wide, kind: kindConstant, x: Value(len(b.constants))}
		if fits {
			n.interval = between(k, k)
		}
		v, b.constants = b.add(n), append(b.constants, x)
		b.interned[x] = v
	}
	return v
}

// Known returns the plain integer of a constant.
func (b *Builder) Known(v Value) (x field.Element, isConstant bool) {
	if v.IsSmall() {
		return b.field.FromInt(int64(v.Int())), true
	} else if n := b.node(v); n.kind == kindConstant {
		return b.constants[n.x], true
	}
	return x, false
}

// IsConstant reports whether v is the same for all inputs.
func (b *Builder) IsConstant(v Value) bool { return v.IsSmall() || b.node(v).kind == kindConstant }

// Recent results are remembered. That finds common subexpressions, and saves folding a loop's constants again.
const (
	recentBits = 15
	recentSize = 1 << recentBits
)

type recentResult struct {
	op           field.Op
	x, y, result Value
}

// Apply returns x op y. A unary operator ignores y.
func (b *Builder) Apply(op field.Op, x, y Value) Value {
	if op.IsUnary() {
		y = Zero
	}
	if (x & y).IsSmall() {
		if k, ok := applyWords(op, int64(x.Int()), int64(y.Int())); ok && -smallLimit <= k && k < smallLimit {
			return Small(int32(k))
		}
	}
	if x == Undefined || y == Undefined {
		return Undefined
	}
	entry := &b.recent[(uint64(x)<<32|uint64(y)+uint64(op)<<24)*0x9e3779b97f4a7c15>>(64-recentBits)]
	if entry.x != x || entry.y != y || entry.op != op {
		*entry = recentResult{op, x, y, b.simplify(op, x, y)}
	}
	return entry.result
}

// Select returns x where the condition is not 0, and y elsewhere.
func (b *Builder) Select(condition, x, y Value) Value {
	switch condition = b.Truth(condition); {
	case condition == One, x == y:
		return x
	case condition == Zero:
		return y
	case condition == Undefined, x == Undefined, y == Undefined:
		return Undefined
	case x == One && y == Zero:
		return condition
	}
	// IsZero guards its inverse, which is 0 for 0 anyway.
	if inverse, ok := b.is(x, kindInverse); ok && y == Zero && b.tests(condition, field.Neq, inverse.x) {
		return x
	}
	return b.add(node{interval: b.interval(x).union(b.interval(y)), kind: kindSelect, x: condition, y: x, z: y})
}

// Truth is 1 where v is not 0, and 0 elsewhere.
func (b *Builder) Truth(v Value) Value { return b.Apply(field.Neq, v, Zero) }
