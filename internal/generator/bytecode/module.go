package bytecode

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/gnitro/gnitro/internal/generator/field"
	"github.com/gnitro/gnitro/internal/generator/wasm"
)

// maxMemory leaves room for a stack below memoryBase.
const maxMemory = 3 << 30

// Module is a generator with its memory, for one run. It translates its functions as they are needed.
type Module struct {
	*wasm.Module
	*wasm.Library
	Layout
	Memory []byte

	translated []*Function
}

// Layout has addresses in a module's memory.
type Layout struct {
	Shared              uint32 // The element through which values come and go.
	Signals, SignalsEnd uint32
	Buffer, BufferEnd   uint32 // For messages, with its cursor.
	Stack               uint32 // It grows upwards from here.
}

// Open refuses a generator whose field library is not circom's.
func Open(source *wasm.Module) (*Module, error) {
	library, err := source.Library()
	if err != nil {
		return nil, err
	}
	size := int64(source.Pages) * wasm.PageSize
	if size == 0 || size > maxMemory {
		return nil, fmt.Errorf("its memory has %d MiB, and the limit for compiling is %d", size>>20, maxMemory>>20)
	}
	m := &Module{Module: source, Library: library, Memory: make([]byte, size), translated: make([]*Function, len(source.Functions))}
	for _, s := range m.Data {
		if int64(s.Address)+int64(len(s.Bytes)) > size {
			return nil, errors.New("some of its data lies outside its memory")
		}
		copy(m.Memory[s.Address:], s.Bytes)
	}
	return m, m.findLayout()
}

// findLayout takes the addresses from the exported functions that use them.
func (m *Module) findLayout() (failure error) {
	constant := func(export string, position int) uint32 {
		value, err := m.Constant(export, position)
		failure = cmp.Or(failure, err)
		return value
	}
	m.Layout = Layout{
		Shared:  constant("getSharedRWMemoryStart", 0) - wasm.LimbsOffset,
		Signals: constant("getWitness", 3), SignalsEnd: constant("init", 6),
		Buffer: constant("getMessageChar", 0), BufferEnd: constant("getMessageChar", 3) + constant("getMessageChar", 1),
		Stack: binary.LittleEndian.Uint32(m.Memory),
	}
	if failure == nil && (m.Signals >= m.SignalsEnd || m.SignalsEnd > m.Stack || int64(m.Stack) > int64(len(m.Memory))) {
		return errors.New("its memory is not laid out as circom does it")
	}
	return failure
}

// Function returns a function that the module defines outside its library.
func (m *Module) Function(index uint32) (*Function, error) {
	if int64(index) >= int64(len(m.Functions)) {
		return nil, fmt.Errorf("it has no function %d", index)
	}
	if m.translated[index] == nil {
		f, err := m.translate(index)
		if err != nil {
			return nil, fmt.Errorf("in function %d, %w", index, err)
		}
		m.translated[index] = f
	}
	return m.translated[index], nil
}

// ElementAt returns the element that memory holds at the start. It is not ok unless there is one.
func (m *Module) ElementAt(address uint64) (x field.Element, ok bool) {
	if address+wasm.ElementSize > uint64(len(m.Memory)) {
		return x, false
	}
	return m.Element(m.Memory[address:])
}

// IntegerAt returns the bytes that a Load or a Store uses, or nil if they are outside memory.
func (m *Module) IntegerAt(in *Instruction, address uint64) Bytes {
	size := uint64(4)
	switch wasm.Opcode(in.Variant) {
	case wasm.I32Load8U, wasm.I32Store8:
		size = 1
	case wasm.I64Load, wasm.I64Store:
		size = 8
	}
	if address > uint64(len(m.Memory))-size {
		return nil
	}
	return m.Memory[address : address+size]
}

// Bytes are a little-endian integer.
type Bytes []byte

// Get reads it.
func (b Bytes) Get() uint64 {
	if len(b) == 4 {
		return uint64(binary.LittleEndian.Uint32(b))
	}
	var padded [8]byte
	copy(padded[:], b)
	return binary.LittleEndian.Uint64(padded[:])
}

// Set writes the low bytes of a value.
func (b Bytes) Set(value uint64) {
	if len(b) == 4 {
		binary.LittleEndian.PutUint32(b, uint32(value))
		return
	}
	copy(b, binary.LittleEndian.AppendUint64(make([]byte, 0, 8), value))
}
