// Package wasm reads the WebAssembly files that circom 2 writes. It runs nothing.
package wasm

import (
	"bytes"
	"errors"
	"fmt"
	"math/big"
)

// Magic is how a file begins.
const Magic = "\x00asm\x01\x00\x00\x00"

// PageSize is the unit of a module's memory.
const PageSize = 1 << 16

// ErrCircom1 is for a file that circom 0.5 wrote.
var ErrCircom1 = errors.New("it was made by circom 1")

// Module is a witness generator. It refers to the file's bytes.
type Module struct {
	Version    Version
	Prime      *big.Int
	Wires      int
	InputCount int      // The number of values in all the main component's inputs.
	Inputs     []Signal // By Offset, and the larger first.

	Types     []Type
	Functions []Function // The imported ones come first.
	Imports   int
	Exports   map[string]uint32 // Functions, by name.
	Table     []uint32          // Functions, for indirect calls.
	Pages     uint32            // Of memory, at the start.
	Data      []Segment

	hasStart bool
}

// Type counts a function's values.
type Type struct{ Parameters, Results int }

// Function is imported if it has a name.
type Function struct {
	Type
	Import string
	body   []byte
}

// Segment is some of the memory's first contents.
type Segment struct {
	Address uint32
	Bytes   []byte
}

// Parse checks no more than it reads: function bodies are decoded on demand.
func Parse(data []byte) (*Module, error) {
	rest, found := bytes.CutPrefix(data, []byte(Magic))
	if !found {
		return nil, errors.New("it is not WebAssembly")
	}
	m := &Module{Exports: map[string]uint32{}}
	for r := (reader{data: rest}); len(r.data) > 0; {
		id := r.byte()
		section := reader{data: r.bytes(), err: r.err}
		if m.readSection(id, &section); section.err != nil {
			return nil, fmt.Errorf("the .wasm is damaged in section %d: %w", id, section.err)
		}
	}
	if err := m.readInterface(); err != nil {
		return nil, err
	}
	return m, nil
}

const (
	typeSection = iota + 1
	importSection
	functionSection
	_
	memorySection
	_
	exportSection
	startSection
	elementSection
	codeSection
	dataSection
)

// What an import or an export is.
const (
	functionKind = 0
	memoryKind   = 2
)

func (m *Module) readSection(id byte, r *reader) {
	switch id {
	case typeSection:
		r.each(func() {
			r.byte()
			m.Types = append(m.Types, Type{Parameters: len(r.bytes()), Results: len(r.bytes())})
		})
	case importSection:
		r.each(func() { m.readImport(r) })
		m.Imports = len(m.Functions)
	case functionSection:
		r.each(func() { m.Functions = append(m.Functions, Function{Type: m.readType(r)}) })
	case memorySection:
		r.each(func() { m.readMemory(r) })
	case exportSection:
		r.each(func() {
			if name, kind, index := r.bytes(), r.byte(), r.unsigned(); kind == functionKind {
				m.Exports[string(name)] = index
			}
		})
	case startSection:
		m.hasStart = true
	case elementSection:
		r.each(func() { m.readTable(r) })
	case codeSection:
		if int64(r.unsigned()) != int64(len(m.Functions)-m.Imports) {
			r.fail(errors.New("it does not have one body for each function"))
		}
		for i := m.Imports; i < len(m.Functions); i++ {
			m.Functions[i].body = r.bytes()
		}
	case dataSection:
		r.each(func() {
			if r.unsigned() != 0 {
				r.fail(errors.New("a segment is not for the first memory"))
			}
			m.Data = append(m.Data, Segment{Address: r.offset(), Bytes: r.bytes()})
		})
	}
}

func (m *Module) readType(r *reader) Type {
	if index := r.unsigned(); uint64(index) < uint64(len(m.Types)) {
		return m.Types[index]
	}
	r.fail(errors.New("a function has no type"))
	return Type{}
}

func (m *Module) readImport(r *reader) {
	switch from, name, kind := r.bytes(), r.bytes(), r.byte(); kind {
	case functionKind:
		m.Functions = append(m.Functions, Function{Type: m.readType(r), Import: string(from) + "." + string(name)})
	case memoryKind:
		m.readMemory(r)
	default:
		r.fail(errors.New("it imports a table or a global"))
	}
}

func (m *Module) readMemory(r *reader) {
	hasMaximum := r.byte()&1 != 0
	if m.Pages = r.unsigned(); hasMaximum {
		r.unsigned()
	}
}

func (m *Module) readTable(r *reader) {
	// The flags say whether a segment names its table and its kind. Assemblers differ in that.
	const explicit = 2
	flags := r.unsigned()
	if flags == explicit {
		r.unsigned()
	}
	if start := r.offset(); flags&^explicit != 0 || int64(start) != int64(len(m.Table)) {
		r.fail(errors.New("its table is not one list of functions"))
	}
	if flags == explicit {
		r.byte()
	}
	r.each(func() { m.Table = append(m.Table, r.unsigned()) })
}

// Read fills a buffer with what memory holds at the start, from an address on.
func (m *Module) Read(buffer []byte, address uint32) {
	clear(buffer)
	for _, s := range m.Data {
		if distance := int64(s.Address) - int64(address); distance >= 0 && distance < int64(len(buffer)) {
			copy(buffer[distance:], s.Bytes)
		} else if distance < 0 && -distance < int64(len(s.Bytes)) {
			copy(buffer, s.Bytes[-distance:])
		}
	}
}
