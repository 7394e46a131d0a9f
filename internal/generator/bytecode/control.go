package bytecode

import (
	"errors"
	"slices"

	"github.com/gnitro/gnitro/internal/generator/wasm"
)

// block is a block, loop or if that has not ended yet.
type block struct {
	opcode  wasm.Opcode
	start   int    // For an if, the position of its jump.
	exits   []int  // The jumps to its end.
	height  int    // Of the operand stack.
	result  uint32 // A register, or 0.
	hasElse bool
}

// label makes the next instruction a jump's target, so that it is not merged with the one before.
func (t *translator) label() int32 {
	t.lastLabel = len(t.Code)
	return int32(len(t.Code))
}

// last returns the instruction before the next, if control comes only from there.
func (t *translator) last() *Instruction {
	if len(t.Code) == t.lastLabel {
		return &Instruction{Op: Nop}
	}
	return &t.Code[len(t.Code)-1]
}

// condition pops one, and returns a jump that is taken if its truth is the given one.
func (t *translator) condition(truth bool) Instruction {
	if test := t.test; test != nil {
		if t.test = nil; truth != t.negated {
			return Instruction{Op: JumpIfTrue, A: *test}
		}
		return Instruction{Op: JumpIfFalse, A: *test}
	}
	if truth != t.negated {
		return Instruction{Op: JumpIfNonZero, A: t.operands(1)[0]}
	}
	return Instruction{Op: JumpIfZero, A: t.operands(1)[0]}
}

func (t *translator) begin(in wasm.Instruction) {
	b := block{opcode: in.Opcode}
	// The block may assign to locals on only some of its paths.
	below := t.stack
	if in.Opcode == wasm.If && t.test == nil {
		below = below[:max(len(below)-1, 0)]
	}
	if t.test != nil {
		t.busy[t.test.Register] = true
	}
	for i, value := range below {
		if value.register != 0 && !t.isTemporary(value.register) {
			below[i] = t.spill(value)
		}
	}
	if in.Opcode == wasm.If {
		jump := t.condition(false)
		t.busy[jump.A.Register] = false
		b.start = len(t.Code)
		t.emit(jump)
	} else {
		b.start = int(t.label())
	}
	if in.Operand != wasm.NoResult {
		b.result = t.temporary()
		t.push(term{register: b.result, scale: 1})
	}
	b.height = len(t.stack)
	t.blocks = append(t.blocks, b)
}

// leave ends the straight-line code before an else or an end.
func (t *translator) leave(b *block) {
	if b.result != 0 {
		t.assign(b.result, t.pop())
	}
	for len(t.stack) > b.height {
		t.busy[t.pop().register] = false
	}
	t.unreachable = false
}

func (t *translator) otherwise() {
	b := &t.blocks[len(t.blocks)-1]
	if b.opcode != wasm.If || b.hasElse {
		t.fail(errors.New("an else has no if"))
		return
	}
	t.leave(b)
	b.exits, b.hasElse = append(b.exits, len(t.Code)), true
	t.emit(Instruction{Op: Jump})
	t.Code[b.start].X = t.label()
}

func (t *translator) end() {
	b := t.blocks[len(t.blocks)-1]
	if len(t.blocks) == 1 {
		t.emit(Instruction{Op: Return, A: t.operands(t.results)[0]})
		t.blocks = nil
		return
	}
	t.leave(&b)
	t.blocks = t.blocks[:len(t.blocks)-1]
	if b.opcode == wasm.Loop {
		t.mergeCopyLoop(b.start)
	}
	end := t.label()
	for _, exit := range b.exits {
		t.Code[exit].X = end
		t.setJoin(exit, end)
	}
	if b.opcode == wasm.If {
		if t.setJoin(b.start, end); !b.hasElse {
			t.Code[b.start].X = end
			t.markAssert(b.start)
		}
	}
}

func (t *translator) setJoin(jump int, join int32) {
	if in := &t.Code[jump]; in.Op == JumpIfFalse || in.Op == JumpIfTrue {
		in.B.Offset = join
	}
}

// markAssert looks at the code that a jump skips. An assert's builds a message, and then raises an exception,
// or from circom 2.0.7 on prints the message and returns the exception's code.
func (t *translator) markAssert(jump int) {
	const longest = 3
	body := t.Code[jump+1:]
	ops := make([]Op, min(len(body), longest+1))
	for i := range ops {
		ops[i] = body[i].Op
	}
	if slices.Equal(ops, []Op{Call, Raise}) || slices.Equal(ops, []Op{Call, PrintError, Return}) {
		t.Code[jump].Variant = IsAssert
	}
}

func (t *translator) branch(depth int64, jump Instruction) {
	t.busy[jump.A.Register] = false
	if depth >= int64(len(t.blocks)-1) {
		t.fail(errors.New("a branch leaves its function"))
		return
	}
	switch b := &t.blocks[len(t.blocks)-1-int(depth)]; {
	case b.result != 0, b.opcode == wasm.Loop && jump.Op < Nop:
		t.fail(errors.New("a branch is of a kind that circom does not emit"))
	case b.opcode == wasm.Loop:
		jump.X = int32(b.start)
	default:
		b.exits = append(b.exits, len(t.Code))
	}
	t.emit(jump)
}

// mergeCopyLoop turns the loop with which circom copies an array into one instruction.
func (t *translator) mergeCopyLoop(start int) {
	loop := t.Code[start:]
	if len(loop) != 6 || loop[0].Op != JumpIfZero || loop[1].Op != Copy || loop[5] != (Instruction{Op: Jump, X: int32(start)}) {
		return
	}
	count, to, from := loop[0].A, loop[1].D, loop[1].A
	step := func(o Operand, by int32) Instruction { return Instruction{Op: Move, D: o, A: Operand{o.Register, by}} }
	if loop[2] == step(count, -1) && loop[3] == step(to, wasm.ElementSize) && loop[4] == step(from, wasm.ElementSize) &&
		count != to && count != from && to != from {
		// The jumps stay, since the block around the loop has yet to give the first its target.
		t.Code = append(t.Code[:start+1], Instruction{Op: CopyRange, D: to, A: from, B: count}, loop[5])
	}
}
