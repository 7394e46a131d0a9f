package trace

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gnitro/gnitro/internal/generator/bytecode"
	"github.com/gnitro/gnitro/internal/generator/program"
	"github.com/gnitro/gnitro/internal/generator/wasm"
)

// cellSize is less than an element's, so no two elements start in one cell.
const cellSize = 8

// memory keeps elements apart from the integers with which a module tracks its components.
type memory struct {
	// cells has the element that starts in each. Below the stack, one that was never written is in the module's memory.
	cells []program.Value

	// These are addresses. The stack grows from bottom to stack, and nothing is written from top on.
	bottom, stack, top uint32

	hasIndexed bool // Whether an address has had a symbol.
}

// unsetSignal is in a cell below the stack to which Undefined was copied. No node has this number.
const unsetSignal program.Value = program.MaxNodes

var errOutOfRange = errors.New("an index is out of range, or a variable is read before it is set")

func (t *tracer) read(address uint64) (program.Value, error) {
	if cell := address / cellSize; cell < uint64(len(t.cells)) && t.cells[cell] != program.Undefined && t.cells[cell] != unsetSignal {
		return t.cells[cell], nil
	}
	return t.readUnwritten(address)
}

func (t *tracer) readUnwritten(address uint64) (program.Value, error) {
	switch {
	case symbolOf(address) != program.Undefined:
		return t.readIndexed(address)
	case address >= uint64(t.bottom):
		return program.Undefined, nil
	case t.cells[address/cellSize] == unsetSignal:
		return program.Undefined, nil
	}
	x, ok := t.module.ElementAt(address)
	if !ok {
		return program.Undefined, errOutOfRange
	}
	t.cells[address/cellSize] = t.Constant(x)
	return t.cells[address/cellSize], nil
}

func (t *tracer) write(address uint64, v program.Value) error {
	if address/cellSize >= uint64(len(t.cells)) {
		if symbolOf(address) != program.Undefined {
			return t.writeIndexed(address, v)
		} else if err := t.reach(address); err != nil {
			return err
		}
	}
	if uint32(address) < t.bottom && v == program.Undefined {
		v = unsetSignal
	}
	if uint32(address) < t.journalBelow {
		old, err := t.read(address)
		if err != nil {
			return err
		}
		t.journal = append(t.journal, change{address: uint32(address), value: uint64(old)})
	}
	t.cells[address/cellSize], t.top = v, max(t.top, uint32(address)+wasm.ElementSize)
	return nil
}

// reach makes room for the stack up to an address.
func (t *tracer) reach(address uint64) error {
	if address > uint64(t.bottom)+maxStack {
		return errOutOfRange
	}
	if missing := int(address/cellSize) + wasm.ElementSize - len(t.cells); missing > 0 {
		t.cells = slices.Grow(t.cells, missing)[:len(t.cells)+missing]
	}
	return nil
}

// setStack forgets what lies above a lower stack pointer. The .wasm leaves it there, but its bytes are not known here.
func (t *tracer) setStack(address uint32) error {
	if address < t.bottom || t.reach(uint64(address)) != nil {
		return fmt.Errorf("its stack needs more than %d MiB", maxStack>>20)
	}
	if address <= t.stack && t.top > address {
		end := min(int(t.top/cellSize), len(t.cells))
		clear(t.cells[address/cellSize : end])
		t.steps += int64(t.top-address) >> 10
		t.top = address
	}
	t.stack = address
	return nil
}

// access runs a Load or a Store.
func (t *tracer) access(f *frame, in *bytecode.Instruction) error {
	address, value := f.Value(in.A), f.Value(in.B)
	data := t.module.IntegerAt(in, address)
	switch {
	case symbolOf(address|value) != program.Undefined:
		return errors.New("the index of a component depends on the input")
	case data == nil:
		return errOutOfRange
	case in.Op == bytecode.Load:
		f.Set(in.D, data.Get())
	default:
		t.store(uint32(address), data, value)
	}
	return nil
}

// store leaves what a log writes to the message buffer out of the journal.
func (t *tracer) store(address uint32, data bytecode.Bytes, value uint64) {
	if address < t.journalBelow && (address < t.module.Buffer || address >= t.module.BufferEnd) {
		t.journal = append(t.journal, change{address: address, size: uint8(len(data)), value: data.Get()})
	}
	data.Set(value)
}
