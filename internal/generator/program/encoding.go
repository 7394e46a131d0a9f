package program

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/generator/bytecode"
	"github.com/gnitro/gnitro/internal/generator/field"
)

// Version names the meaning of an encoded program. It changes with any opcode, here or in package bytecode.
const Version = 1

// ErrVersion is for a program that another version compiled.
var ErrVersion = errors.New("it was compiled by another version")

var errDamaged = errors.New("the compiled generator is damaged")

// alignment is that of every list, so that all are used where they lie.
const alignment = 8

// header is the first list, as JSON.
type header struct {
	Curve                                            string
	Inputs, Wires, WordSlots, WideSlots, Parallelism int
	Failures                                         []Failure
}

// Encode returns the version, and then lists as they lie in memory, each after its size in bytes.
func (p *Program) Encode() []byte {
	h, _ := json.Marshal(header{p.field.Curve.ID.String(), p.inputs, p.wires, p.wordSlots, p.wideSlots, p.parallelism, p.failures})
	lists := [][]byte{
		h, curve.Bytes(p.code), curve.Bytes(p.tasks), curve.Bytes(p.successors), curve.Bytes(p.words),
		curve.Bytes(p.constants), curve.Bytes(p.calls), curve.Bytes(p.image.Code), curve.Bytes(p.image.Constants),
	}
	parts := [][]byte{binary.LittleEndian.AppendUint64(nil, Version)}
	for _, list := range lists {
		parts = append(parts, binary.LittleEndian.AppendUint64(nil, uint64(len(list))), list, make([]byte, -len(list)&(alignment-1)))
	}
	return slices.Concat(parts...)
}

type decoder struct {
	data    []byte
	damaged bool
}

func nextList[T comparable](d *decoder) []T {
	if len(d.data) < alignment {
		d.damaged = true
		return nil
	}
	size, rest := binary.LittleEndian.Uint64(d.data), d.data[alignment:]
	if size > uint64(len(rest)&-alignment) || size%uint64(curve.SizeOf[T]()) != 0 {
		d.damaged = true
		return nil
	}
	if d.data = rest[size+-size%alignment:]; size == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&rest[0])), int(size)/curve.SizeOf[T]())
}

// Decode returns a program that refers to the data.
func Decode(f *field.Field, data []byte) (*Program, error) {
	if len(data) < alignment {
		return nil, errDamaged
	} else if version := binary.LittleEndian.Uint64(data); version != Version {
		return nil, fmt.Errorf("%w: %d, not %d", ErrVersion, version, Version)
	}
	if uintptr(unsafe.Pointer(&data[0]))%alignment != 0 {
		data = slices.Clone(data)
	}
	d := &decoder{data: data[alignment:]}
	var h header
	if json.Unmarshal(nextList[byte](d), &h) != nil || h.Curve != f.Curve.ID.String() {
		return nil, errDamaged
	}
	p := &Program{
		field: f, inputs: h.Inputs, wires: h.Wires, wordSlots: h.WordSlots, wideSlots: h.WideSlots, parallelism: h.Parallelism, failures: h.Failures,
		code: nextList[uint32](d), tasks: nextList[task](d), successors: nextList[uint32](d), words: nextList[int64](d),
		constants: nextList[field.Element](d), calls: nextList[callSite](d),
		image: bytecode.Image{Code: nextList[bytecode.Instruction](d), Constants: nextList[field.Element](d)},
	}
	if d.damaged || len(d.data) > 0 || !p.sizesFit() || !p.tasksFit() {
		return nil, errDamaged
	}
	return p, nil
}

// sizesFit keeps a run's memory in proportion to the program. Each slot that is not given has an instruction.
func (p *Program) sizesFit() bool {
	within := func(n, low, high int) bool { return low <= n && n <= high }
	given := p.inputs + len(p.constants)
	return within(p.inputs, 0, maxSlots) && within(p.wires, 1, 1+len(p.code)) && p.parallelism > 0 &&
		within(p.wordSlots, len(p.words), len(p.words)+len(p.code)) && within(p.wideSlots, given, given+len(p.code))
}

// tasksFit makes sure that a run ends: tasks wait only for earlier ones.
func (p *Program) tasksFit() bool {
	last := len(p.tasks) - 1
	if last < 0 || p.tasks[0] != (task{}) || p.tasks[last] != (task{uint32(len(p.code)), uint32(len(p.successors))}) {
		return false
	}
	for i, t := range p.tasks[:last] {
		end := p.tasks[i+1].Successors
		if end < t.Successors || int(end) > len(p.successors) ||
			slices.ContainsFunc(p.successors[t.Successors:end], func(next uint32) bool { return int(next) <= i || int(next) >= last }) {
			return false
		}
	}
	return true
}
