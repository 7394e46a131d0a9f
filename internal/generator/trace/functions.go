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
	} else if symbolOf(result) != program.Undefined {
		return t.callIntoIndexed(index, result, size)
	}
	frame, err := t.appendElements(t.saved[:0], result, size)
	if err == nil {
		frame, err = t.appendArguments(frame)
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
	if err := t.setStack(stack); err != nil {
		return 0, err
	}
	return 0, t.writeElements(result, t.Call(t.reached, int(entry), slices.Clone(frame), int(size)))
}

// callIntoIndexed is for a[i] = f(x), where i depends on the input. The result goes to the stack first, below the arguments.
func (t *tracer) callIntoIndexed(index uint32, result, size uint64) (uint64, error) {
	stack := t.stack
	values, err := t.appendArguments(make([]program.Value, size))
	if err == nil {
		err = t.writeElements(uint64(stack), values)
	}
	if err == nil {
		err = t.setStack(stack + uint32(size)*wasm.ElementSize)
	}
	if err == nil {
		_, err = t.callFunction(index, uint64(stack), size)
	}
	if err == nil {
		values, err = t.appendElements(values[:0], uint64(stack), size)
	}
	if err == nil {
		err = t.setStack(stack)
	}
	if err != nil {
		return 0, err
	}
	return 0, t.writeElements(result, values)
}

// appendArguments takes all that has been written above the stack pointer.
func (t *tracer) appendArguments(values []program.Value) ([]program.Value, error) {
	return t.appendElements(values, uint64(t.stack), uint64(max(t.top, t.stack)-t.stack)/wasm.ElementSize)
}

func (t *tracer) writeElements(address uint64, values []program.Value) error {
	for i, v := range values {
		if err := t.write(address+uint64(i)*wasm.ElementSize, v); err != nil {
			return err
		}
	}
	return nil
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
