package bytecode

import (
	"errors"
	"slices"

	"github.com/gnitro/gnitro/internal/generator/field"
	"github.com/gnitro/gnitro/internal/generator/wasm"
)

// Image is the pure functions that a program calls at run time, in one list of code.
type Image struct {
	Code      []Instruction
	Constants []field.Element // They are the first elements of an Interpreter's memory.
}

// Linker builds an Image.
type Linker struct {
	Image
	module    *Module
	entries   map[uint32]int32 // By function.
	constants map[int32]int32  // By address in the module.

	// For a whole module, memory starts with the signals, and the constants follow them.
	whole         bool
	base          uint32 // The address of memory's first element.
	firstConstant int
}

// NewLinker starts with an empty Image.
func NewLinker(m *Module) *Linker {
	return &Linker{module: m, entries: map[uint32]int32{}, constants: map[int32]int32{}, base: memoryBase}
}

// Add links a function and all that it calls, and returns where its code starts.
func (l *Linker) Add(function uint32) (entry int32, err error) {
	next := len(l.Code)
	if entry, err = l.place(function); err != nil {
		return 0, err
	}
	// Linking a call may append its function.
	for ; next < len(l.Code); next++ {
		linked, err := l.link(l.Code[next])
		if err != nil {
			return 0, err
		}
		l.Code[next] = linked
	}
	return entry, nil
}

func (l *Linker) place(function uint32) (int32, error) {
	if entry, found := l.entries[function]; found {
		return entry, nil
	}
	f, err := l.module.Function(function)
	if err != nil {
		return 0, err
	}
	entry := int32(len(l.Code))
	l.entries[function] = entry
	l.Code = append(l.Code, Instruction{Op: Enter, X: int32(f.Parameters), Variant: uint16(f.Locals)})
	for _, in := range f.Code {
		if slices.Contains([]Op{Jump, JumpIfZero, JumpIfNonZero, JumpIfFalse, JumpIfTrue}, in.Op) {
			in.X += entry + 1
			in.B = Operand{}
		}
		l.Code = append(l.Code, in)
	}
	return entry, nil
}

func (l *Linker) link(in Instruction) (Instruction, error) {
	var err error
	switch in.Op {
	case Operator:
		err = errors.Join(l.relocate(&in.D), l.relocate(&in.A), l.relocate(&in.B))
	case Copy, Fill, CopyRange:
		err = errors.Join(l.relocate(&in.D), l.relocate(&in.A))
	case Index, JumpIfFalse, JumpIfTrue:
		err = l.relocate(&in.A)
	case Call, CallIndirect, Load, Store:
		if l.whole {
			err = l.dropLog(&in)
		} else {
			err = l.keepPure(&in)
		}
		if err == nil && in.Op == Call {
			in.X, err = l.place(uint32(in.X))
		}
	}
	return in, err
}

// dropLog drops a call of a helper that only logs its one argument.
func (l *Linker) dropLog(in *Instruction) error {
	if in.Op != Call {
		return nil
	}
	callee, err := l.module.Function(uint32(in.X))
	if err == nil && !callee.HasFrame && l.module.Functions[in.X].Type == (wasm.Type{Parameters: 1}) {
		in.Op = Nop
	}
	return err
}

// keepPure drops what only builds a message: a call of a helper with no result, and a store to a fixed address.
func (l *Linker) keepPure(in *Instruction) error {
	if in.Op == Call {
		callee, err := l.module.Function(uint32(in.X))
		if err != nil || callee.IsPure() {
			return err
		} else if callee.HasFrame || l.module.Functions[in.X].Results > 0 {
			return errImpure
		}
	} else if in.Op != Store || in.A.Register != 0 {
		return errImpure
	}
	in.Op = Nop
	return nil
}

var errImpure = errors.New("a function reaches beyond its arguments")

// relocate turns an element's address into its distance from the start of an Interpreter's memory.
func (l *Linker) relocate(o *Operand) error {
	if o.Register != 0 {
		o.Offset = int32(uint32(o.Offset) - l.base)
		return nil
	}
	if _, found := l.constants[o.Offset]; !found {
		value, ok := l.module.ElementAt(uint64(uint32(o.Offset)))
		if !ok {
			return errors.New("a constant is outside memory, or not below the prime")
		}
		l.constants[o.Offset] = int32((l.firstConstant + len(l.Constants)) * wasm.ElementSize)
		l.Constants = append(l.Constants, value)
	}
	o.Offset = l.constants[o.Offset]
	return nil
}
