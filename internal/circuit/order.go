package circuit

import (
	"fmt"
	"sync/atomic"

	"github.com/consensys/gnark/constraint"
)

// checkOrder finds the instruction that defines each wire, and then requires whatever reads the wire
// to come later both in the list of instructions, which our solver follows, and in gnark's levels.
func (v *validator) checkOrder() error {
	v.definers = make([]atomic.Uint32, v.Wires)
	if err := v.eachInstruction(v.claimOutputs); err != nil {
		return err
	}
	if err := v.eachInstruction(v.claimRowWires); err != nil {
		return err
	}
	for wire := v.Public + v.Secret; wire < v.Wires; wire++ {
		if v.definers[wire].Load() == 0 {
			return fmt.Errorf("no instruction defines wire %d", wire)
		}
	}
	tables := v.tableReadiness()
	return v.eachInstruction(func(i int) error {
		if v.blueprintOf(i).isRow() {
			return v.checkRowOrder(i)
		}
		return v.checkInputOrder(i, tables)
	})
}

func (v *validator) claimOutputs(i int) error {
	for wire, end := v.outputs(i); wire < end; wire++ {
		if !v.definers[wire].CompareAndSwap(0, uint32(i+1)) {
			return fmt.Errorf("defines wire %d, and so does another", wire)
		}
	}
	return nil
}

// claimRowWires gives each internal wire to the first row that has it, unless an earlier instruction defines it.
func (v *validator) claimRowWires(i int) error {
	if !v.blueprintOf(i).isRow() {
		return nil
	}
	definers, inputs, own := v.definers, uint32(v.Public+v.Secret), uint32(i+1)
	for _, t := range v.rowTerms(i) {
		for definer := &definers[t.VID]; t.VID >= inputs; {
			if old := definer.Load(); old != 0 && old <= own || definer.CompareAndSwap(old, own) {
				break
			}
		}
	}
	return nil
}

// readiness is the last instruction and the last level, each counted from 1, that some values wait for.
type readiness struct{ instruction, level uint32 }

func (r readiness) join(other readiness) readiness {
	return readiness{max(r.instruction, other.instruction), max(r.level, other.level)}
}

func (v *validator) readinessOf(t constraint.Term) readiness {
	if int(t.VID) < v.Public+v.Secret || t.IsConstant() {
		return readiness{}
	}
	definer := v.definers[t.VID].Load()
	return readiness{definer, v.levels[definer-1]}
}

func (v *validator) isReadyFor(i int, r readiness) bool {
	return int(r.instruction) <= i && r.level < v.levels[i]
}

// tableReadiness has at [blueprint][n] that of the first n entries of a lookup's table.
func (v *validator) tableReadiness() [][]readiness {
	tables := make([][]readiness, len(v.blueprints))
	for id, b := range v.blueprints {
		tables[id] = make([]readiness, len(b.entries)+1)
		for n, entry := range b.entries {
			r := tables[id][n]
			for _, t := range entry {
				r = r.join(v.readinessOf(t))
			}
			tables[id][n+1] = r
		}
	}
	return tables
}

func (v *validator) checkRowOrder(i int) error {
	definers, levels, hasUnknown := v.definers, v.levels, false
	for _, t := range v.rowTerms(i) {
		switch definer := int(definers[t.VID].Load()); {
		case definer == 0 || definer <= i && levels[definer-1] < levels[i]:
		case definer != i+1:
			return fmt.Errorf("reads wire %d before it is defined", t.VID)
		case hasUnknown:
			return fmt.Errorf("has a second unknown, wire %d, and can be solved for only one", t.VID)
		case v.ccs.GetCoefficient(int(t.CID)) == constraint.U64{}:
			return fmt.Errorf("has the coefficient 0 for its unknown, wire %d", t.VID)
		default:
			hasUnknown = true
		}
	}
	return nil
}

func (v *validator) checkInputOrder(i int, tables [][]readiness) error {
	for wire, end := v.outputs(i); wire < end; wire++ {
		if int(v.definers[wire].Load()) != i+1 {
			return fmt.Errorf("defines wire %d, which an earlier constraint has", wire)
		}
	}
	for list := v.inputs(i); len(list) > 0; {
		var terms []constraint.Term
		terms, list = NextExpression(list)
		for _, t := range terms {
			if !v.isReadyFor(i, v.readinessOf(t)) {
				return fmt.Errorf("reads wire %d before it is defined", t.VID)
			}
		}
	}
	if v.blueprintOf(i).kind == Lookup {
		entries := CallData(v.core, uint32(i))[1]
		if !v.isReadyFor(i, tables[v.core.Instructions[i].BlueprintID][entries]) {
			return fmt.Errorf("reads %d entries of a table before they are all defined", entries)
		}
	}
	return nil
}
