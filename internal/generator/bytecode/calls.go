package bytecode

import (
	"errors"
	"fmt"

	"github.com/gnitro/gnitro/internal/generator/wasm"
)

func (t *translator) call(index uint32, rest []wasm.Instruction) {
	if int64(index) >= int64(len(t.module.Functions)) || t.module.Functions[index].Parameters > 3 {
		t.fail(fmt.Errorf("function %d is called, which does not exist or has too many parameters", index))
		return
	}
	callee := &t.module.Functions[index]
	o := t.operands(callee.Parameters)
	switch routine, op := t.module.Routine(index); {
	case callee.Import != "":
		t.callHost(callee, o[0])
	case routine == wasm.Operator:
		if op.IsUnary() {
			o[2] = o[1]
		}
		t.emit(Instruction{Op: Operator, Variant: uint16(op), D: o[0], A: o[1], B: o[2]})
	case routine == wasm.Copy:
		t.copy(o[0], o[1])
	case routine == wasm.CopyLimbs:
		o[0].Offset, o[1].Offset = o[0].Offset-wasm.LimbsOffset, o[1].Offset-wasm.LimbsOffset
		t.copy(o[1], o[0])
	case routine == wasm.IsTrue && jumpFollows(rest):
		t.test = &o[0]
	case routine == wasm.Normalize:
	case t.setsInputs && (routine == wasm.ToInt || routine == wasm.Shorten):
		// The answer "it does not fit" makes setInputSignal copy the value as it is.
		if callee.Results > 0 {
			t.push(constant(0))
		}
	case routine == wasm.ToInt:
		t.produce(Instruction{Op: Index, A: o[0], X: 1})
	case routine == wasm.Reserve:
		t.HasFrame = true
		t.produce(Instruction{Op: Reserve, A: o[0]})
	case routine == wasm.Other && callee.Parameters <= 2:
		t.emitCall(Instruction{Op: Call, X: int32(index), A: o[0], B: o[1]}, callee.Type)
	default:
		t.fail(fmt.Errorf("function %d is called as circom does not call it", index))
	}
}

func (t *translator) callIndirect(signature int64) {
	if signature >= int64(len(t.module.Types)) || t.module.Types[signature].Parameters != 1 {
		t.fail(errors.New("an indirect call is not that of a template"))
		return
	}
	o := t.operands(2)
	t.emitCall(Instruction{Op: CallIndirect, A: o[0], B: o[1]}, t.module.Types[signature])
}

// emitCall gives every call a register for its result, so that none writes to register 0.
func (t *translator) emitCall(in Instruction, signature wasm.Type) {
	if t.produce(in); signature.Results == 0 {
		t.busy[t.pop().register] = false
	}
}

func (t *translator) callHost(callee *wasm.Function, argument Operand) {
	switch callee.Import {
	case "runtime.exceptionHandler":
		t.emit(Instruction{Op: Raise, A: argument})
	case "runtime.printErrorMessage":
		t.emit(Instruction{Op: PrintError})
	case "runtime.writeBufferMessage", "runtime.showSharedRWMemory", "runtime.printDebug":
	default:
		t.fail(fmt.Errorf("%q is called, which is not circom's", callee.Import))
	}
}

// copy merges the run of copies of one constant with which circom clears an array.
func (t *translator) copy(to, from Operand) {
	last := t.last()
	if (last.Op == Copy || last.Op == Fill) && from.Register == 0 && to.Register != 0 && last.A == from &&
		to == (Operand{last.D.Register, last.D.Offset + last.X*wasm.ElementSize}) {
		last.Op = Fill
		last.X++
		return
	}
	t.emit(Instruction{Op: Copy, D: to, A: from, X: 1})
}
