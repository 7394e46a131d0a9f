package bytecode

import (
	"errors"
	"slices"

	"github.com/gnitro/gnitro/internal/generator/wasm"
)

// term is an entry of WebAssembly's operand stack: register·scale + offset. circom spells each address out as
// sums and products, which mostly fold into one term and so into no instruction.
type term struct {
	register      uint32
	scale, offset int32
}

func constant(k int32) term { return term{scale: 1, offset: k} }

func (t term) operand() Operand { return Operand{t.register, t.offset} }

// maxOperands bounds the stack, which each assignment to a local searches.
const maxOperands = 1 << 12

func (t *translator) push(value term) {
	if t.stack = append(t.stack, value); len(t.stack) > maxOperands {
		t.fail(errors.New("an expression is nested too deeply"))
	}
}

func (t *translator) pop() term {
	if len(t.stack) <= t.blocks[len(t.blocks)-1].height {
		if !t.unreachable {
			t.fail(errors.New("an instruction lacks an operand"))
		}
		return constant(0)
	}
	top := t.stack[len(t.stack)-1]
	t.stack = t.stack[:len(t.stack)-1]
	return top
}

func (t *translator) isTemporary(register uint32) bool { return int(register) > t.Locals }

// temporary takes a free register. One term refers to it, until an instruction has used that.
func (t *translator) temporary() uint32 {
	free := slices.Index(t.busy[t.Locals+1:], false)
	if free < 0 {
		t.fail(errors.New("an expression has too many indices"))
		return 0
	}
	t.busy[t.Locals+1+free] = true
	return uint32(t.Locals + 1 + free)
}

// assign emits register = value.
func (t *translator) assign(register uint32, value term) {
	in := Instruction{Op: Move, D: Operand{Register: register}, A: value.operand()}
	if value.scale != 1 {
		in.Op, in.A.Offset, in.X, in.B.Offset = MulAdd, 0, value.scale, value.offset
	}
	t.busy[value.register] = false
	t.emit(in)
}

// spill returns a term for the same value in a temporary register.
func (t *translator) spill(value term) term {
	register := t.temporary()
	t.assign(register, value)
	return term{register: register, scale: 1}
}

// operands pops up to three, and returns them in the order in which they were pushed.
func (t *translator) operands(n int) (operands [3]Operand) {
	for i := n - 1; i >= 0; i-- {
		value := t.pop()
		if value.scale != 1 {
			value = t.spill(value)
		}
		operands[i] = value.operand()
	}
	for _, o := range operands {
		t.busy[o.Register] = false
	}
	return operands
}

// produce emits an instruction, and pushes its result.
func (t *translator) produce(in Instruction) {
	in.D = Operand{Register: t.temporary()}
	t.emit(in)
	t.push(term{register: in.D.Register, scale: 1})
}

func (t *translator) integer(op wasm.Opcode) {
	o := t.operands(2)
	t.produce(Instruction{Op: Integer, Variant: uint16(op), A: o[0], B: o[1]})
}

func (t *translator) multiply() {
	y, x := t.pop(), t.pop()
	if x.register == 0 {
		x, y = y, x
	}
	switch {
	case y.register != 0:
		t.push(x)
		t.push(y)
		t.integer(wasm.I32Mul)
	case x.register == 0:
		t.push(constant(x.offset * y.offset))
	default:
		t.push(term{x.register, x.scale * y.offset, x.offset * y.offset})
	}
}

func (t *translator) subtract() {
	y := t.pop()
	if y.register == 0 {
		t.push(constant(-y.offset))
		t.add()
		return
	}
	t.push(y)
	t.integer(wasm.I32Sub)
}

func (t *translator) add() {
	y, x := t.pop(), t.pop()
	if x.register == 0 || x.scale == 1 && y.scale != 1 {
		x, y = y, x
	}
	if y.register == 0 {
		t.push(term{x.register, x.scale, x.offset + y.offset})
		return
	}
	t.push(term{y.register, y.scale, y.offset + x.offset})
	in := Instruction{Op: MulAdd, A: Operand{Register: x.register}, X: x.scale, B: t.operands(1)[0]}
	if !t.isTemporary(in.B.Register) && in.X%wasm.ElementSize == 0 {
		in.Variant = IsAddress
	}
	if last := t.last(); last.Op == Index && last.D.Register == x.register && last.X == 1 && last.B == (Operand{}) {
		in.Op, in.A = Index, last.A
		t.Code = t.Code[:len(t.Code)-1]
	}
	t.busy[x.register] = false
	t.produce(in)
}

// setLocal first saves the local's old value for the terms that refer to it.
func (t *translator) setLocal(register uint32) {
	value := t.pop()
	for i, other := range t.stack {
		if other.register == register {
			t.stack[i] = t.spill(other)
		}
	}
	t.assign(register, value)
}
