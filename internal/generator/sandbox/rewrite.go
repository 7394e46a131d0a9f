package sandbox

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/gnitro/gnitro/internal/generator/wasm"
)

const (
	// MaxMemory is the most linear memory that a module may have, in bytes.
	MaxMemory = 2 << 30
	// maxTable bounds the entries of the function table, of which circom writes one for each instance of a template.
	maxTable = 1 << 20
	// maxLocals bounds a function's parameters, and its local variables. circom's functions have a few dozen.
	maxLocals = 1000
)

// The sections of a module, by their ids.
const (
	customSection   = 0
	typeSection     = 1
	importSection   = 2
	functionSection = 3
	tableSection    = 4
	memorySection   = 5
	globalSection   = 6
	exportSection   = 7
	elementSection  = 9
	codeSection     = 10
	dataSection     = 11
)

// rewriter copies a module and adds the polls of poll.go. wazero allocates what a length claims before it reads the
// elements, so every length is checked here first. All other validation is wazero's.
type rewriter struct {
	// imports are the names of the first functions.
	imports []string
	// memory is the initial size in bytes.
	memory int
}

func (w *rewriter) rewrite(module []byte) ([]byte, error) {
	sections, ok := bytes.CutPrefix(module, []byte(wasm.Magic))
	if !ok {
		return nil, errors.New("it is not WebAssembly")
	}
	out := append(make([]byte, 0, len(module)+len(module)/4), wasm.Magic...)
	for r := (&reader{rest: sections}); len(r.rest) > 0; {
		id, contents := r.byte(), r.sized()
		if r.err != nil {
			return nil, r.err
		}
		if id == customSection {
			continue
		}
		section := &reader{rest: contents}
		if id == codeSection {
			contents = addPolls(section, w.imports)
		} else {
			for n := section.count(); n > 0 && section.err == nil; n-- {
				w.check(id, section)
			}
		}
		if len(section.rest) > 0 {
			section.failf("section %d is longer than its contents", id)
		}
		if section.err != nil {
			return nil, section.err
		}
		out = appendSized(append(out, id), contents)
		if id == memorySection {
			out = appendSized(append(out, globalSection), fuelGlobal)
		}
	}
	return out, nil
}

func appendSized(to, contents []byte) []byte {
	return append(binary.AppendUvarint(to, uint64(len(contents))), contents...)
}

// check consumes one entry of a section that is copied unchanged.
func (w *rewriter) check(id byte, r *reader) {
	switch id {
	case typeSection:
		r.expect(0x60, "a type that is not a function's")
		for range 2 { // The parameters, and the results.
			n := r.count()
			if n > maxLocals {
				r.failf("a function has more than %d parameters", maxLocals)
			}
			for range n {
				valueType(r)
			}
		}
	case importSection:
		from, name := string(r.sized()), string(r.sized())
		if _, ok := hostFunctions[name]; from != hostModule || !ok {
			r.failf("it imports %.40q from %.40q, which is not one of circom's host functions", name, from)
		}
		r.expect(0, "an import that is not a function")
		r.number()
		w.imports = append(w.imports, name)
	case functionSection:
		r.number()
	case tableSection:
		r.expect(0x70, "a table of other things than functions")
		if n := initialSize(r); n > maxTable {
			r.failf("its table has %d entries, and the limit is %d", n, maxTable)
		}
	case memorySection:
		if w.memory = initialSize(r) * wasm.PageSize; w.memory > MaxMemory {
			r.failf("it needs %d MiB of memory, and the limit is %d MiB", w.memory>>20, MaxMemory>>20)
		}
	case exportSection:
		r.sized()
		r.byte()
		r.number()
	case elementSection:
		// Assemblers differ in whether a segment names its table and its kind.
		const explicit = 2
		if flags := r.byte(); flags == explicit {
			r.expect(0, "a second table")
			fixedOffset(r)
			r.expect(0, "a table of other things than functions")
		} else if fixedOffset(r); flags != 0 {
			r.failf("it has a segment of kind %d, which circom does not write", flags)
		}
		for range r.count() {
			r.number()
		}
	case dataSection:
		r.expect(0, "a passive segment")
		fixedOffset(r)
		r.sized()
	default:
		r.failf("it has a section %d, which circom does not write", id)
	}
}

func valueType(r *reader) {
	if t := r.byte(); t != typeI32 && t != typeI64 {
		r.failf("it has a value that is not an integer, which circom does not write")
	}
}

// initialSize reads the limits of a table or a memory.
func initialSize(r *reader) int {
	flags, initial := r.byte(), r.number()
	if flags == 1 {
		r.number()
	} else if flags != 0 {
		r.failf("it has a shared or 64-bit memory, which circom does not write")
	}
	return initial
}

// fixedOffset reads where a segment of elements or data is to be placed.
func fixedOffset(r *reader) {
	const other = "a segment with no fixed address"
	r.expect(opI32Const, other)
	r.skipSigned()
	r.expect(opEnd, other)
}
