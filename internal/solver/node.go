package solver

import (
	"iter"
	"slices"

	"github.com/consensys/gnark/constraint"

	"github.com/gnitro/gnitro/internal/circuit"
)

// expression is a linear expression, viewed in place in gnark's call data.
type expression = []constraint.Term

func skip(list []uint32, count int) []uint32 {
	for range count {
		_, list = circuit.NextExpression(list)
	}
	return list
}

type kind uint8

const (
	product  kind = iota // A row whose unknown wire is in O.
	quotient             // A row whose unknown wire is in L or R.
	hint
	wideHint // A hint that reads its own inputs, on several cores.
	inverses // Part of a batch inversion.
	lookups  // Part of a lookup.
	entries  // Computes nothing, but stands for a table's entries, so that lookups need not list them.
)

// node is the unit of planning: an instruction, or a part of one that computes many wires.
type node struct {
	kind        kind
	phase       uint16 // The number of rounds of division in its task that must come first.
	instruction uint32
	offset      uint32 // Of its inputs, in the instruction's call data or in the table's.
	count       uint32 // Of its inputs.
	output      uint32 // Its first wire.
	cluster     uint32
	after       uint32 // A cluster that it needs beyond those of its inputs, or 0.
}

// sides returns a row's L, R and O, whose lengths come first.
func sides(data []uint32) [3]expression {
	all := circuit.Terms(data[circuit.RowTerms:], data[1]+data[2]+data[3])
	return [3]expression{all[:data[1]], all[data[1]:][:data[2]], all[data[1]+data[2]:]}
}

// findWire returns the side and the place of a wire that the row has.
func findWire(row [3]expression, wire uint32) (side, at int) {
	for side = 2; ; side-- {
		if at = slices.IndexFunc(row[side], func(t constraint.Term) bool { return t.VID == wire }); at >= 0 {
			return side, at
		}
	}
}

// inputs yields the expressions that a node reads. Those of a row include its unknown wire.
func (n *node) inputs(core *constraint.System) iter.Seq[expression] {
	return func(yield func(expression) bool) {
		list := circuit.CallData(core, n.instruction)
		switch n.kind {
		case product, quotient:
			row := sides(list)
			_ = yield(row[0]) && yield(row[1]) && yield(row[2])
			return
		case entries:
			list = core.Blueprints[core.Instructions[n.instruction].BlueprintID].(*circuit.LookupTable).EntriesCalldata
		}
		list = list[n.offset:]
		for range n.count {
			var e expression
			if e, list = circuit.NextExpression(list); !yield(e) {
				return
			}
		}
	}
}
