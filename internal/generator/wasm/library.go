package wasm

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"slices"

	"github.com/gnitro/gnitro/internal/generator/field"
)

// In a module's memory, a field element is a signed 32-bit value, 32 bits of flags, and then its limbs.
const (
	ElementSize = 40
	LimbsOffset = 8

	isLong       = 1 << 31 // The limbs hold the value.
	isMontgomery = 1 << 30 // The limbs are in Montgomery form.
)

// The library is circom's field arithmetic. It is the first functions that a module defines, and its
// constants and scratch lie from just after the stack pointer, which is at address 0, to libraryEnd.
const (
	libraryFunctions = 81
	libraryStart     = 4
	libraryEnd       = 1952
)

// libraryDigests are those of circom 2.0.0 to 2.2.3.
var libraryDigests = map[*field.Field]string{
	field.BN254:    "7f5cc5f76283dc1933b72bcef24a217dd218ae6903d5f3731908cad0f82d154d",
	field.BLS12381: "717e5a59e959eca58706e00eb145c4cc8ec371fa0892d01eaa534d869375c108",
}

// reserveDigest is that of the function that reserves a frame on the stack, and grows memory for it.
const reserveDigest = "9aad2a58392d72a8dc9fdd843daab9c90798acaff44760a803a6091ae5455a29"

// Routine is what a function of the library does.
type Routine uint8

// Their arguments are addresses of elements, unless a comment says otherwise.
const (
	Other     Routine = iota // It is not the library's.
	Internal                 // It is the library's, and only the library calls it.
	Operator                 // (result, x, y) or (result, x).
	Copy                     // (result, x).
	IsTrue                   // (x), which returns 0 or 1.
	ToInt                    // (x), which returns the low 32 bits of its signed value.
	Reserve                  // (number of bytes), which returns where the stack ended before.
	Normalize                // (x), which changes how x is stored, but not its value.
	CopyLimbs                // (x, result), with the addresses of their limbs.
	Shorten                  // Those with which setInputSignal finds out whether a value fits 32 bits.
)

var (
	routines  = map[int64]Routine{0: CopyLimbs, 1: Shorten, 33: Copy, 35: IsTrue, 39: Normalize, 43: ToInt, 46: Shorten}
	operators = map[int64]field.Op{
		41: field.Neg, 44: field.Add, 45: field.Sub, 48: field.Eq, 49: field.Neq, 50: field.Gt, 51: field.Geq, 52: field.Lt,
		53: field.Leq, 54: field.Mul, 55: field.Idiv, 56: field.Mod, 58: field.Div, 59: field.Pow, 68: field.Shl, 69: field.Shr,
		71: field.Band, 73: field.Bor, 75: field.Bxor, 77: field.Bnot, 78: field.Land, 79: field.Lor, 80: field.Lnot,
	}
)

// Library tells the calls of circom's arithmetic from others.
type Library struct {
	Field          *field.Field
	first, reserve int64
}

// Library checks that a module's arithmetic is circom's own, instruction by instruction. Old files have no
// names, and a name would prove nothing.
func (m *Module) Library() (*Library, error) {
	f, err := field.Of(m.Prime)
	if err != nil {
		return nil, err
	}
	if m.hasStart {
		return nil, errors.New("it has a start function")
	}
	end := m.Imports + libraryFunctions
	constants := make([]byte, libraryEnd-libraryStart)
	m.Read(constants, libraryStart)
	if len(m.Functions) < end || m.digest(m.Functions[m.Imports:end], constants) != libraryDigests[f] {
		return nil, errors.New("its field arithmetic is not that of circom 2.0.0 to 2.2.3")
	}
	reserve := slices.IndexFunc(m.Functions[end:], func(f Function) bool { return m.digest([]Function{f}, nil) == reserveDigest })
	if reserve < 0 {
		return nil, errors.New("its stack is not that of circom 2.0.0 to 2.2.3")
	}
	return &Library{Field: f, first: int64(m.Imports), reserve: int64(end + reserve)}, nil
}

// digest hashes code and data. Calls are numbered from the first defined function, and all imports alike,
// because versions differ in how many there are.
func (m *Module) digest(functions []Function, data []byte) string {
	data = slices.Clone(data)
	for _, f := range functions {
		code, _, err := f.Instructions()
		if err != nil {
			return err.Error()
		}
		data = append(data, byte(f.Parameters), byte(f.Results))
		for _, in := range code {
			if in.Opcode == Call {
				in.Operand = max(in.Operand-int64(m.Imports), -1)
			}
			data = binary.AppendVarint(append(data, byte(in.Opcode)), in.Operand)
		}
	}
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Routine says what a function is. The operator is for an Operator.
func (l *Library) Routine(function uint32) (Routine, field.Op) {
	position := int64(function) - l.first
	if op, found := operators[position]; found {
		return Operator, op
	} else if routine, found := routines[position]; found {
		return routine, 0
	}
	switch {
	case int64(function) == l.reserve:
		return Reserve, 0
	case position >= 0 && position < libraryFunctions:
		return Internal, 0
	}
	return Other, 0
}

// Element returns the integer that an element in memory stands for. It is not ok unless that is below p.
func (l *Library) Element(data []byte) (x field.Element, ok bool) {
	flags := binary.LittleEndian.Uint32(data[4:])
	if flags&isLong == 0 {
		return l.Field.FromInt(int64(int32(binary.LittleEndian.Uint32(data)))), true
	}
	x = field.FromBytes(data[LimbsOffset:])
	if ok = x.Less(&l.Field.Modulus); ok && flags&isMontgomery != 0 {
		l.Field.FromMontgomery(&x, &x)
	}
	return x, ok
}

// SelfPowerFactor is what the library multiplies the base of a power by, if the exponent is at the same address, as in
// x ** x. It converts both in place, and so reads a plain base as if it were in Montgomery form. The C++ generator
// does not do that, but a witness here is the .wasm's.
func SelfPowerFactor(f *field.Field) (factor field.Element) {
	f.FromMontgomery(&factor, &field.Element{1})
	return factor
}
