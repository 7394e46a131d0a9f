package bytecode

import (
	"github.com/gnitro/gnitro/internal/generator/field"
	"github.com/gnitro/gnitro/internal/generator/wasm"
)

// runElements runs instructions on elements, and returns the position of the first that is of another kind. This
// loop has most of a call's time, and most of its operands are counters, so it handles small numbers itself.
func (p *Interpreter) runElements(r *Frame, pc int) (int, error) {
	code, memory := p.image.Code, p.memory
	for {
		in := &code[pc]
		if in.Op >= Nop {
			if in.Op != Jump || p.untilPoll <= 0 {
				return pc, nil
			}
			p.untilPoll--
			pc = int(in.X)
			continue
		}
		at := uint(r.position(in.A))
		if at >= uint(len(memory)) {
			return pc, p.reach(uint64(at))
		}
		x := &memory[at]
		switch in.Op {
		case Operator:
			to, other := uint(r.position(in.D)), uint(r.position(in.B))
			if to >= uint(len(memory)) || other >= uint(len(memory)) {
				return pc, p.reach(uint64(max(to, other)))
			}
			z, y := &memory[to], &memory[other]
			if (x[0]|y[0])>>32|x[1]|x[2]|x[3]|y[1]|y[2]|y[3] == 0 {
				if value, ok := applySmall(field.Op(in.Variant), x[0], y[0]); ok {
					z[0], z[1], z[2], z[3] = value, 0, 0, 0
					break
				}
			}
			if !p.apply(field.Op(in.Variant), z, x, y) {
				return pc, ErrFailed
			}
		case Copy:
			to := uint(r.position(in.D))
			if to >= uint(len(memory)) {
				return pc, p.reach(uint64(to))
			}
			z := &memory[to]
			z[0], z[1], z[2], z[3] = x[0], x[1], x[2], x[3]
		case Index:
			index := uint32(x[0])
			if !x.IsUint64() {
				signed, _ := p.field.Int(x)
				if index = uint32(signed); IsUndefined(x) {
					return pc, ErrUndefined
				}
			}
			value := index*uint32(in.X) + r.low(in.B)
			if r.Set(in.D, uint64(value)); value < p.bottom && in.Variant == IsAddress {
				return pc, ErrUndefined
			}
		case JumpIfFalse, JumpIfTrue:
			if IsUndefined(x) {
				return pc, ErrUndefined
			} else if x.IsZero() == (in.Op == JumpIfFalse) {
				pc = int(in.X)
				continue
			}
		default:
			return pc + 1, p.copyMany(r, in)
		}
		pc++
	}
}

// applySmall takes numbers below 2^32. It is not ok for what it leaves to the field.
func applySmall(op field.Op, x, y uint64) (value uint64, ok bool) {
	switch op {
	case field.Add:
		return x + y, true
	case field.Sub:
		return x - y, x >= y
	case field.Mul:
		return x * y, true
	case field.Lt:
		return (x - y) >> 63, true
	case field.Gt:
		return (y - x) >> 63, true
	case field.Leq:
		return (x - y - 1) >> 63, true
	case field.Geq:
		return (y - x - 1) >> 63, true
	case field.Eq:
		return ((x ^ y) - 1) >> 63, true
	}
	return 0, false
}

// apply is not ok where the .wasm would or might trap.
func (p *Interpreter) apply(op field.Op, z, x, y *field.Element) (ok bool) {
	switch {
	case (op == field.Idiv || op == field.Mod) && (y.IsZero() || IsUndefined(y)):
		return false
	case IsUndefined(x) || IsUndefined(y):
		*z = Undefined
	case op == field.Pow && x == y:
		base := wasm.SelfPowerFactor(p.field)
		p.field.Apply(field.Mul, &base, &base, x)
		p.field.Apply(op, z, &base, y)
	default:
		p.field.Apply(op, z, x, y)
	}
	return true
}

// copyMany runs a Fill or a CopyRange.
func (p *Interpreter) copyMany(r *Frame, in *Instruction) error {
	to, from, count := r.position(in.D), r.position(in.A), uint32(in.X)
	if in.Op == CopyRange {
		count = r.low(in.B)
	}
	if err := p.reach(uint64(max(to, from)) + uint64(count)); err != nil {
		return err
	}
	p.untilPoll -= int(count / 16)
	target, source := p.memory[to:to+count], p.memory[from:from+count]
	switch {
	case in.Op == Fill:
		value := p.memory[from]
		for i := range target {
			target[i] = value
		}
		return nil
	case from < to && to < from+count:
		// The .wasm copies one element after another, and so repeats the first ones.
		for i := range target {
			target[i] = source[i]
		}
	default:
		copy(target, source)
	}
	r[uint8(in.D.Register)] += uint64(count) * wasm.ElementSize
	r[uint8(in.A.Register)] += uint64(count) * wasm.ElementSize
	r[uint8(in.B.Register)] = 0
	return nil
}
