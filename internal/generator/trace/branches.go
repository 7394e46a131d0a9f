package trace

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/gnitro/gnitro/internal/generator/bytecode"
	"github.com/gnitro/gnitro/internal/generator/field"
	"github.com/gnitro/gnitro/internal/generator/program"
)

const (
	// maxTurns is how far a template's loop is unrolled if its end depends on the input. It covers a loop over the
	// bits of an element.
	maxTurns = 256
	maxForks = 1 << 14
)

// paths is the state for a template's branches on the input. Both ways are traced, and each element that either
// changes becomes a selection.
type paths struct {
	reached program.Value // A bit: whether the code being traced runs.
	forks   *fork         // The innermost.

	// While there is a fork, writes below the stack pointer of that time are noted, so that they can be undone.
	journal      []change
	journalBelow uint32
}

type fork struct {
	outer        *fork
	frame        *frame
	pc           int
	registers    bytecode.Frame
	turns, depth int
}

// change is to an element, or to an integer if it has a size.
type change struct {
	address uint32
	size    uint8
	value   uint64
}

// branch runs a jump on an element, and returns where to go on.
func (t *tracer) branch(f *frame, pc int) (int, error) {
	in := &f.Code[pc]
	v, err := t.read(f.Value(in.A))
	if err != nil || v == program.Undefined {
		return 0, cmp.Or(err, errOutOfRange)
	}
	jumps := v
	if in.Op == bytecode.JumpIfFalse {
		jumps = t.Apply(field.Eq, v, program.Zero)
	} else if v != program.One {
		jumps = t.Truth(v)
	}
	switch {
	case jumps == program.One:
		return int(in.X), nil
	case in.Variant == bytecode.IsAssert:
		return int(in.X), t.assert(f, pc, jumps)
	case jumps == program.Zero:
		return pc + 1, nil
	case t.inlining:
		return 0, errDynamic
	}
	return int(in.B.Offset), t.traceBoth(f, pc, t.Truth(v))
}

// traceBoth takes the truth of the element that the jump tests.
func (t *tracer) traceBoth(f *frame, pc int, truth program.Value) error {
	in, next := &f.Code[pc], t.newFork(f, pc)
	if next.depth > maxForks {
		return fmt.Errorf("its branches on the input nest more than %d deep", maxForks)
	}
	starts := [2]int{pc + 1, int(in.X)}
	conditions := [2]program.Value{truth, t.Apply(field.Lnot, truth, program.Zero)}
	if in.Op == bytecode.JumpIfTrue {
		slices.Reverse(conditions[:])
	}
	if next.turns == maxTurns {
		t.require(conditions[1], fmt.Sprintf("a template's loop on the input takes more than %d turns", maxTurns))
		return nil
	}
	outer := t.paths
	t.forks, t.journalBelow = next, t.stack
	var changes [2]map[change]uint64
	for way, start := range starts {
		var err error
		f.Frame, t.reached = next.registers, t.Apply(field.Land, outer.reached, conditions[way])
		if changes[way], err = t.traceWay(f, start, int(in.B.Offset)); err != nil {
			return err
		}
	}
	t.reached, t.forks, t.journalBelow = outer.reached, outer.forks, outer.journalBelow
	return t.merge(conditions[0], changes)
}

// newFork counts the turns of a loop in which nothing but elements changes. One that also counts in a register,
// as the comparison of two arrays does, ends by itself.
func (t *tracer) newFork(f *frame, pc int) *fork {
	next := &fork{outer: t.forks, frame: f, pc: pc, registers: f.Frame}
	if outer := t.forks; outer != nil {
		next.depth = outer.depth + 1
		if outer.frame == f && outer.pc == pc && slices.Equal(outer.registers[:1+f.Locals], f.Frame[:1+f.Locals]) {
			next.turns = outer.turns + 1
		}
	}
	t.steps += bytecode.Registers
	return next
}

// traceWay returns the values that a way leaves in the places that it changes, and undoes that. A way that runs
// out of an array, as a loop does that is unrolled too far, is left to the .wasm and returns nil.
func (t *tracer) traceWay(f *frame, start, join int) (map[change]uint64, error) {
	mark, stack := len(t.journal), t.stack
	_, err := t.execute(f, start, join)
	if err != nil && !errors.Is(err, errOutOfRange) {
		return nil, err
	}
	undone, below := t.journal[mark:], t.journalBelow
	t.journal, t.journalBelow = t.journal[:mark], 0
	values := map[change]uint64{}
	for _, c := range slices.Backward(undone) {
		place := change{address: c.address, size: c.size}
		if _, found := values[place]; !found {
			values[place] = t.current(place)
		}
		t.apply(place, c.value)
	}
	t.journalBelow, t.steps = below, t.steps+8*int64(len(undone))
	if err != nil {
		t.require(program.Zero, err.Error())
		values = nil
	}
	return values, t.setStack(stack)
}

func (t *tracer) bytesOf(place change) bytecode.Bytes {
	return t.module.Memory[place.address:][:place.size]
}

// current and apply are for places that have been written before, and so cannot fail.
func (t *tracer) current(place change) uint64 {
	if place.size > 0 {
		return t.bytesOf(place).Get()
	}
	v, _ := t.read(uint64(place.address))
	return uint64(v)
}

func (t *tracer) apply(place change, value uint64) {
	if place.size > 0 {
		t.store(place.address, t.bytesOf(place), value)
	} else {
		_ = t.write(uint64(place.address), program.Value(value))
	}
}

// merge takes the condition of the first way. Where one way is left to the .wasm, the other stands for both.
func (t *tracer) merge(condition program.Value, ways [2]map[change]uint64) error {
	if ways[0] == nil {
		ways[0] = ways[1]
	} else if ways[1] == nil {
		ways[1] = ways[0]
	}
	places := slices.AppendSeq(slices.Collect(maps.Keys(ways[0])), maps.Keys(ways[1]))
	slices.SortFunc(places, func(a, b change) int { return cmp.Or(cmp.Compare(a.address, b.address), cmp.Compare(a.size, b.size)) })
	for _, place := range slices.Compact(places) {
		var values [2]uint64
		for way := range ways {
			var found bool
			if values[way], found = ways[way][place]; !found {
				values[way] = t.current(place)
			}
		}
		if place.size == 0 {
			values[0] = uint64(t.Select(condition, program.Value(values[0]), program.Value(values[1])))
		} else if values[0] != values[1] {
			return errors.New("when a component runs depends on the input")
		}
		t.apply(place, values[0])
	}
	return nil
}
