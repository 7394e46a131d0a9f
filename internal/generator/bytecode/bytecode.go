// Package bytecode translates a generator's WebAssembly into register code in which each call of circom's field
// library is one instruction. The tracer runs that on symbolic values, and an Interpreter on real ones.
package bytecode

import "github.com/gnitro/gnitro/internal/generator/wasm"

// Registers is how many a function may use. Register 0 is always 0, and a function's locals follow it.
const Registers = 256

// Operand is a register's value plus an offset. For an operation on elements, that is an element's address.
type Operand struct {
	Register uint32
	Offset   int32
}

// Frame has a function's registers. They are wide for the hashes of the inputs' names.
type Frame [Registers]uint64

// Value leaves the high half of a register as it is.
func (f *Frame) Value(o Operand) uint64 {
	r := f[uint8(o.Register)]
	return r&^(1<<32-1) | uint64(uint32(r)+uint32(o.Offset))
}

// Set writes to an operand's register.
func (f *Frame) Set(o Operand, value uint64) { f[uint8(o.Register)] = value }

// Instruction has no padding, so that a list of them can be stored as it lies in memory.
type Instruction struct {
	Op      Op
	Variant uint16
	X       int32
	D, A, B Operand
}

// Op says what an instruction does. In the comments, [A] is the element at address A, and "D =" sets D's register.
type Op uint16

// The operations on elements come first.
const (
	Operator    Op = iota // [D] = [A] op [B]. Variant is a field.Op.
	Copy                  // [D] = [A].
	Fill                  // X elements from [D] on are set to [A].
	CopyRange             // B elements from [D] on are set to those from [A] on. D and A advance, and B becomes 0.
	Index                 // D = toInt([A])·X + B. Variant may be IsAddress.
	JumpIfFalse           // Go to X if [A] is 0. The two ways meet again at B's offset. Variant may be IsAssert.
	JumpIfTrue            // The same, if [A] is not 0.

	Nop
	Move          // D = A.
	MulAdd        // D = A·X + B. Variant may be IsAddress.
	Integer       // D = A op B. Variant is a wasm.Opcode.
	Load          // D = memory at A. Variant is a wasm.Opcode.
	Store         // Memory at A = B. Variant is a wasm.Opcode.
	GetStack      // D = the stack pointer.
	SetStack      // The stack pointer = A.
	Reserve       // D = the stack pointer, which then grows by A.
	Jump          // Go to X.
	JumpIfZero    // Go to X if A is 0.
	JumpIfNonZero // Go to X if A is not 0.
	Call          // D = function X of A and B.
	CallIndirect  // D = the table's function number B, of A.
	Return        // A is the result.
	PrintError    // The host appends the message buffer to its error.
	Raise         // The host ends the run with the code A.
	Trap
	Enter // Linked code starts with it. The function has X parameters, and Variant locals.
)

const (
	// IsAddress marks a sum with a local, which is how circom finds an element of an array.
	IsAddress = 1
	// IsAssert marks a jump over code that does nothing but fail.
	IsAssert = 1
)

// Function is one function's code. The parameters are in the registers from 1 on.
type Function struct {
	Code       []Instruction
	Parameters int
	Locals     int // Parameters included.
	HasFrame   bool
}

// IsPure reports whether f is a function of circom's, and not a template or a helper. Such a function takes the
// address and the size of its result, finds its arguments above the stack pointer, and touches no signal.
func (f *Function) IsPure() bool { return f.HasFrame && f.Parameters == 2 }

// Compute is the arithmetic of an Integer instruction. It is not ok where WebAssembly would trap.
func (in *Instruction) Compute(a, b uint64) (result uint64, ok bool) {
	truth := func(holds bool) (uint64, bool) {
		if holds {
			return 1, true
		}
		return 0, true
	}
	switch wasm.Opcode(in.Variant) {
	case wasm.I32Eq, wasm.I64Eq:
		return truth(a == b)
	case wasm.I32Ne:
		return truth(a != b)
	case wasm.I32LtU:
		return truth(a < b)
	case wasm.I32GtU:
		return truth(a > b)
	case wasm.I32LeU:
		return truth(a <= b)
	case wasm.I32GeU:
		return truth(a >= b)
	case wasm.I64Or:
		return a | b, true
	case wasm.I64Shl:
		return a << (b % 64), true
	}
	x, y := uint32(a), uint32(b)
	switch op := wasm.Opcode(in.Variant); {
	case op == wasm.I32Sub:
		x -= y
	case op == wasm.I32Mul:
		x *= y
	case op == wasm.I32DivU && y != 0:
		x /= y
	case op == wasm.I32RemU && y != 0:
		x %= y
	case op == wasm.I32And:
		x &= y
	case op == wasm.I32Or:
		x |= y
	case op == wasm.I32Shl:
		x <<= y % 32
	case op == wasm.I32ShrU:
		x >>= y % 32
	case op != wasm.I32WrapI64:
		return 0, false
	}
	return uint64(x), true
}
