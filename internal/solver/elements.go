package solver

import "slices"

// This file has opElements, which writes the elements that opPair has left out. Hints and sums on words need none:
// machine.element finds those of such small values in a table. So along a chain of them, the elements are a task of
// their own, for another core. Only a task with other operations waits for that.

// minDeferredWires is the fewest elements that are worth such a task.
const minDeferredWires = 1024

// elementCost is that of one, in nanoseconds.
const elementCost = 3

// deferElements notes the outputs of an opPair.
func (w *writer[F]) deferElements(out wireRange) {
	if last := len(w.deferred) - 1; last >= 0 && w.deferred[last].first+w.deferred[last].count == out.first {
		w.deferred[last].count += out.count
	} else {
		w.deferred = append(w.deferred, out)
	}
}

// needElements comes before an operation that reads the elements of wires.
func (w *writer[F]) needElements() {
	w.readsElements = true
	w.writeElements()
}

func (w *writer[F]) writeElements() {
	for _, r := range w.deferred {
		w.write(opElements, r.first, r.count)
	}
	w.deferred = w.deferred[:0]
}

// written is what emitting finds out about a task.
type written struct {
	needs         []uint32
	readsElements bool
	// elements is the task for those that it leaves out. It may have no code.
	elements task
}

// finishTask gives a task its code, and returns that for its elements.
func (w *writer[F]) finishTask(t *task) (elements task) {
	w.write(opFlush)
	end, count := len(w.code), uint32(0)
	for _, r := range w.deferred {
		count += r.count
	}
	if w.writeElements(); count < minDeferredWires {
		end = len(w.code)
	}
	t.code, t.temporaries = slices.Clone(w.code[:end]), uint32(len(w.temporaries))
	return task{code: slices.Clone(w.code[end:]), firstWire: t.firstWire, rank: uint64(count) * elementCost}
}

// addElementTasks puts each after the task that it completes, and returns the needs of all tasks by their new numbers.
func (p *program[F]) addElementTasks(all []written) (needs [][]uint32) {
	var tasks []task
	moved := make([]uint32, len(all)+1)
	for id, w := range all {
		for i, needed := range w.needs {
			if w.needs[i] = moved[needed]; w.readsElements && len(all[needed].elements.code) > 0 {
				w.needs[i]++
			}
		}
		tasks, needs = append(tasks, p.tasks[id]), append(needs, w.needs)
		if len(w.elements.code) > 0 {
			tasks, needs = append(tasks, w.elements), append(needs, []uint32{moved[id]})
		}
		moved[id+1] = uint32(len(tasks))
	}
	p.tasks, p.firstTailTask = tasks, int(moved[p.firstTailTask])
	return needs
}

// fillElements is opElements. A wire whose word is not small has its element already.
func (m *machine[F]) fillElements(r wireRange) {
	z, words := m.outputs(r)
	small := m.convert.low[digitBase:]
	for i, w := range words {
		if value := uint64(w.value()); value < digitBase {
			z[i] = small[value]
		}
	}
}
