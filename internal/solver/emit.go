package solver

import (
	"cmp"
	"runtime"
	"slices"

	"github.com/consensys/gnark/constraint"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

// emitGrain is the number of tasks that a core writes at a time. Neighbours share the shapes of their
// expressions, which each core has to learn for itself.
const emitGrain = 16

// emit writes the tasks' code, on all cores, and links the tasks.
func (p *plan[F]) emit(minTail int) *program[F] {
	firstTailCluster := p.splitTail(minTail)
	taskOf := p.pack()
	tasks := p.program.tasks
	if p.program.firstTailTask = len(tasks); firstTailCluster != 0 {
		p.program.firstTailTask = int(taskOf[firstTailCluster])
	}
	members := groupBy(len(p.nodes), len(tasks), func(n int) uint32 { return taskOf[p.nodes[n].cluster] })
	all, writtenBy := make([]written, len(tasks)), make([]int, len(tasks))
	emitters := make([]*emitter[F], runtime.GOMAXPROCS(0))
	parallel.Among(len(emitters), len(tasks), emitGrain, func(worker, begin, end int) {
		if emitters[worker] == nil {
			emitters[worker] = &emitter[F]{
				plan: p, taskOf: taskOf, lastNeeded: make([]uint32, len(tasks)), writer: newWriter(p.program, &p.degrees),
			}
		}
		for id := begin; id < end; id++ {
			all[id], writtenBy[id] = emitters[worker].task(uint32(id), members[id]), worker
		}
	})
	p.poolConstants(emitters, writtenBy)
	p.rank(p.program.addElementTasks(all))
	p.program.wordPages = p.wordPages()
	return p.program.finish()
}

// poolConstants joins the emitters' constants, each of which all the tasks of its emitter share.
func (p *plan[F]) poolConstants(emitters []*emitter[F], writtenBy []int) {
	firsts := make([]uint32, len(emitters))
	for worker, e := range emitters {
		if e != nil {
			firsts[worker] = uint32(len(p.program.constants))
			p.program.constants = append(p.program.constants, e.constants...)
		}
	}
	for id, worker := range writtenBy {
		p.program.tasks[id].firstConstant = firsts[worker]
	}
}

// emitter writes one task after another.
type emitter[F comparable] struct {
	*plan[F]
	*writer[F]
	taskOf     []uint32
	lastNeeded []uint32 // For each task, the last task that needed it, counted from 1.
	operands   []uint32
}

// task writes a task's code.
func (e *emitter[F]) task(id uint32, members []uint32) written {
	var needs []uint32
	need := func(cluster uint32) {
		if other := e.taskOf[cluster]; cluster != 0 && other != id && e.lastNeeded[other] != id+1 {
			e.lastNeeded[other] = id + 1
			needs = append(needs, other)
		}
	}
	slices.SortStableFunc(members, func(a, b uint32) int { return cmp.Compare(e.nodes[a].phase, e.nodes[b].phase) })
	e.reset()
	t := &e.program.tasks[id]
	t.firstWire = uint32(e.system.Wires)
	var phase uint16
	for _, member := range members {
		n := &e.nodes[member]
		need(n.after)
		if n.kind != entries {
			t.firstWire = min(t.firstWire, n.output)
		}
		var last uint32
		for input := range n.inputs(e.core) {
			for _, t := range input {
				if !t.IsConstant() && e.wires[t.VID].cluster != last {
					last = e.wires[t.VID].cluster
					need(last)
				}
			}
		}
		if n.phase != phase {
			phase = n.phase
			e.write(opFlush)
		}
		e.node(n)
	}
	elements := e.finishTask(t)
	return written{needs, e.readsElements, elements}
}

func (e *emitter[F]) node(n *node) {
	if n.kind != hint {
		e.needElements()
	}
	switch n.kind {
	case product, quotient:
		e.row(n)
	case hint, wideHint:
		e.hint(n)
	case inverses:
		e.inverses(n)
	case lookups:
		packed, size := e.core.Instructions[n.instruction], circuit.CallData(e.core, n.instruction)[1]
		wire := n.output
		for query := range n.inputs(e.core) {
			e.write(opLookup, wire, e.value(query), n.instruction, uint32(packed.BlueprintID), size, packed.ConstraintOffset)
			wire++
		}
	}
}

// row writes the code for its unknown z. The side that has z is k·z + rest.
func (e *emitter[F]) row(n *node) {
	row := sides(circuit.CallData(e.core, n.instruction))
	side, at := findWire(row, n.output)
	k, rest := row[side][at].CID, row[side][:at]
	if at < len(row[side])-1 {
		rest = slices.Concat(rest, row[side][at+1:])
	}
	d := &e.plan.degrees
	givesWord := side == 2 && d.ofWire[n.output].isWord()
	if givesWord && e.isUnit(k) && d.of(row[0]).isWord() && d.of(row[1]).isWord() && d.of(rest).isWord() {
		// A gate is slow in the field, so it takes no operand of unknown size.
		if d.ofWire[n.output] == digit && e.gate(n.output, row[0], row[1], rest, smallCoefficient(e.given(k))) {
			return
		}
		over := func(x expression) uint32 { return e.divideBy(e.compute(x, asWord), k, asWord) }
		e.write(opWordMul, n.output, over(row[0]), e.compute(row[1], asWord), over(rest))
		return
	}
	over := func(x expression) uint32 { return e.divideBy(e.compute(x, asElement), k, asElement) }
	switch {
	case side < 2:
		e.write(opDivide, n.output, over(row[2]), e.compute(row[1-side], asElement), over(rest))
	case len(rest) == 0:
		e.write(opMul, n.output, over(row[0]), e.compute(row[1], asElement))
	default:
		e.write(opMulSub, n.output, over(row[0]), e.compute(row[1], asElement), over(rest))
	}
	if givesWord {
		e.write(opNarrow, n.output)
	}
}

func (e *emitter[F]) hint(n *node) {
	key := shapeOf(circuit.CallData(e.core, n.instruction))
	op := uint32(opHint)
	e.operands = e.operands[:0]
	if n.kind == hint {
		for input := range n.inputs(e.core) {
			e.operands = append(e.operands, e.value(input))
		}
	} else {
		op, e.operands = opWide, append(e.operands, e.wideIndex[n.instruction])
	}
	shape := e.shapeIndex[key]
	if e.program.pairHint(shape) != noPairHint {
		e.write(opPair|shape<<opBits, n.instruction, n.output, e.operands[0], e.operands[1])
		e.deferElements(wireRange{n.output, key.outputs})
		return
	}
	e.write(op, shape, n.instruction, n.output, key.outputs, uint32(len(e.operands)))
	e.write(e.operands...)
}

// minShifted is the fewest inverses that are worth an inversion of their own, beside their phase's.
const minShifted = 256

// inverses uses opInverses where most inputs are one wide value plus words, as a lookup argument's are.
func (e *emitter[F]) inverses(n *node) {
	var common expression
	matches := 0
	for input := range n.inputs(e.core) {
		if matches == 0 {
			common = slices.DeleteFunc(slices.Clone(input), e.isWordTerm)
		}
		if e.isWordsPlus(common, input) {
			matches++
		}
	}
	if matches < max(minShifted, int(n.count)/2) || len(common) == 0 {
		wire := n.output
		for input := range n.inputs(e.core) {
			e.write(opDivide, wire, e.one(), e.compute(input, asElement), e.compute(nil, asElement))
			wire++
		}
		return
	}
	c := e.compute(common, asElement)
	e.write(opInverses, n.output, n.count, c)
	for input := range n.inputs(e.core) {
		matches := e.isWordsPlus(common, input)
		if !matches {
			e.term(minusOne, c)
		}
		for i, t := range input {
			if !matches || e.isWordTerm(t) {
				e.writer.add(input[i : i+1])
			}
		}
		e.writeTerms()
	}
}

func (e *emitter[F]) isWordTerm(t constraint.Term) bool { return e.plan.degrees.ofTerm(t).isWord() }

// isWordsPlus reports whether the terms of input that are not words are those of common.
func (e *emitter[F]) isWordsPlus(common, input expression) bool {
	for _, t := range input {
		if e.isWordTerm(t) {
			continue
		}
		if len(common) == 0 || common[0] != t {
			return false
		}
		common = common[1:]
	}
	return len(common) == 0
}
