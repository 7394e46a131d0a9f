package wasm

import (
	"encoding/binary"
	"errors"
	"fmt"
)

var errShort = errors.New("it ends too soon")

// reader keeps its first error, and reads zeros from then on.
type reader struct {
	data []byte
	err  error
}

func (r *reader) fail(err error) {
	if r.data = nil; r.err == nil {
		r.err = err
	}
}

func (r *reader) take(n uint32) []byte {
	if uint64(n) > uint64(len(r.data)) {
		r.fail(errShort)
		return nil
	}
	taken := r.data[:n]
	r.data = r.data[n:]
	return taken
}

func (r *reader) byte() byte {
	if taken := r.take(1); len(taken) == 1 {
		return taken[0]
	}
	return 0
}

func (r *reader) unsigned() uint32 {
	value, n := binary.Uvarint(r.data)
	if n <= 0 || value>>32 != 0 {
		r.fail(errors.New("a number is cut short or too large"))
		return 0
	}
	r.data = r.data[n:]
	return uint32(value)
}

// signed reads LEB128 in two's complement, which package binary lacks.
func (r *reader) signed() (value int64) {
	for shift := 0; shift < 64; shift += 7 {
		next := r.byte()
		if next < 0x80 {
			return value | int64(int8(next<<1)>>1)<<shift
		}
		value |= int64(next&0x7f) << shift
	}
	r.fail(errors.New("a number is too large"))
	return 0
}

// bytes reads a length, and as many bytes.
func (r *reader) bytes() []byte { return r.take(r.unsigned()) }

// each reads a count, and calls item as often, or until an error.
func (r *reader) each(item func()) {
	for n := r.unsigned(); n > 0 && r.err == nil; n-- {
		item()
	}
}

// offset reads the constant expression that places a segment.
func (r *reader) offset() uint32 {
	opcode, value, end := Opcode(r.byte()), r.signed(), Opcode(r.byte())
	if opcode != I32Const || end != End {
		r.fail(errors.New("a segment's offset is not a constant"))
	}
	return uint32(value)
}

// Opcode is the first byte of an instruction.
type Opcode byte

// These are the opcodes that circom emits outside its field library.
const (
	Unreachable  Opcode = 0x00
	Nop          Opcode = 0x01
	Block        Opcode = 0x02
	Loop         Opcode = 0x03
	If           Opcode = 0x04
	Else         Opcode = 0x05
	End          Opcode = 0x0b
	Br           Opcode = 0x0c
	BrIf         Opcode = 0x0d
	Return       Opcode = 0x0f
	Call         Opcode = 0x10
	CallIndirect Opcode = 0x11
	Drop         Opcode = 0x1a
	LocalGet     Opcode = 0x20
	LocalSet     Opcode = 0x21
	LocalTee     Opcode = 0x22
	I32Load      Opcode = 0x28
	I64Load      Opcode = 0x29
	I32Load8U    Opcode = 0x2d
	I32Store     Opcode = 0x36
	I64Store     Opcode = 0x37
	I32Store8    Opcode = 0x3a
	MemorySize   Opcode = 0x3f
	MemoryGrow   Opcode = 0x40
	I32Const     Opcode = 0x41
	I64Const     Opcode = 0x42
	I32Eqz       Opcode = 0x45
	I32Eq        Opcode = 0x46
	I32Ne        Opcode = 0x47
	I32LtU       Opcode = 0x49
	I32GtU       Opcode = 0x4b
	I32LeU       Opcode = 0x4d
	I32GeU       Opcode = 0x4f
	I64Eqz       Opcode = 0x50
	I64Eq        Opcode = 0x51
	I32Add       Opcode = 0x6a
	I32Sub       Opcode = 0x6b
	I32Mul       Opcode = 0x6c
	I32DivU      Opcode = 0x6e
	I32RemU      Opcode = 0x70
	I32And       Opcode = 0x71
	I32Or        Opcode = 0x72
	I32Shl       Opcode = 0x74
	I32ShrU      Opcode = 0x76
	I64Or        Opcode = 0x84
	I64Shl       Opcode = 0x86
	I32WrapI64   Opcode = 0xa7
	I64ExtendU   Opcode = 0xad

	lastMemoryAccess Opcode = 0x3e
	lastNumeric      Opcode = 0xc4
)

// NoResult is the Operand of a Block, Loop or If that leaves no value.
const NoResult = 0x40

// Instruction has one Operand: a constant, an index, a memory offset, or a block's type.
type Instruction struct {
	Opcode  Opcode
	Operand int64
}

// Instructions decodes a function. It returns the number of locals beyond the parameters too.
func (f *Function) Instructions() (code []Instruction, locals uint64, err error) {
	r := reader{data: f.body}
	r.each(func() {
		locals += uint64(r.unsigned())
		r.byte()
	})
	code = make([]Instruction, 0, len(r.data)/2)
	for len(r.data) > 0 {
		code = append(code, r.instruction())
	}
	return code, locals, r.err
}

func (r *reader) instruction() Instruction {
	in := Instruction{Opcode: Opcode(r.byte())}
	switch op := in.Opcode; {
	case op == I32Const, op == I64Const:
		in.Operand = r.signed()
	case op >= LocalGet && op <= LocalTee, op >= Block && op <= If, op == Br, op == BrIf, op == Call, op == MemorySize, op == MemoryGrow:
		in.Operand = int64(r.unsigned())
	case op == CallIndirect:
		in.Operand = int64(r.unsigned())
		r.unsigned() // The table.
	case op >= I32Load && op <= lastMemoryAccess:
		r.unsigned() // The alignment.
		in.Operand = int64(r.unsigned())
	case op >= I32Eqz && op <= lastNumeric, op <= Nop, op == Else, op == End, op == Return, op == Drop:
	default:
		r.fail(fmt.Errorf("it has an instruction that circom does not emit: %#x", byte(op)))
	}
	return in
}
