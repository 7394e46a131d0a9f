// Package sandbox runs the .wasm of circom 2 in wazero. The module is untrusted: it reaches nothing of the host, its
// memory and its output are bounded, and it can be cancelled anywhere.
package sandbox

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/gnitro/gnitro/internal/generator/field"
	"github.com/gnitro/gnitro/internal/generator/inputs"
	"github.com/gnitro/gnitro/internal/generator/wasm"
	"github.com/gnitro/gnitro/internal/support/guard"
)

// Trap is the error of a module that WebAssembly itself stops, as for an integer division by zero.
type Trap struct{ Cause string }

func (t *Trap) Error() string { return t.Cause }

// Module is a .wasm as machine code. It is safe for concurrent use, and the garbage collector frees it.
type Module struct {
	runtime  wazero.Runtime
	compiled wazero.CompiledModule
	memory   int // The initial size in bytes.
	// printsMessages is set from circom 2.0.7 on. Before, an assert left its message for the host to fetch, and a log
	// statement had one number.
	printsMessages bool
}

// exports are the functions that a run calls, with the numbers of their parameters and results.
var exports = map[string][2]int{
	"init": {1, 0}, "getSharedRWMemoryStart": {0, 1}, "setInputSignal": {3, 0}, "getWitness": {1, 0}, "getMessageChar": {0, 1},
}

// Compile makes machine code on all cores. wazero cannot stop inside a function, so after a cancellation it may finish one in the background.
func Compile(ctx context.Context, data []byte) (*Module, error) {
	var w rewriter
	withPolls, err := w.rewrite(data)
	if err != nil {
		return nil, err
	}
	config := wazero.NewRuntimeConfig().
		WithCoreFeatures(api.CoreFeaturesV1 | api.CoreFeatureSignExtensionOps).
		WithMemoryLimitPages(MaxMemory / wasm.PageSize).
		WithDebugInfoEnabled(false)
	m := &Module{
		runtime: wazero.NewRuntimeWithConfig(ctx, config), memory: w.memory,
		printsMessages: slices.Contains(w.imports, printErrorMessage),
	}
	done := make(chan error, 1)
	go func() { done <- guard.Recover(func() error { return m.compile(ctx, withPolls) }) }()
	select {
	case <-ctx.Done():
	case err = <-done:
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, err
	}
	return m, nil
}

func (m *Module) compile(ctx context.Context, data []byte) (err error) {
	if err := instantiateHost(ctx, m.runtime); err != nil {
		return err
	}
	// With one worker wazero would not look at the context.
	ctx = experimental.WithCompilationWorkers(ctx, max(2, runtime.GOMAXPROCS(0)))
	if m.compiled, err = m.runtime.CompileModule(ctx, data); err != nil {
		return err
	}
	functions := m.compiled.ExportedFunctions()
	for name, shape := range exports {
		f, ok := functions[name]
		if !ok || len(f.ParamTypes()) != shape[0] || len(f.ResultTypes()) != shape[1] {
			return fmt.Errorf("it does not export circom's function %s", name)
		}
		if _, _, imported := f.Import(); imported {
			return fmt.Errorf("it does not define circom's function %s", name)
		}
	}
	if m.memory == 0 {
		return errors.New("it has no memory")
	}
	return nil
}

// run is the state of one instance of a module.
type run struct {
	ctx      context.Context
	module   *Module
	instance api.Module
	shared   uint32    // The address through which values cross.
	stack    [3]uint64 // The arguments and the result of a call.
	// stopped is why a host function stopped the module.
	stopped error

	getMessageChar api.Function
	inMessage      bool
	errorText      strings.Builder
	log            io.Writer // Nil if nothing more is to be logged.
	logged         int
	line           strings.Builder
}

// Run gives each signal its range of the values, and fills wires. Both are plain integers. The signals must cover the
// inputs once. Run writes the module's log statements to log, unless that is nil. A module that stops gives a
// *bytecode.Exception or a *Trap.
func (m *Module) Run(ctx context.Context, signals []inputs.Signal, values, wires []field.Element, log io.Writer) error {
	memory, err := newMemory(m.memory)
	if err != nil {
		return fmt.Errorf("allocate %d MiB for the .wasm: %w", m.memory>>20, err)
	}
	defer memory.Free()

	r := &run{module: m, log: log}
	r.ctx = context.WithValue(experimental.WithMemoryAllocator(ctx, memory), runKey{}, r)
	if r.instance, err = m.runtime.InstantiateModule(r.ctx, m.compiled, wazero.NewModuleConfig().WithName("").WithStartFunctions()); err != nil {
		return fmt.Errorf("damaged .wasm: %w", err)
	}
	defer func() { _ = r.instance.Close(ctx) }() // It has no files, which are all that can fail to close.
	r.getMessageChar = r.instance.ExportedFunction("getMessageChar")
	if r.shared, err = r.call(r.instance.ExportedFunction("getSharedRWMemoryStart")); err != nil {
		return err
	}
	if err := r.setInputs(signals, values); err != nil {
		return err
	}
	return r.getWires(wires)
}

// setInputs also runs the circuit, which starts when it has its last input.
func (r *run) setInputs(signals []inputs.Signal, values []field.Element) error {
	if _, err := r.call(r.instance.ExportedFunction("init"), 0); err != nil {
		return err
	}
	setInputSignal := r.instance.ExportedFunction("setInputSignal")
	for _, s := range signals {
		for i, value := range values[s.Offset:][:s.Size] {
			shared, err := r.sharedMemory()
			if err != nil {
				return err
			}
			for j, limb := range value {
				binary.LittleEndian.PutUint64(shared[8*j:], limb)
			}
			if _, err := r.call(setInputSignal, uint32(s.Hash>>32), uint32(s.Hash), uint32(i)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *run) getWires(wires []field.Element) error {
	getWitness := r.instance.ExportedFunction("getWitness")
	for i := range wires {
		if _, err := r.call(getWitness, uint32(i)); err != nil {
			return err
		}
		shared, err := r.sharedMemory()
		if err != nil {
			return err
		}
		for j := range wires[i] {
			wires[i][j] = binary.LittleEndian.Uint64(shared[8*j:])
		}
	}
	return nil
}

// sharedMemory returns a view that lasts until the next call of the module. Using it saves eight calls for each value.
func (r *run) sharedMemory() ([]byte, error) {
	shared, ok := r.instance.Memory().Read(r.shared, uint32(8*len(field.Element{})))
	if !ok {
		return nil, &Trap{"out of bounds memory access"}
	}
	return shared, nil
}

// call returns the function's result, if it has one.
func (r *run) call(f api.Function, arguments ...uint32) (uint32, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	// A nested call may use the same stack, since wazero has read the arguments by then and writes the result last.
	for i, argument := range arguments {
		r.stack[i] = uint64(argument)
	}
	err := f.CallWithStack(r.ctx, r.stack[:])
	switch {
	case err == nil:
		return uint32(r.stack[0]), nil
	case r.stopped != nil:
		return 0, r.stopped
	}
	cause, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "wasm error: "), "\n")
	return 0, &Trap{cause}
}
