package sandbox

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/gnitro/gnitro/internal/generator/bytecode"
	"github.com/gnitro/gnitro/internal/generator/field"
	"github.com/gnitro/gnitro/internal/generator/inputs"
	"github.com/gnitro/gnitro/internal/generator/wasm"
)

// The functions of a test module, by their indices. The first four are imported.
const (
	callHandler byte = iota
	callPrintError
	callWriteMessage
	callShowValue
	callInit
	callSharedStart
	callSetInput
	callGetWitness
	callMessageChar
	callExtra // The first of module.extra.
)

// module describes a small module with circom's interface. Unless its code changes the shared memory, which is at
// address 0, every wire is the last input.
type module struct {
	init, messageChar []byte   // Code, with no final end.
	extra             [][]byte // The code of more functions, with no parameter and no result.
	sections          map[byte][]byte
}

func vector(elements ...[]byte) []byte {
	return append(binary.AppendUvarint(nil, uint64(len(elements))), slices.Concat(elements...)...)
}

func named(name string, rest ...byte) []byte { return append(appendSized(nil, []byte(name)), rest...) }

func constant(n int) []byte { return append([]byte{opI32Const}, fourBytes(n)...) }

func forever(code ...byte) []byte {
	return slices.Concat([]byte{opLoop, typeEmpty}, code, []byte{opBr, 0, opEnd})
}

func (m module) encode() []byte {
	const void, takesOne, returnsOne, takesThree = 0, 1, 2, 3
	if m.messageChar == nil {
		m.messageChar = constant(0)
	}
	var types, bodies [][]byte
	for i, code := range append([][]byte{m.init, constant(0), nil, nil, m.messageChar}, m.extra...) {
		types = append(types, []byte{[]byte{takesOne, returnsOne, takesThree, takesOne, returnsOne, void}[min(i, 5)]})
		bodies = append(bodies, appendSized(nil, slices.Concat([]byte{0}, code, []byte{opEnd})))
	}
	host := func(name string, signature byte) []byte { return named(hostModule, named(name, 0, signature)...) }
	sections := map[byte][]byte{
		typeSection: vector([]byte{0x60, 0, 0}, []byte{0x60, 1, typeI32, 0}, []byte{0x60, 0, 1, typeI32}, []byte{0x60, 3, typeI32, typeI32, typeI32, 0}),
		importSection: vector(host(exceptionHandler, takesOne), host(printErrorMessage, void),
			host("writeBufferMessage", void), host("showSharedRWMemory", void)),
		functionSection: vector(types...),
		memorySection:   vector([]byte{0, 1}),
		exportSection: vector(named("init", 0, callInit), named("getSharedRWMemoryStart", 0, callSharedStart),
			named("setInputSignal", 0, callSetInput), named("getWitness", 0, callGetWitness), named("getMessageChar", 0, callMessageChar)),
		codeSection: vector(bodies...),
	}
	maps.Copy(sections, m.sections)
	file := []byte(wasm.Magic)
	for _, id := range slices.Sorted(maps.Keys(sections)) {
		file = appendSized(append(file, id), sections[id])
	}
	return file
}

// echo runs a module on one input, and returns its one wire.
func echo(ctx context.Context, m *Module, value field.Element, log io.Writer) (field.Element, error) {
	wires := make([]field.Element, 1)
	err := m.Run(ctx, []inputs.Signal{{Size: 1}}, []field.Element{value}, wires, log)
	return wires[0], err
}

func (m module) run(ctx context.Context, t *testing.T, log io.Writer) error {
	t.Helper()
	compiled, err := Compile(t.Context(), m.encode())
	require.NoError(t, err)
	_, err = echo(ctx, compiled, field.Element{}, log)
	return err
}

func TestConcurrentRunsShareNothing(t *testing.T) {
	m, err := Compile(t.Context(), module{}.encode())
	require.NoError(t, err)
	var runs errgroup.Group
	wires := make([]field.Element, 32)
	for i := range wires {
		runs.Go(func() (err error) {
			wires[i], err = echo(t.Context(), m, field.Element{uint64(i), 1, 2, 3}, nil)
			return err
		})
	}
	require.NoError(t, runs.Wait())
	for i, wire := range wires {
		require.Equal(t, field.Element{uint64(i), 1, 2, 3}, wire)
	}
}

// writerFunc tells a test that a module has reached a log statement.
type writerFunc func()

func (f writerFunc) Write(p []byte) (int, error) {
	f()
	return len(p), nil
}

// newlines is the code of a getMessageChar whose every message is a line break. It keeps its state at address 64.
var newlines = slices.Concat(
	constant(64), constant(10), constant(64), []byte{opI32Load, 2, 0, opI32Sub, 0x36, 2, 0}, constant(64), []byte{opI32Load, 2, 0})

func TestEndlessCodeCanBeCancelledAndLetsGoCollect(t *testing.T) {
	// Each of these functions calls the one before it twice, so the last takes 2^60 steps with no loop and no recursion.
	doubling := [][]byte{nil}
	// These call the one after them.
	var doublingForwards [][]byte
	for i := range byte(60) {
		doubling = append(doubling, []byte{opCall, callExtra + i, opCall, callExtra + i})
		doublingForwards = append(doublingForwards, []byte{opCall, callExtra + i + 1, opCall, callExtra + i + 1})
	}
	for name, m := range map[string]module{
		"loop":              {init: forever()},
		"nested loops":      {init: forever(forever()...)},
		"loop in a callee":  {init: []byte{opCall, callExtra}, extra: [][]byte{forever()}},
		"backward calls":    {init: []byte{opCall, callExtra + 60}, extra: doubling},
		"forward calls":     {init: []byte{opCall, callExtra}, extra: append(doublingForwards, nil)},
		"polls of its own":  {init: forever(opI32Const, pollCode, opCall, callHandler)},
		"calls of the host": {init: forever(opCall, callPrintError)},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			m.init, m.messageChar = append([]byte{opCall, callWriteMessage}, m.init...), newlines
			started := writerFunc(func() {
				go func() {
					runtime.GC() // It ends only if the module's goroutine can be stopped.
					cancel()
				}()
			})
			require.ErrorIs(t, m.run(ctx, t, started), context.Canceled)
		})
	}
}

func TestCancelledCompile(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Compile(ctx, module{}.encode())
	require.ErrorIs(t, err, context.Canceled)
}

func TestTraps(t *testing.T) {
	const opUnreachable, opI32DivU = 0x00, 0x6e
	for cause, m := range map[string]module{
		"unreachable":                 {init: []byte{opUnreachable}},
		"integer divide by zero":      {init: slices.Concat(constant(1), constant(0), []byte{opI32DivU, opDrop})},
		"out of bounds memory access": {init: append(constant(wasm.PageSize), opI32Load, 2, 0, opDrop)},
		"stack overflow":              {init: []byte{opCall, callExtra}, extra: [][]byte{{opCall, callExtra}}},
	} {
		require.Equal(t, &Trap{cause}, m.run(t.Context(), t, nil))
	}
}

func TestMemoryGrowsToTheLimitAndKeepsItsContents(t *testing.T) {
	// The module stores 7, grows, and raises the exception 7 less the result of growing, which is 1 or -1.
	grow := func(pages int) error {
		return module{init: slices.Concat(
			constant(100), constant(7), []byte{0x36, 2, 0},
			constant(pages), []byte{opMemGrow, 0, 0x21, 0},
			constant(100), []byte{opI32Load, 2, 0, opLocalGet, 0, opI32Sub, opCall, callHandler},
		)}.run(t.Context(), t, nil)
	}
	require.Equal(t, &bytecode.Exception{Code: 6}, grow(1))
	require.Equal(t, &bytecode.Exception{Code: 6}, grow(MaxMemory/wasm.PageSize-1))
	require.Equal(t, &bytecode.Exception{Code: 8}, grow(MaxMemory/wasm.PageSize))
}

func TestOutputIsBounded(t *testing.T) {
	repeated := func(function byte, times int) []byte { return bytes.Repeat([]byte{opCall, function}, times) }
	fail := []byte{opI32Const, 4, opCall, callHandler}

	var exception *bytecode.Exception
	require.ErrorAs(t, module{init: append(repeated(callPrintError, 100), fail...), messageChar: constant('a')}.run(t.Context(), t, nil), &exception)
	require.InDelta(t, maxErrorText, len(exception.Message), maxMessage+1)

	const escape = 0x1b
	require.Equal(t, &bytecode.Exception{Code: 4}, module{init: append(repeated(callPrintError, 1), fail...), messageChar: constant(escape)}.run(t.Context(), t, nil))

	// The module logs a number of 59 digits, a million times, and never ends the line.
	var log strings.Builder
	require.NoError(t, module{
		init:  slices.Concat(constant(24), constant(1), []byte{0x36, 2, 0}, repeated(callExtra, 1000)),
		extra: [][]byte{repeated(callShowValue, 1000)},
	}.run(t.Context(), t, &log))
	require.LessOrEqual(t, log.Len(), MaxLog+100)
	require.True(t, strings.HasSuffix(log.String(), "since it is too long.\n"))

	reentrant := module{init: repeated(callPrintError, 1), messageChar: append(repeated(callPrintError, 1), constant(0)...)}
	require.ErrorContains(t, reentrant.run(t.Context(), t, nil), "prints a message while it spells one")
}

func TestRefusedModules(t *testing.T) {
	huge := binary.AppendUvarint(nil, 1<<30)
	section := func(id byte, contents []byte) module { return module{sections: map[byte][]byte{id: contents}} }
	for want, m := range map[string]module{
		`imports "fd_write" from "wasi_snapshot_preview1"`: section(importSection, vector(named("wasi_snapshot_preview1", named("fd_write", 0, 0)...))),
		"does not import exceptionHandler":                 section(importSection, vector()),
		"needs 4095 MiB of memory, and the limit is 2048":  section(memorySection, vector([]byte{0, 0xff, 0xff, 0x03})),
		"its table has 1073741824 entries":                 section(tableSection, vector(append([]byte{0x70, 0}, huge...))),
		"cut short":                                        section(dataSection, vector(append([]byte{0, opI32Const, 0, opEnd}, huge...))),
		"more than 1000 variables":                         section(codeSection, vector(appendSized(nil, slices.Concat([]byte{1}, huge, []byte{typeI32, opEnd})))),
		"section 6":                                        section(globalSection, fuelGlobal),
		"does not export circom's function":                section(exportSection, vector()),
		"instruction 0x24":                                 {init: append(constant(fuel), opSetFuel, 0)},
		"code after its end":                               {init: []byte{opEnd}},
		"invalid function":                                 {init: []byte{opDrop}},
	} {
		_, err := Compile(t.Context(), m.encode())
		require.ErrorContains(t, err, want)
	}
}

// FuzzRun checks that any module is refused, or runs until it ends or is cancelled, and that wazero never panics.
func FuzzRun(f *testing.F) {
	f.Add(module{}.encode())
	f.Add(module{init: forever(opCall, callExtra), messageChar: newlines, extra: [][]byte{{opCall, callShowValue, opCall, callWriteMessage}}}.encode())
	f.Add(module{sections: map[byte][]byte{
		tableSection:   vector([]byte{0x70, 0, 1}),
		elementSection: vector([]byte{0, opI32Const, 0, opEnd, 1, callInit}),
		dataSection:    vector([]byte{0, opI32Const, 8, opEnd, 2, 'h', 'i'}),
	}}.encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := Compile(t.Context(), data)
		if err == nil {
			ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
			defer cancel()
			_, err = echo(ctx, m, field.Element{1}, io.Discard)
		}
		if err != nil && !errors.Is(err, context.DeadlineExceeded) {
			require.NotContains(t, err.Error(), "runtime error")
		}
	})
}
