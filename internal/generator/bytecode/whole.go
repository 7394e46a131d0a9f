package bytecode

import (
	"cmp"
	"context"

	"github.com/gnitro/gnitro/internal/generator/field"
	"github.com/gnitro/gnitro/internal/generator/wasm"
)

// wholeRun interprets all of a module, templates included. For one witness that is faster than compiling it.
type wholeRun struct {
	*Interpreter
	host    Host[field.Element]
	entries map[uint32]int32
	shared  int // The position of that element.
}

// Interpret fills the wires with plain integers. An *Exception is the .wasm's own. After any other error but the
// context's, the .wasm has to run as it is.
func Interpret(ctx context.Context, source *wasm.Module, inputs, wires []field.Element) error {
	m, err := Open(source)
	if err != nil {
		return err
	}
	w, err := newWholeRun(m)
	if err != nil {
		return err
	}
	defer func() { clear(w.memory) }()
	w.stopped = func() bool { return ctx.Err() != nil }
	err = w.host.Calculate(func(i int) field.Element { return inputs[i] }, wires)
	return cmp.Or(ctx.Err(), err)
}

// gap is the number of undefined elements on each side of the constants, where the .wasm has other things.
const gap = 1 << 10

func newWholeRun(m *Module) (*wholeRun, error) {
	signals := int(m.SignalsEnd-m.Signals) / wasm.ElementSize
	l := NewLinker(m)
	l.whole, l.base, l.firstConstant = true, m.Signals, signals+gap
	roots := []uint32{m.Exports["init"], m.Exports["setInputSignal"], m.Exports["getWitness"], m.Exports["getMessageChar"]}
	for _, function := range append(roots, m.Table...) {
		if _, err := l.Add(function); err != nil {
			return nil, err
		}
	}
	shared := Operand{Offset: int32(m.Shared)}
	if err := l.relocate(&shared); err != nil {
		return nil, err
	}
	one, ok := m.ElementAt(uint64(m.Signals))
	if !ok {
		return nil, ErrUndefined
	}
	w := &wholeRun{entries: l.entries, shared: int(shared.Offset) / wasm.ElementSize}
	w.host = Host[field.Element]{Module: m, Values: w}

	// The capacity is for the stack, so that growing it seldom copies the signals.
	stack := l.firstConstant + len(l.Constants) + gap
	memory := make([]field.Element, signals, stack+min(maxElements, max(signals, 1<<12)))
	w.Interpreter = &Interpreter{
		field: m.Field, image: &l.Image, whole: w, base: m.Signals, limit: uint64(stack + maxElements), memory: memory,
		bottom: m.Signals, stack: m.Signals + uint32(stack*wasm.ElementSize),
	}
	w.grow(stack)
	copy(w.memory[l.firstConstant:], l.Constants)
	w.memory[0] = one
	return w, nil
}

func (w *wholeRun) Invoke(function uint32, arguments ...uint64) (uint64, error) {
	var a [3]uint64
	copy(a[:], arguments)
	return w.call(int(w.entries[function]), a[0], a[1], a[2])
}

func (w *wholeRun) Put(x field.Element) error {
	w.memory[w.shared] = x
	return nil
}

func (w *wholeRun) Get() (field.Element, error) {
	if IsUndefined(&w.memory[w.shared]) {
		return field.Element{}, ErrUndefined
	}
	return w.memory[w.shared], nil
}

// execute has the instructions that pure functions do without.
func (w *wholeRun) execute(r *Frame, in *Instruction) error {
	a, b := r.Value(in.A), r.Value(in.B)
	switch in.Op {
	case Load, Store:
		switch data := w.host.IntegerAt(in, a); {
		case data == nil:
			return ErrUndefined
		case in.Op == Load:
			r.Set(in.D, data.Get())
		default:
			data.Set(b)
		}
		return nil
	case CallIndirect:
		if b >= uint64(len(w.host.Table)) {
			return ErrUndefined
		}
		result, err := w.Invoke(w.host.Table[b], a)
		r.Set(in.D, result)
		return err
	case PrintError:
		return w.host.PrintError()
	case Raise:
		return w.host.Raise(uint32(a))
	}
	return ErrFailed
}
