// Package trace compiles a circom .wasm. It runs the module once, with real 32-bit integers and symbolic field
// elements, so that loops, addresses and constants fold away and what is left depends on the inputs.
package trace

import (
	"context"
	"fmt"

	"github.com/gnitro/gnitro/internal/generator/bytecode"
	"github.com/gnitro/gnitro/internal/generator/program"
	"github.com/gnitro/gnitro/internal/generator/wasm"
)

// The limits on compiling grow with the number of wires, for each of which a file has four bytes. They are
// ten times or more what circomlib's and zk-email's circuits need.
const (
	baseSteps    = 1 << 29
	stepsPerWire = 1 << 11
	baseNodes    = 1 << 22
	nodesPerWire = 1 << 6

	maxStack = 1 << 28
	maxDepth = 1 << 12

	stepsPerPoll = 1 << 14
)

type tracer struct {
	*program.Builder
	ctx    context.Context
	module *bytecode.Module
	linker *bytecode.Linker
	host   bytecode.Host[program.Value]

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
	t.host = bytecode.Host[program.Value]{Module: module, Values: t}
	t.memory = memory{cells: make([]program.Value, len(module.Memory)/cellSize+wasm.ElementSize), bottom: module.Stack, stack: module.Stack}
	wires := make([]program.Value, m.Wires)
	if err := t.host.Calculate(t.Input, wires); err != nil {
		return nil, err
	}
	return t.FinishWith(ctx, wires, t.linker.Image)
}

func (t *tracer) Put(v program.Value) error { return t.write(uint64(t.module.Shared), v) }

func (t *tracer) Get() (program.Value, error) { return t.read(uint64(t.module.Shared)) }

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
