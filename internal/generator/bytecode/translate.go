package bytecode

import (
	"errors"
	"fmt"
	"math"

	"github.com/gnitro/gnitro/internal/generator/wasm"
)

// translator keeps its first error.
type translator struct {
	Function
	module     *Module
	results    int
	setsInputs bool
	err        error

	stack       []term
	busy        [Registers]bool
	blocks      []block
	lastLabel   int
	unreachable bool

	// A test of an element, and negations, wait here for the jump that follows them.
	test    *Operand
	negated bool
}

func (m *Module) translate(index uint32) (*Function, error) {
	source := &m.Functions[index]
	code, locals, err := source.Instructions()
	if err != nil {
		return nil, err
	}
	if locals += uint64(source.Parameters); locals > Registers/2 || source.Results > 1 {
		return nil, errors.New("there are more locals or results than circom uses")
	}
	t := translator{
		Function: Function{Parameters: source.Parameters, Locals: int(locals)},
		module:   m, results: source.Results, setsInputs: index == m.Exports["setInputSignal"], blocks: []block{{}},
	}
	for i, in := range code {
		if t.err != nil || len(t.blocks) == 0 {
			break
		}
		t.instruction(in, code[i+1:])
	}
	if len(t.blocks) > 0 {
		t.fail(errors.New("the code has no end"))
	}
	return &t.Function, t.err
}

func (t *translator) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

func (t *translator) emit(in Instruction) { t.Code = append(t.Code, in) }

// jumpFollows reports whether code begins with a conditional jump, perhaps after a negation.
func jumpFollows(code []wasm.Instruction) bool {
	if len(code) > 0 && code[0].Opcode == wasm.I32Eqz {
		code = code[1:]
	}
	return len(code) > 0 && (code[0].Opcode == wasm.If || code[0].Opcode == wasm.BrIf)
}

func (t *translator) instruction(in wasm.Instruction, rest []wasm.Instruction) {
	switch op := in.Opcode; op {
	case wasm.Nop, wasm.I64ExtendU:
	case wasm.I32Const, wasm.I64Const:
		if t.push(constant(int32(in.Operand))); op == wasm.I64Const && uint64(in.Operand) > math.MaxInt32 {
			t.fail(errors.New("there is a 64-bit constant"))
		}
	case wasm.LocalGet, wasm.LocalSet, wasm.LocalTee:
		t.local(in)
	case wasm.Drop:
		t.busy[t.pop().register] = false
	case wasm.I32Add:
		t.add()
	case wasm.I32Sub:
		t.subtract()
	case wasm.I32Mul:
		t.multiply()
	case wasm.I32Eqz, wasm.I64Eqz, wasm.I32WrapI64:
		if op == wasm.I32Eqz && jumpFollows(rest) {
			t.negated = !t.negated
			return
		} else if op != wasm.I32WrapI64 {
			op = wasm.I64Eq
		}
		t.push(constant(0))
		t.integer(op)
	case wasm.I32Load, wasm.I64Load, wasm.I32Load8U, wasm.I32Store, wasm.I64Store, wasm.I32Store8:
		t.access(in)
	case wasm.Block, wasm.Loop, wasm.If:
		t.begin(in)
		t.negated = false
	case wasm.Else:
		t.otherwise()
	case wasm.End:
		t.end()
	case wasm.BrIf:
		t.branch(in.Operand, t.condition(true))
		t.negated = false
	case wasm.Br:
		t.branch(in.Operand, Instruction{Op: Jump})
		t.unreachable = true
	case wasm.Return:
		t.emit(Instruction{Op: Return, A: t.operands(t.results)[0]})
		t.unreachable = true
	case wasm.Unreachable:
		t.emit(Instruction{Op: Trap})
		t.unreachable = true
	case wasm.Call:
		t.call(uint32(in.Operand), rest)
	case wasm.CallIndirect:
		t.callIndirect(in.Operand)
	default:
		if _, known := (&Instruction{Variant: uint16(op)}).Compute(1, 1); !known {
			t.fail(fmt.Errorf("there is an instruction that circom does not emit there: %#x", byte(op)))
		}
		t.integer(op)
	}
}

func (t *translator) local(in wasm.Instruction) {
	if in.Operand >= int64(t.Locals) {
		t.fail(errors.New("a local does not exist"))
		return
	}
	register := uint32(in.Operand + 1)
	if in.Opcode != wasm.LocalGet {
		t.setLocal(register)
	}
	if in.Opcode != wasm.LocalSet {
		t.push(term{register: register, scale: 1})
	}
}

// access translates a load or a store. The stack pointer is at address 0.
func (t *translator) access(in wasm.Instruction) {
	isStore, count := in.Opcode >= wasm.I32Store, 1
	if isStore {
		count = 2
	}
	o := t.operands(count)
	o[0].Offset += int32(in.Operand)
	switch isStackPointer := o[0] == (Operand{}); {
	case isStackPointer && in.Opcode == wasm.I32Load:
		t.produce(Instruction{Op: GetStack})
	case isStackPointer && in.Opcode == wasm.I32Store:
		t.emit(Instruction{Op: SetStack, A: o[1]})
	case isStore:
		t.emit(Instruction{Op: Store, Variant: uint16(in.Opcode), A: o[0], B: o[1]})
	default:
		t.produce(Instruction{Op: Load, Variant: uint16(in.Opcode), A: o[0]})
	}
}
