package wasm

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math/big"
	"slices"
)

// Version is circom's. Files from before 2.0.8 have only the major number.
type Version struct{ Major, Minor, Patch uint32 }

// Signal is an input of the main component. The inputs' values form one list, in which it takes Size places from
// Offset on. A bus is a Signal, and so is each of its parts, so signals may overlap.
type Signal struct {
	Hash         uint64 // FNV-1a of its name.
	Offset, Size int
}

// maxElementWords is twice what any prime of circom's needs.
const maxElementWords = 16

// readInterface finds what the exported functions would answer. Each has it as constants in its code.
func (m *Module) readInterface() error {
	if _, found := m.Exports["getVersion"]; !found {
		if _, found := m.Exports["getFrLen"]; found {
			return ErrCircom1
		}
		return errors.New("the .wasm is not a witness generator from circom: it exports no getVersion")
	}
	var failure error
	constant := func(export string, position int) uint32 {
		value, err := m.Constant(export, position)
		failure = cmp.Or(failure, err)
		return value
	}
	m.Version.Major = constant("getVersion", 0)
	if _, found := m.Exports["getMinorVersion"]; found {
		m.Version.Minor, m.Version.Patch = constant("getMinorVersion", 0), constant("getPatchVersion", 0)
	}
	m.Wires, m.InputCount = int(constant("getWitnessSize", 0)), int(constant("init", 1))
	prime := make([]byte, 4*min(constant("getFieldNumLen32", 0), maxElementWords))
	m.Read(prime, constant("getRawPrime", 0))
	slices.Reverse(prime)
	m.Prime = new(big.Int).SetBytes(prime)
	if failure == nil {
		failure = m.checkCounts()
	}
	if failure == nil {
		failure = m.readInputs()
	}
	if failure != nil {
		return fmt.Errorf("the .wasm is damaged, or is not from circom 2.0.0 to 2.2.3: %w", failure)
	}
	return nil
}

// checkCounts keeps a small file from claiming a large witness. The data has four bytes for each wire.
func (m *Module) checkCounts() error {
	if m.Wires < 1 || int64(m.Wires) > m.dataSize()/4 {
		return fmt.Errorf("it claims %d wires, and has %d bytes of data", m.Wires, m.dataSize())
	}
	if memory := int64(m.Pages) * PageSize; m.InputCount < 0 || int64(m.InputCount) > min(memory, 1<<32)/ElementSize {
		return fmt.Errorf("it claims %d inputs, and has %d bytes of memory", m.InputCount, memory)
	}
	return nil
}

func (m *Module) dataSize() (size int64) {
	for _, s := range m.Data {
		size += int64(len(s.Bytes))
	}
	return size
}

// Export returns the index of a function that the module defines and exports.
func (m *Module) Export(name string) (uint32, error) {
	index, found := m.Exports[name]
	if !found || int64(index) < int64(m.Imports) || int64(index) >= int64(len(m.Functions)) {
		return 0, fmt.Errorf("it exports no %s", name)
	}
	return index, nil
}

// Constant returns one of the 32-bit constants in an exported function's code.
func (m *Module) Constant(export string, position int) (uint32, error) {
	index, err := m.Export(export)
	if err != nil {
		return 0, err
	}
	if constants := m.operands(index, I32Const); position < len(constants) {
		return constants[position], nil
	}
	return 0, fmt.Errorf("its %s is not as circom writes it", export)
}

// operands lists those of one opcode in a function. A function that is missing or damaged has none.
func (m *Module) operands(function uint32, op Opcode) (operands []uint32) {
	if int64(function) >= int64(len(m.Functions)) {
		return nil
	}
	code, _, err := m.Functions[function].Instructions()
	for _, in := range code {
		if in.Opcode == op && err == nil {
			operands = append(operands, uint32(in.Operand))
		}
	}
	return operands
}

// An entry of the table of inputs has a hash, a signal's number and, from circom 2.0.4 on, a size.
const (
	shortEntry = 12
	longEntry  = 16
)

// readInputs reads the hash table in which setInputSignal looks names up. The first function of the module's
// own that it calls does that, and begins with the table's mask, its address and the size of an entry.
func (m *Module) readInputs() error {
	set, err := m.Export("setInputSignal")
	if err != nil {
		return err
	}
	var layout []uint32
	calls := m.operands(set, Call)
	if i := slices.IndexFunc(calls, func(f uint32) bool { return int64(f) >= int64(m.Imports) }); i >= 0 {
		layout = m.operands(calls[i], I32Const)
	}
	if len(layout) < 3 || layout[2] != shortEntry && layout[2] != longEntry || (int64(layout[0])+1)*int64(layout[2]) > m.dataSize() {
		return errors.New("its table of inputs cannot be found")
	}
	table := make([]byte, (int(layout[0])+1)*int(layout[2]))
	m.Read(table, layout[1])
	for entry := range slices.Chunk(table, int(layout[2])) {
		s := Signal{Hash: binary.LittleEndian.Uint64(entry), Offset: int(binary.LittleEndian.Uint32(entry[8:]))}
		if len(entry) == longEntry {
			s.Size = int(binary.LittleEndian.Uint32(entry[12:]))
		}
		if s.Hash != 0 {
			m.Inputs = append(m.Inputs, s)
		}
	}
	slices.SortFunc(m.Inputs, func(a, b Signal) int {
		return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(b.Size, a.Size), cmp.Compare(a.Hash, b.Hash))
	})
	return m.placeInputs(layout[2] == longEntry)
}

// placeInputs turns the signals' numbers into offsets, and checks that the signals cover all inputs.
func (m *Module) placeInputs(haveSizes bool) error {
	next := m.InputCount
	for i := len(m.Inputs) - 1; i >= 0; i-- {
		s := &m.Inputs[i]
		if s.Offset -= m.Inputs[0].Offset; !haveSizes {
			s.Size, next = next-s.Offset, s.Offset
		}
	}
	covered := 0
	for _, s := range m.Inputs {
		if s.Offset > covered || s.Size < 0 {
			return errors.New("its table of inputs has a gap")
		}
		covered = max(covered, s.Offset+s.Size)
	}
	if covered != m.InputCount {
		return fmt.Errorf("its table of inputs has %d values, and it waits for %d", covered, m.InputCount)
	}
	return nil
}
