package program

import (
	"context"
	"errors"

	"github.com/gnitro/gnitro/internal/generator/field"
)

// use says who needs a node.
type use uint8

const (
	unused use = iota
	inSum      // Only one sum, which takes over its terms.
	needed
)

// nodesPerPoll is how often a pass looks whether it is cancelled.
const nodesPerPoll = 1 << 16

var errUndefined = errors.New("a signal or an assert depends on a variable that was not set")

// isLinear reports whether a node is a sum, a difference, or a product with a constant.
func (b *Builder) isLinear(n *node) bool {
	return n.kind == field.Add || n.kind == field.Sub || n.kind == field.Mul && b.IsConstant(n.y)
}

// operandsOf returns all but a call's frame.
func (n *node) operandsOf() (operands [3]Value, count int) {
	switch n.kind {
	case kindInput, kindConstant:
		return operands, 0
	case kindGate:
		for count = 3; n.variables[count-1] == Undefined; count-- {
			operands[count-1] = Zero
		}
		copy(operands[:], n.variables[:count])
		return operands, 3
	case kindSelect:
		return [3]Value{n.x, n.y, n.z}, 3
	case kindBits, kindInverse, kindCheck, kindCall, kindResult:
		return [3]Value{n.x}, 1
	}
	return [3]Value{n.x, n.y}, 2
}

// findUses goes backwards from the wires, the checks and the calls.
func (b *Builder) findUses(ctx context.Context, wires []Value) ([]use, error) {
	uses := make([]use, b.count)
	for _, v := range wires {
		if !v.IsSmall() {
			uses[v] = needed
		}
	}
	for _, v := range b.roots {
		uses[v] = needed
	}
	for v := b.count - 1; v > Undefined; v-- {
		if v%nodesPerPoll == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		} else if uses[v] == unused {
			continue
		}
		n := b.node(v)
		operands, count := n.operandsOf()
		for _, operand := range operands[:count] {
			switch {
			case operand.IsSmall():
			case uses[operand] == unused && b.takesTerms(n, b.node(operand)):
				uses[operand] = inSum
			default:
				uses[operand] = needed
			}
		}
		if n.kind == kindCall {
			for _, operand := range b.calls[n.y].frame {
				if !operand.IsSmall() && operand != Undefined {
					uses[operand] = needed
				}
			}
		}
	}
	if uses[Undefined] != unused {
		return nil, errUndefined
	}
	return uses, nil
}

// takesTerms reports whether a node can take over an operand's terms. A wide constant is not distributed over a
// sum, which would take more products.
func (b *Builder) takesTerms(n, operand *node) bool {
	return b.isLinear(n) && b.isLinear(operand) && n.isWord() == operand.isWord() && (n.isWord() || n.kind != field.Mul)
}
