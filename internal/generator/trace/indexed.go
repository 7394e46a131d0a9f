package trace

import (
	"fmt"

	"github.com/gnitro/gnitro/internal/generator/bytecode"
	"github.com/gnitro/gnitro/internal/generator/field"
	"github.com/gnitro/gnitro/internal/generator/program"
	"github.com/gnitro/gnitro/internal/generator/wasm"
)

// A template may index an array with a value that depends on the input. The address then has a symbol, which is
// the Value of a number of bytes, in its high half. A .wasm does not say where an array ends, so an access becomes
// selections among the elements that follow, and a check that the index is among those.

// These are the most elements among which an index selects.
const (
	maxRead    = 1 << 12
	maxWritten = 1 << 8
)

// indexBits is more than any array needs, and keeps a symbol a word.
const indexBits = 24

var beyondArray = fmt.Sprintf("a template's index is out of range, or beyond %d for reading or %d for writing", maxRead, maxWritten)

func symbolOf(address uint64) program.Value { return program.Value(address >> 32) }

// symbol is 0 for an address with none. A damaged module can put any number there.
func (t *tracer) symbol(address uint64) program.Value {
	if v := symbolOf(address); t.Has(v) {
		return v
	}
	return program.Zero
}

// toInt returns the integer of the element at an address.
func (t *tracer) toInt(address uint64) (uint64, error) {
	v, err := t.read(address)
	if v.IsSmall() || err != nil {
		return uint64(uint32(v.Int())), err
	} else if x, isConstant := t.Known(v); isConstant {
		k, _ := t.module.Field.Int(&x)
		return uint64(uint32(k)), nil
	} else if v == program.Undefined {
		return 0, errOutOfRange
	} else if t.inlining {
		return 0, errDynamic
	}
	index := t.Apply(field.Band, v, program.Small(1<<indexBits-1))
	t.require(t.Apply(field.Eq, index, v), beyondArray)
	t.hasIndexed = true
	return uint64(index) << 32, nil
}

// mulAdd returns a·k + b.
func (t *tracer) mulAdd(a uint64, k int32, b uint64) uint64 {
	low := uint64(uint32(a)*uint32(k) + uint32(b))
	if symbolOf(a|b) == program.Undefined {
		return low
	}
	scaled := t.Apply(field.Mul, t.symbol(a), t.Constant(t.module.Field.FromInt(int64(k))))
	return uint64(t.Apply(field.Add, scaled, t.symbol(b)))<<32 | low
}

// candidates calls visit for each element that an address may mean, with the bit that says whether it does. They are
// the first run of elements that are eligible.
func (t *tracer) candidates(address uint64, limit int64, eligible func(address uint32) bool, visit func(address uint64, chosen program.Value) error) error {
	symbol, first, last := t.symbol(address), int32(-1), int32(-1)
	for offset := int32(0); int64(offset) <= min(t.Bound(symbol), (limit-1)*wasm.ElementSize); offset += wasm.ElementSize {
		t.steps++
		if at := uint32(address) + uint32(offset); at < t.stack && eligible(at) {
			if last = offset; first < 0 {
				first = offset
			}
			if err := visit(uint64(at), t.Apply(field.Eq, symbol, program.Small(offset))); err != nil {
				return err
			}
		} else if first >= 0 {
			break
		}
	}
	if first < 0 {
		return errOutOfRange
	}
	t.require(t.Apply(field.Land, t.Apply(field.Geq, symbol, program.Small(first)), t.Apply(field.Leq, symbol, program.Small(last))), beyondArray)
	return nil
}

// readIndexed selects among elements that have been set.
func (t *tracer) readIndexed(address uint64) (result program.Value, err error) {
	isSet := func(at uint32) bool {
		return t.cells[at/cellSize] != program.Undefined && t.cells[at/cellSize] != unsetSignal
	}
	err = t.candidates(address, maxRead, isSet, func(at uint64, chosen program.Value) error {
		if v := t.cells[at/cellSize]; result == program.Undefined {
			result = v
		} else {
			result = t.Select(chosen, v, result)
		}
		return nil
	})
	return result, err
}

// writeIndexed stops short of the template's counters, which have to stay constants.
func (t *tracer) writeIndexed(address uint64, v program.Value) error {
	counters := t.counters(t.frames[t.depth-1])
	// Components' integers and the constants lie between the signals and the stack, and are not written either.
	isStack := uint32(address) >= t.bottom
	eligible := func(at uint32) bool { return !counters[at] && (isStack || at+wasm.ElementSize <= t.module.SignalsEnd) }
	return t.candidates(address, maxWritten, eligible, func(at uint64, chosen program.Value) error {
		old, err := t.read(at)
		if err != nil {
			return err
		}
		return t.write(at, t.Select(chosen, v, old))
	})
}

// counters returns the addresses of the constants that a frame's code uses as indices, or compares to end a loop.
func (t *tracer) counters(f *frame) map[uint32]bool {
	found := map[uint32]bool{}
	note := func(o bytecode.Operand) {
		if address := f.Value(o); int(o.Register) <= f.Locals && address >= uint64(t.bottom) && address < uint64(t.stack) {
			if v := t.cells[address/cellSize]; v.IsSmall() {
				found[uint32(address)] = true
			}
		}
	}
	for i, in := range f.Code {
		if in.Op == bytecode.Index {
			note(in.A)
		} else if in.Op == bytecode.Jump && int(in.X) < i && isComparison(f.Code[in.X]) {
			note(f.Code[in.X].A)
			note(f.Code[in.X].B)
		}
	}
	t.steps += int64(len(f.Code))
	return found
}

func isComparison(in bytecode.Instruction) bool {
	return in.Op == bytecode.Operator && field.Op(in.Variant).IsComparison()
}

// isSame returns the bit that says whether two addresses are.
func (t *tracer) isSame(a, b uint64) program.Value {
	whole := func(address uint64) program.Value {
		return t.Apply(field.Add, t.symbol(address), t.Constant(field.Element{uint64(uint32(address))}))
	}
	return t.Apply(field.Eq, whole(a), whole(b))
}
