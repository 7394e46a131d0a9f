package trace

import (
	"errors"
	"slices"

	"github.com/gnitro/gnitro/internal/generator/bytecode"
	"github.com/gnitro/gnitro/internal/generator/program"
	"github.com/gnitro/gnitro/internal/generator/wasm"
)

// maxInlined is the most operations that one call of a function adds to a program. A loop is far smaller as a call.
const maxInlined = 1 << 16

// errDynamic ends the tracing of a function that has to stay a call.
var errDynamic = errors.New("a function's loops, branches or indices depend on the input")

// functions is the state for circom's functions, as opposed to its templates.
type functions struct {
	inlining    bool
	inlineLimit int
	dynamic     map[uint32]bool // Those that have stayed calls before.
	saved       []program.Value // The result and the arguments of the one being inlined, as they were.
}

func (t *tracer) call(in *bytecode.Instruction, first, second uint64) (uint64, error) {
	index := uint32(in.X)
	if in.Op == bytecode.CallIndirect {
		if second >= uint64(len(t.module.Table)) {
			return 0, errOutOfRange
		}
		index = t.module.Table[second]
	}
	callee, err := t.module.Function(index)
	if err != nil {
		return 0, err
	} else if t.inlining || !callee.IsPure() {
		return t.Invoke(index, first, second)
	}
	return t.callFunction(index, first, second)
}

// callFunction traces a function that a template calls. If that meets a branch or an index that depends on the
// input, however deep, the whole function stays a call.
func (t *tracer) callFunction(index uint32, result, size uint64) (uint64, error) {
	if size > uint64(len(t.cells)) {
		return 0, errOutOfRange
	}
	frame, err := t.appendElements(t.saved[:0], result, size)
	if err == nil && t.top > t.stack {
		frame, err = t.appendElements(frame, uint64(t.stack), uint64(t.top-t.stack)/wasm.ElementSize)
	}
	if t.saved = frame; err != nil {
		return 0, err
	}
	stack, effects := t.stack, t.Effects()
	if !t.dynamic[index] || !slices.ContainsFunc(frame[size:], t.isSymbolic) {
		t.inlining, t.inlineLimit = true, t.Operations()+maxInlined
		code, err := t.Invoke(index, result, size)
		if t.inlining = false; !errors.Is(err, errDynamic) {
			return code, err
		}
		t.dynamic[index] = true
		t.DropEffects(effects)
	}
	entry, err := t.linker.Add(index)
	if err != nil {
		return 0, err
	}
	for i, v := range t.Call(t.reached, int(entry), slices.Clone(frame), int(size)) {
		if err := t.write(result+uint64(i)*wasm.ElementSize, v); err != nil {
			return 0, err
		}
	}
	return 0, t.setStack(stack)
}

func (t *tracer) isSymbolic(v program.Value) bool { return v != program.Undefined && !t.IsConstant(v) }

func (t *tracer) appendElements(values []program.Value, address, count uint64) ([]program.Value, error) {
	t.steps += int64(count)
	for i := range count {
		v, err := t.read(address + i*wasm.ElementSize)
		if err != nil {
			return values, err
		}
		values = append(values, v)
	}
	return values, nil
}
