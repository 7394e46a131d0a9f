// Package trace compiles a circom .wasm. It runs the module once, with real 32-bit integers and symbolic field
// elements, so that loops, addresses and constants fold away and what is left depends on the inputs.
package trace

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/gnitro/gnitro/internal/generator/bytecode"
	"github.com/gnitro/gnitro/internal/generator/program"
	"github.com/gnitro/gnitro/internal/generator/wasm"
)

// The limits on compiling grow with the number of wires, for each of which a file has four bytes. They are
// twenty times or more what circomlib's and zk-email's circuits need.
const (
	baseSteps    = 1 << 29
	stepsPerWire = 1 << 11
	baseNodes    = 1 << 22
	nodesPerWire = 1 << 6

	maxMemory = 3 << 30
	maxStack  = 1 << 28
	maxDepth  = 1 << 12

	stepsPerPoll = 1 << 14
)

type tracer struct {
	*program.Builder
	ctx    context.Context
	module *bytecode.Module
	linker *bytecode.Linker

	memory
	frames          []*frame // The first depth are in use.
	depth           int
	steps, nextPoll int64

	paths
	asserts
	functions
}

// Compile returns an error that says why a module cannot be compiled, or the context's.
func Compile(ctx context.Context, m *wasm.Module) (*program.Program, error) {
	module, err := bytecode.Open(m)
	if err != nil {
		return nil, err
	}
	t := &tracer{
		ctx: ctx, module: module, linker: bytecode.NewLinker(module),
		paths:     paths{reached: program.One},
		asserts:   asserts{sites: map[site]int{}, failures: map[int]int{}, reasons: map[string]int{}},
		functions: functions{dynamic: map[uint32]bool{}},
	}
	if m.InputCount > t.maxNodes() {
		return nil, fmt.Errorf("it has %d inputs for %d wires", m.InputCount, m.Wires)
	}
	t.Builder = program.NewBuilder(module.Field, m.InputCount)
	if err := t.load(); err != nil {
		return nil, err
	}
	if err := t.setInputs(); err != nil {
		return nil, err
	}
	wires, err := t.getWires()
	if err != nil {
		return nil, err
	}
	return t.FinishWith(ctx, wires, t.linker.Image)
}

// load sets memory up as it is at the start.
func (t *tracer) load() error {
	m := t.module
	size := int64(m.Pages) * wasm.PageSize
	if size == 0 || size > maxMemory {
		return fmt.Errorf("its memory has %d MiB, and the limit for compiling is %d", size>>20, maxMemory>>20)
	}
	t.bytes, t.cells = make([]byte, size), make([]program.Value, size/cellSize)
	for _, s := range m.Data {
		if int64(s.Address)+int64(len(s.Bytes)) > size {
			return errors.New("some of its data lies outside its memory")
		}
		copy(t.bytes[s.Address:], s.Bytes)
	}
	t.stack = binary.LittleEndian.Uint32(t.bytes)
	t.bottom, t.top = t.stack, t.stack
	// getMessageChar begins with the address of the buffer's cursor, and the buffer's size. The text follows the cursor.
	shared, sharedErr := m.Constant("getSharedRWMemoryStart", 0)
	cursor, cursorErr := m.Constant("getMessageChar", 0)
	length, lengthErr := m.Constant("getMessageChar", 1)
	// init's seventh constant is the address of the word that follows the signals.
	signalsEnd, signalsErr := m.Constant("init", 6)
	t.shared, t.buffer, t.bufferSize, t.signalsEnd = shared-wasm.LimbsOffset, cursor, 4+length, signalsEnd
	if err := cmp.Or(sharedErr, cursorErr, lengthErr, signalsErr); err != nil {
		return err
	}
	return t.setStack(t.stack)
}

// export calls one of the module's exported functions.
func (t *tracer) export(name string, arguments ...uint64) (uint64, error) {
	index, err := t.module.Export(name)
	if err != nil {
		return 0, err
	}
	return t.invoke(index, arguments...)
}

// setInputs runs the circuit, which setting the last input does.
func (t *tracer) setInputs() error {
	if _, err := t.export("init", 0); err != nil {
		return err
	}
	next := 0
	for _, s := range t.module.Inputs {
		for ; next < s.Offset+s.Size; next++ {
			if err := t.write(uint64(t.shared), t.Input(next)); err != nil {
				return err
			}
			if _, err := t.export("setInputSignal", s.Hash>>32, uint64(uint32(s.Hash)), uint64(next-s.Offset)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *tracer) getWires() ([]program.Value, error) {
	getWitness, err := t.module.Export("getWitness")
	wires := make([]program.Value, t.module.Wires)
	for i := 0; i < len(wires) && err == nil; i++ {
		if _, err = t.invoke(getWitness, uint64(i)); err == nil {
			wires[i], err = t.read(uint64(t.shared))
		}
	}
	return wires, err
}

func (t *tracer) maxNodes() int { return baseNodes + nodesPerWire*t.module.Wires }

// poll enforces the limits.
func (t *tracer) poll() error {
	t.nextPoll = t.steps + stepsPerPoll
	if limit := baseSteps + stepsPerWire*int64(t.module.Wires); t.steps > limit {
		return fmt.Errorf("compiling it takes more than %d steps", limit)
	}
	if limit := min(t.maxNodes(), program.MaxNodes-1); t.Size()+len(t.journal)/4 > limit {
		return fmt.Errorf("it has more than %d operations and constants", limit)
	}
	if t.inlining && t.Operations() > t.inlineLimit {
		return errDynamic
	}
	return t.ctx.Err()
}
