package trace

import (
	"errors"
	"fmt"

	"github.com/gnitro/gnitro/internal/generator/bytecode"
	"github.com/gnitro/gnitro/internal/generator/field"
	"github.com/gnitro/gnitro/internal/generator/program"
	"github.com/gnitro/gnitro/internal/generator/wasm"
)

// frame is a function's activation.
type frame struct {
	*bytecode.Function
	index uint32
	pc    int // Of the call or the assert that it is in.
	site  int // The number of the stack of calls that leads to it, or 0 if that is not known yet.

	// The high half of an address may hold a Value, which is added to the low half. See indexed.go.
	bytecode.Frame
}

// toEnd is a position that no code reaches.
const toEnd = -1

func (t *tracer) Invoke(index uint32, arguments ...uint64) (uint64, error) {
	function, err := t.module.Function(index)
	switch {
	case err != nil:
		return 0, err
	case t.depth == maxDepth:
		return 0, fmt.Errorf("its calls nest more than %d deep", maxDepth)
	case t.depth == len(t.frames):
		t.frames = append(t.frames, new(frame))
	}
	f := t.frames[t.depth]
	f.Function, f.index, f.site = function, index, 0
	clear(f.Frame[:1+function.Locals])
	copy(f.Frame[1:1+function.Parameters], arguments)
	t.depth++
	result, err := t.execute(f, 0, toEnd)
	t.depth--
	return result, err
}

// execute runs a frame from one position until it returns or comes to another.
func (t *tracer) execute(f *frame, pc, end int) (result uint64, err error) {
	for code := f.Code; pc != end && err == nil; {
		in := &code[pc]
		pc++
		if t.steps++; t.steps >= t.nextPoll {
			if err := t.poll(); err != nil {
				return 0, err
			}
		}
		switch a := f.Value(in.A); in.Op {
		case bytecode.Operator:
			err = t.operate(field.Op(in.Variant), f.Value(in.D), a, f.Value(in.B))
		case bytecode.Copy:
			var v program.Value
			if v, err = t.read(a); err == nil {
				err = t.write(f.Value(in.D), v)
			}
		case bytecode.Fill, bytecode.CopyRange:
			err = t.copyMany(f, in)
		case bytecode.Index:
			if a, err = t.toInt(a); err == nil {
				f.Set(in.D, t.mulAdd(a, in.X, f.Value(in.B)))
			}
		case bytecode.JumpIfFalse, bytecode.JumpIfTrue:
			pc, err = t.branch(f, pc-1)
		case bytecode.Move:
			f.Set(in.D, a)
		case bytecode.MulAdd:
			f.Set(in.D, t.mulAdd(a, in.X, f.Value(in.B)))
		case bytecode.Jump:
			pc = int(in.X)
		case bytecode.JumpIfZero, bytecode.JumpIfNonZero:
			if err = concrete(a); (a == 0) == (in.Op == bytecode.JumpIfZero) {
				pc = int(in.X)
			}
		case bytecode.Call, bytecode.CallIndirect:
			f.pc = pc - 1
			result, err = t.call(in, a, f.Value(in.B))
			f.Set(in.D, result)
		case bytecode.Return:
			if end != toEnd {
				return 0, errors.New("a template returns under a condition that depends on the input")
			}
			return a, nil
		default:
			err = t.executeInteger(f, in, a)
		}
	}
	return 0, err
}

var errSymbolic = errors.New("an index that depends on the input is used for more than an address")

func concrete(value uint64) error {
	if symbolOf(value) != program.Undefined {
		return errSymbolic
	}
	return nil
}

// executeInteger has the instructions that need no element and do not jump.
func (t *tracer) executeInteger(f *frame, in *bytecode.Instruction, a uint64) error {
	switch b := f.Value(in.B); in.Op {
	case bytecode.Integer:
		// Only the search for an input's name has 64-bit values.
		if op := wasm.Opcode(in.Variant); t.hasIndexed && op != wasm.I32WrapI64 && concrete(a|b) != nil {
			return errSymbolic
		}
		result, ok := in.Compute(a, b)
		if f.Set(in.D, result); ok {
			return nil
		}
	case bytecode.Load, bytecode.Store:
		return t.access(f, in)
	case bytecode.GetStack:
		f.Set(in.D, uint64(t.stack))
		return nil
	case bytecode.SetStack:
		return t.setStack(uint32(a))
	case bytecode.Reserve:
		f.Set(in.D, uint64(t.stack))
		return t.setStack(t.stack + uint32(a))
	case bytecode.PrintError:
		return t.host.PrintError()
	case bytecode.Raise:
		return t.host.Raise(uint32(a))
	}
	return errors.New("it traps")
}

func (t *tracer) operate(op field.Op, to, a, b uint64) error {
	x, err := t.read(a)
	if err != nil {
		return err
	}
	y, err := t.read(b)
	if err != nil {
		return err
	}
	if t.forks != nil && (x == program.Undefined || y == program.Undefined) {
		return errOutOfRange
	}
	if (op == field.Idiv || op == field.Mod) && (!y.IsSmall() || y == program.Zero) {
		t.require(y, "an integer division by zero")
	}
	if op == field.Pow && (a == b || symbolOf(a|b) != program.Undefined) {
		x = t.Select(t.isSame(a, b), t.Apply(field.Mul, x, t.Constant(wasm.SelfPowerFactor(t.module.Field))), x)
	}
	return t.write(to, t.Apply(op, x, y))
}

func (t *tracer) copyMany(f *frame, in *bytecode.Instruction) error {
	to, from, count, stride := f.Value(in.D), f.Value(in.A), uint64(in.X), uint64(0)
	if in.Op == bytecode.CopyRange {
		count, stride = f.Value(in.B), wasm.ElementSize
	}
	if count > uint64(len(t.cells)) {
		return errOutOfRange
	}
	for range count {
		v, err := t.read(from)
		if err == nil {
			err = t.write(to, v)
		}
		if t.steps++; err == nil && t.steps >= t.nextPoll {
			err = t.poll()
		}
		if err != nil {
			return err
		}
		to, from = to+wasm.ElementSize, from+stride
	}
	if in.Op == bytecode.CopyRange {
		f.Set(in.D, to)
		f.Set(in.A, from)
		f.Set(in.B, 0)
	}
	return nil
}
