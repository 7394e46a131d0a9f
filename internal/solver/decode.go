package solver

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/consensys/gnark/constraint"
	gnarksolver "github.com/consensys/gnark/constraint/solver"
)

// Estimates in nanoseconds. They decide how work is cut and ordered, never a result.
const (
	taskCost     = 40_000
	productCost  = 30
	quotientCost = 150
	termCost     = 6
	opaqueCost   = 1500 // A hint on big integers, before its inputs and outputs.
	ratioCost    = 1_000_000
	integerCost  = 150
	nativeCost   = 25 // Each input and output of a hint on field elements.
)

const (
	// partSize is the number of inversions or lookups in a node.
	partSize = 128
	// wideInputs is the number of inputs above which a hint is wide.
	wideInputs = 4096
	// A hint with no more calls than this may well be slow, so each call is a task of its own.
	fewCalls = 2048
)

// decode adds the nodes of all instructions. gnark lists them in an order that can be solved in.
func (p *plan[F]) decode() {
	p.countCalls()
	decoders := make([]func(instruction uint32), len(p.core.Blueprints))
	for id, blueprint := range p.core.Blueprints {
		decoders[id] = p.decoder(id, blueprint)
	}
	for i, instruction := range p.core.Instructions {
		decoders[instruction.BlueprintID](uint32(i))
	}
	if wire := slices.IndexFunc(p.wires, func(w origin) bool { return w.epoch == unsolved }); wire >= 0 {
		panic(unsupportedf("no instruction defines wire %d", wire))
	}
}

func (p *plan[F]) decoder(id int, blueprint constraint.Blueprint) func(uint32) {
	switch b := blueprint.(type) {
	case *constraint.BlueprintGenericR1C:
		return p.decodeRow
	case *constraint.BlueprintGenericHint:
		return p.decodeHint
	case *lookup:
		p.program.tables[id] = table{data: b.EntriesCalldata}
		var known origin
		return func(i uint32) { p.decodeLookup(i, &p.program.tables[id], &known) }
	}
	// By name, since older versions of gnark lack this type.
	if t := reflect.TypeOf(blueprint); t.Kind() == reflect.Pointer &&
		t.Elem().PkgPath() == reflect.TypeFor[constraint.Term]().PkgPath() &&
		strings.HasPrefix(t.Elem().Name(), "BlueprintBatchInverse[") {
		return func(i uint32) { p.addParts(node{kind: inverses, instruction: i, offset: 2}, origin{}, quotientCost) }
	}
	return func(uint32) { panic(unsupportedf("the circuit has instructions of type %T", blueprint)) }
}

func (p *plan[F]) countCalls() {
	for _, instruction := range p.core.Instructions {
		if _, isHint := p.core.Blueprints[instruction.BlueprintID].(*constraint.BlueprintGenericHint); !isHint {
			continue
		}
		id := gnarksolver.HintID(p.core.CallData[instruction.StartCallData+1])
		index, known := p.hintIndex[id]
		if !known {
			index = uint32(len(p.program.hints))
			p.hintIndex[id] = index
			p.program.hints = append(p.program.hints, newHintUse[F](id, p.core.MHintsDependencies[id]))
		}
		p.program.hints[index].calls++
	}
}

func (p *plan[F]) decodeRow(i uint32) {
	n, unknowns, length := node{instruction: i}, 0, 0
	p.begin()
	for side, e := range sides(callData(p.core, i)) {
		length += len(e)
		for _, t := range e {
			if p.read(t) {
				continue
			}
			var zero F
			if unknowns++; unknowns > 1 || p.system.Coefficients[t.CID] == zero {
				panic(unsupportedf("constraint #%d does not define one wire", p.core.Instructions[i].ConstraintOffset))
			}
			if n.output = t.VID; side < 2 {
				n.kind = quotient
			}
		}
	}
	// Long expressions mostly shrink to a few terms.
	cost := termCost*min(length, 12) + min(length/2, 64)
	if n.kind == quotient {
		p.add(n, cost+quotientCost, 1, true)
	} else if unknowns == 1 {
		p.add(n, cost+productCost, 1, false)
	}
}

// readAll notes the inputs of a node that may have no unknown among them, and counts their terms.
func (p *plan[F]) readAll(n *node) (length int) {
	for e := range n.inputs(p.core) {
		length += len(e)
		for _, t := range e {
			if !p.read(t) {
				panic(unsupportedf("instruction %d reads wire %d before it is defined", n.instruction, t.VID))
			}
		}
	}
	return length
}

// decodeHint reads: length, id, number of inputs, the inputs, first output, end of the outputs.
func (p *plan[F]) decodeHint(i uint32) {
	data := callData(p.core, i)
	use := &p.program.hints[p.hintIndex[gnarksolver.HintID(data[1])]]
	n := node{kind: hint, instruction: i, offset: 3, count: data[2], output: data[len(data)-2]}
	outputs := int(data[len(data)-1] - n.output)
	p.begin()
	cost, size := termCost*p.readAll(&n), int(n.count)+outputs
	switch {
	case use.id == commitmentHint:
		p.checkCommitment(&n, outputs)
		fallthrough
	case use.name == countHint || n.count > wideInputs:
		n.kind, cost = wideHint, taskCost+cost
		p.wideIndex[i] = uint32(len(p.program.wide))
		p.program.wide = append(p.program.wide, p.program.newWideCall(data))
	case slices.Contains(ratioHints, use.name):
		cost += ratioCost
	case use.native != nil:
		cost += nativeCost * size
	case use.calls <= fewCalls:
		cost += taskCost
	default:
		cost += opaqueCost + integerCost*size
	}
	p.add(n, cost, outputs, use.name == invZeroHint)
}

// checkCommitment makes sure that the hint's inputs are the wires that the system lists for it.
func (p *plan[F]) checkCommitment(n *node, outputs int) {
	index := slices.Index(p.system.Commitments.CommitmentIndexes(), int(n.output))
	if index < 0 || outputs != 1 {
		panic(fmt.Sprintf("wire %d is a commitment's, and no commitment names it", n.output))
	}
	c := p.system.Commitments[index]
	for _, wires := range [][]int{c.PublicAndCommitmentCommitted, c.PrivateCommitted} {
		for _, wire := range wires {
			if !p.read(constraint.Term{VID: uint32(wire)}) {
				panic(fmt.Sprintf("commitment %d comes before its wire %d", index, wire))
			}
		}
	}
}

// decodeLookup reads: length, number of entries so far, number of queries, the queries.
func (p *plan[F]) decodeLookup(i uint32, t *table, known *origin) {
	if size := callData(p.core, i)[1]; int(size) > len(t.starts) {
		n := node{kind: entries, instruction: i, offset: t.end, count: size - uint32(len(t.starts)), after: known.cluster}
		p.begin()
		p.need(*known)
		p.readAll(&n)
		*known = p.add(n, 1, 0, false)
		for range n.count {
			t.starts = append(t.starts, t.end)
			t.end += 1 + 2*t.data[t.end]
		}
	}
	p.addParts(node{kind: lookups, instruction: i, offset: 3, after: known.cluster}, *known, 2*nativeCost)
}

// addParts splits an instruction that has an output for each input, and their number before them.
func (p *plan[F]) addParts(n node, after origin, costEach int) {
	data := callData(p.core, n.instruction)
	n.output = p.core.Instructions[n.instruction].WireOffset
	for left := data[n.offset-1]; left > 0; left -= n.count {
		n.count = min(left, partSize)
		p.begin()
		p.need(after)
		length := p.readAll(&n)
		p.add(n, termCost*length+costEach*int(n.count), int(n.count), n.kind == inverses)
		n.offset += n.count + 2*uint32(length)
		n.output += n.count
	}
}
