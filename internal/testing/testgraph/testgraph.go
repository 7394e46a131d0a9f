// Package testgraph writes witness graphs in the format of circom-witnesscalc.
package testgraph

import (
	"encoding/binary"
	"math/big"
	"slices"
)

// Graph is filled by its methods, which return the index of the node that they add.
type Graph struct {
	// Prime is left out of the file if it is nil.
	Prime *big.Int
	// Wires has the node of each wire.
	Wires []int
	// Inputs and Buses are the circuit's signals and their types. Version 001 has no buses.
	Inputs []Member
	Buses  []Bus

	nodes [][]byte
}

// Member is an input of the circuit, or a field of a bus.
type Member struct {
	Name       string
	Dimensions []int
	// Bus is the name of its type, or empty for a signal.
	Bus string
	// Offset is where it starts, among the inputs or in its bus, and ElementSize is 1 or the size of its bus.
	Offset, ElementSize int
}

// Bus is a type.
type Bus struct {
	Name   string
	Fields []Member
}

// Input reads a slot. Slot 0 is the constant 1, and the inputs follow.
func (g *Graph) Input(slot int) int { return g.add(1, numbers(slot)) }

// Constant adds an integer that is not negative.
func (g *Graph) Constant(value *big.Int) int { return g.add(2, sized(1, bigUInt(value))) }

// Apply adds an operator of one, two or three operands, by its number in the format.
func (g *Graph) Apply(op int, operands ...int) int {
	return g.add(2+len(operands), numbers(append([]int{op}, operands...)...))
}

func (g *Graph) add(kind int, message []byte) int {
	g.nodes = append(g.nodes, sized(kind, message))
	return len(g.nodes) - 1
}

// Encode returns the file in a version, which is "001" or "002".
func (g *Graph) Encode(version string) []byte {
	file := binary.LittleEndian.AppendUint64([]byte("wtns.graph."+version), uint64(len(g.nodes)))
	for _, node := range g.nodes {
		file = append(varint(file, len(node)), node...)
	}
	var metadata []byte
	for _, node := range g.Wires {
		metadata = varint(metadata, node)
	}
	metadata = sized(1, metadata)
	if g.Prime != nil {
		metadata = append(metadata, sized(3, bigUInt(g.Prime))...)
	}
	if version == "001" {
		for _, m := range g.Inputs {
			size := m.ElementSize
			for _, n := range m.Dimensions {
				size *= n
			}
			metadata = append(metadata, sized(2, append(sized(1, []byte(m.Name)), sized(2, numbers(1+m.Offset, size))...))...)
		}
	} else {
		metadata = append(metadata, sized(5, g.typedInputs())...)
	}
	return binary.LittleEndian.AppendUint64(slices.Concat(file, varint(nil, len(metadata)), metadata), uint64(len(file)))
}

func (g *Graph) typedInputs() []byte {
	// In a real file the outputs come before the inputs.
	const outputs = 5
	data := words(len(g.Inputs))
	for _, m := range g.Inputs {
		data = slices.Concat(data, text(m.Name), words(outputs+m.Offset, len(m.Dimensions)), words(m.Dimensions...), m.kind(text(m.Bus)))
	}
	data = append(data, words(len(g.Buses))...)
	for _, bus := range g.Buses {
		data = slices.Concat(data, text(bus.Name), words(len(bus.Fields)))
		for _, m := range bus.Fields {
			index := slices.IndexFunc(g.Buses, func(b Bus) bool { return b.Name == m.Bus })
			data = slices.Concat(data, text(m.Name), m.kind(words(index)), words(m.Offset, m.ElementSize, len(m.Dimensions)), words(m.Dimensions...))
		}
	}
	return data
}

// kind says whether m is a bus, and then which.
func (m Member) kind(bus []byte) []byte {
	if m.Bus == "" {
		return []byte{0}
	}
	return append([]byte{1}, bus...)
}

func words(values ...int) (data []byte) {
	for _, value := range values {
		data = binary.LittleEndian.AppendUint32(data, uint32(value))
	}
	return data
}

func text(s string) []byte { return append(words(len(s)), s...) }

func varint(to []byte, n int) []byte { return binary.AppendUvarint(to, uint64(n)) }

// sized is a field of a message that holds bytes or another message.
func sized(number int, contents []byte) []byte {
	return append(varint(varint(nil, number<<3|2), len(contents)), contents...)
}

// numbers is a message whose fields 1, 2 and so on are numbers. Zeros are left out.
func numbers(values ...int) (message []byte) {
	for i, value := range values {
		if value != 0 {
			message = varint(varint(message, (i+1)<<3), value)
		}
	}
	return message
}

func bigUInt(value *big.Int) []byte {
	digits := value.Bytes()
	slices.Reverse(digits)
	return sized(1, digits)
}
