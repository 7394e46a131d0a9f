package solver

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/consensys/gnark/constraint"
	gnarksolver "github.com/consensys/gnark/constraint/solver"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/solver/emulated"
)

// Estimates in nanoseconds. They decide how work is cut and ordered, never a result.
const (
	taskCost     = 40_000 // The work that a task is filled up to, beside which scheduling it is cheap.
	productCost  = 30     // A row that multiplies.
	quotientCost = 50     // A row that divides, without its phase's inversion.
	inverseCost  = 20     // Each value of a batch inversion.
	termCost     = 6      // A term of an expression.
	opaqueCost   = 300    // A hint on big integers, before its inputs and outputs.
	integerCost  = 50     // Each input and output of such a hint.
	lookupCost   = 20     // Each query.
	digitCost    = 3      // Each input and output of a native hint that gives digits.
	pairCost     = 3      // A hint that opPair runs, with its inputs.
	// wordSpeedup is how many times faster a row or a term is on words.
	wordSpeedup = 3
	// maxCostedTerms is the most terms of a row that count in full, since long expressions mostly shrink
	// to a few terms.
	maxCostedTerms = 12
	// maxLengthCost bounds what a row's further length adds, at half a nanosecond a term.
	maxLengthCost = 64
)

const (
	// lookupsPerNode and inversesPerNode split an instruction into nodes that cost up to about a task.
	lookupsPerNode, inversesPerNode = 512, 1024
	// wideInputs is the number of inputs above which a hint is wide: it reads them from the call data on
	// several cores, and they take no code.
	wideInputs = 4096
	// maxSlowCalls is the most calls of a hint that is taken to be slow, so that each call is a task of its own.
	maxSlowCalls = 2048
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
}

// decoder returns nil for a blueprint that only gnark's solver can run.
func (p *plan[F]) decoder(id int, blueprint constraint.Blueprint) func(uint32) {
	switch circuit.KindOf(blueprint) {
	case circuit.Row:
		return p.decodeRow
	case circuit.Hint:
		return p.decodeHint
	case circuit.Lookup:
		p.program.tables[id] = table{data: blueprint.(*circuit.LookupTable).EntriesCalldata}
		var known knownEntries
		return func(i uint32) { p.decodeLookup(i, &p.program.tables[id], &known) }
	case circuit.BatchInverse:
		return func(i uint32) {
			p.addParts(node{kind: inverses, instruction: i, offset: circuit.InverseInputs}, origin{}, inversesPerNode, inverseCost, wide)
		}
	}
	return nil
}

// whyUnsupported is nil where every instruction of a validated system has a decoder.
func whyUnsupported(core *constraint.System) error {
	if hasOldGKR(core) {
		return errors.New("it has a GKR circuit")
	}
	used := make([]bool, len(core.Blueprints))
	for _, instruction := range core.Instructions {
		used[instruction.BlueprintID] = true
	}
	compiled := []circuit.Kind{circuit.Row, circuit.Hint, circuit.Lookup, circuit.BatchInverse}
	for id, blueprint := range core.Blueprints {
		if used[id] && !slices.Contains(compiled, circuit.KindOf(blueprint)) {
			return fmt.Errorf("the circuit has instructions of type %T", blueprint)
		}
	}
	return nil
}

// shapeKey is a callShape with gnark's id of the hint.
type shapeKey struct {
	id              gnarksolver.HintID
	inputs, outputs uint32
}

// shapeOf takes a hint's call data.
func shapeOf(data []uint32) shapeKey {
	return shapeKey{gnarksolver.HintID(data[1]), data[2], data[len(data)-1] - data[len(data)-2]}
}

// hintCalls yields the shape of each call of a hint.
func hintCalls(core *constraint.System) iter.Seq[shapeKey] {
	return func(yield func(shapeKey) bool) {
		for i, instruction := range core.Instructions {
			_, isHint := core.Blueprints[instruction.BlueprintID].(*constraint.BlueprintGenericHint)
			if isHint && !yield(shapeOf(circuit.CallData(core, uint32(i)))) {
				return
			}
		}
	}
}

// countCalls lists the program's hints and their shapes.
func (p *plan[F]) countCalls() {
	program, hintIndex := p.program, map[gnarksolver.HintID]uint32{}
	for key := range hintCalls(p.core) {
		shape, known := p.shapeIndex[key]
		if !known {
			if _, known := hintIndex[key.id]; !known {
				hintIndex[key.id] = uint32(len(program.hints))
				program.hints = append(program.hints, newHintUse[F](&p.system.Summary, key.id))
			}
			shape = uint32(len(program.shapes))
			p.shapeIndex[key], program.shapes = shape, append(program.shapes, callShape{hintIndex[key.id], key.inputs, key.outputs})
		}
		program.hints[program.shapes[shape].hint].calls++
	}
}

func (p *plan[F]) decodeRow(i uint32) {
	n, unknowns, length := node{instruction: i}, 0, 0
	p.begin()
	row := sides(circuit.CallData(p.core, i))
	for side, e := range row {
		length += len(e)
		for _, t := range e {
			if p.read(t) {
				continue
			}
			unknowns++
			if n.output = t.VID; side < 2 {
				n.kind = quotient
			}
		}
	}
	cost := termCost*min(length, maxCostedTerms) + min(length/2, maxLengthCost)
	switch {
	case n.kind == quotient:
		p.degrees.ofWire[n.output] = wide
		p.add(n, cost+quotientCost, 1, true)
	case unknowns == 1:
		d := p.degrees.ofProduct(row)
		if cost += productCost; d.isWord() {
			cost /= wordSpeedup
		}
		p.degrees.ofWire[n.output] = d
		p.add(n, cost, 1, false)
	default:
		p.degrees.noteBoolean(row)
	}
}

// readAll notes the inputs of a node that has no unknown among them, and counts their terms.
func (p *plan[F]) readAll(n *node) (length int) {
	for e := range n.inputs(p.core) {
		length += len(e)
		for _, t := range e {
			p.read(t)
		}
	}
	return length
}

func (p *plan[F]) decodeHint(i uint32) {
	data := circuit.CallData(p.core, i)
	number := p.shapeIndex[shapeOf(data)]
	shape := p.program.shapes[number]
	use, outputs := &p.program.hints[shape.hint], int(shape.outputs)
	n := node{kind: hint, instruction: i, offset: circuit.HintInputs, count: shape.inputs, output: data[len(data)-2]}
	p.begin()
	cost := termCost * p.readAll(&n)
	switch {
	case use.id == circuit.CommitmentHint || use.name == countHint || n.count > wideInputs:
		n.kind, cost = wideHint, taskCost+cost
		p.wideIndex[i] = uint32(len(p.program.wide))
		p.program.wide = append(p.program.wide, p.program.newWideCall(data))
	case p.program.pairHint(number) != noPairHint:
		cost = pairCost + cost/(2*termCost)
	case use.ours != nil && use.degree == digit:
		cost = cost/wordSpeedup + use.cost(int(n.count), outputs)
	default:
		cost += use.cost(int(n.count), outputs)
	}
	p.setDegrees(n.output, shape.outputs, use.degree)
	p.add(n, cost, outputs, use.name == invZeroHint)
}

// cost is that of one call, once its inputs are known.
func (use *hintUse[F]) cost(inputs, outputs int) int {
	switch {
	case use.name == invZeroHint:
		return quotientCost
	case use.degree == digit:
		return digitCost * (inputs + outputs)
	case use.ours != nil:
		return emulated.Cost(use.name, inputs, outputs)
	case use.calls <= maxSlowCalls:
		return taskCost
	}
	return opaqueCost + integerCost*(inputs+outputs)
}

// knownEntries describes all the entries of a table that lookups have read so far.
type knownEntries struct {
	origin
	degree degree
}

// decodeLookup first adds a node for the entries that no earlier lookup has read.
func (p *plan[F]) decodeLookup(i uint32, t *table, known *knownEntries) {
	if size := circuit.CallData(p.core, i)[1]; int(size) > len(t.starts) {
		n := node{kind: entries, instruction: i, offset: t.end, count: size - uint32(len(t.starts)), after: known.cluster}
		p.begin()
		p.need(known.origin)
		p.readAll(&n)
		known.origin = p.add(n, 1, 0, false)
		for entry := range n.inputs(p.core) {
			known.degree = max(known.degree, min(p.degrees.of(entry), wide))
			t.starts = append(t.starts, t.end)
			t.end += 1 + 2*t.data[t.end]
		}
	}
	p.addParts(node{kind: lookups, instruction: i, offset: circuit.LookupQueries, after: known.cluster}, known.origin, lookupsPerNode, lookupCost, known.degree)
}

// addParts splits an instruction that has an output for each input into nodes of so many inputs.
func (p *plan[F]) addParts(n node, after origin, size uint32, costEach int, d degree) {
	data := circuit.CallData(p.core, n.instruction)
	n.output = p.core.Instructions[n.instruction].WireOffset
	for left := data[n.offset-1]; left > 0; left -= n.count {
		n.count = min(left, size)
		p.begin()
		p.need(after)
		length := p.readAll(&n)
		p.setDegrees(n.output, n.count, d)
		p.add(n, termCost/wordSpeedup*length+costEach*int(n.count), int(n.count), n.kind == inverses)
		n.offset += n.count + 2*uint32(length)
		n.output += n.count
	}
}
