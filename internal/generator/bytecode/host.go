package bytecode

import (
	"fmt"
	"strings"

	"github.com/gnitro/gnitro/internal/generator/wasm"
)

// Exception is what a module raises, with the text that it has printed.
type Exception struct {
	Code    int
	Message string
}

func (e *Exception) Error() string { return fmt.Sprintf("exception %d: %s", e.Code, e.Message) }

// Values is what a Host needs of the one that runs a module.
type Values[V comparable] interface {
	// Invoke calls one of the module's functions.
	Invoke(function uint32, arguments ...uint64) (uint64, error)
	// Put and Get use the shared element.
	Put(v V) error
	Get() (V, error)
}

// Host calls a module's exports as snarkjs does. A value is an element, or stands for one.
type Host[V comparable] struct {
	*Module
	Values  Values[V]
	printed strings.Builder
}

func (h *Host[V]) export(name string, arguments ...uint64) (uint64, error) {
	index, err := h.Export(name)
	if err != nil {
		return 0, err
	}
	return h.Values.Invoke(index, arguments...)
}

// Calculate sets the inputs, the last of which runs the circuit, and gets the wires.
func (h *Host[V]) Calculate(input func(i int) V, wires []V) error {
	if _, err := h.export("init", 0); err != nil {
		return err
	}
	next := 0
	for _, s := range h.Inputs {
		if err := h.set(s, next, input); err != nil {
			return err
		}
		next = max(next, s.Offset+s.Size)
	}
	getWitness, err := h.Export("getWitness")
	argument := make([]uint64, 1)
	for i := 0; i < len(wires) && err == nil; i++ {
		argument[0] = uint64(i)
		if _, err = h.Values.Invoke(getWitness, argument...); err == nil {
			wires[i], err = h.Values.Get()
		}
	}
	return err
}

// set leaves out the inputs before the first, which a bus around the signal has set.
func (h *Host[V]) set(s wasm.Signal, first int, input func(i int) V) error {
	for i := first; i < s.Offset+s.Size; i++ {
		if err := h.Values.Put(input(i)); err != nil {
			return err
		}
		if _, err := h.export("setInputSignal", s.Hash>>32, uint64(uint32(s.Hash)), uint64(i-s.Offset)); err != nil {
			return err
		}
	}
	return nil
}

// maxMessage is in bytes. A message has a line for each template and function around an assert.
const maxMessage = 1 << 16

// PrintError moves the module's message buffer to the next Exception.
func (h *Host[V]) PrintError() error {
	for start := h.printed.Len(); h.printed.Len() < maxMessage; {
		character, err := h.export("getMessageChar")
		if err != nil || character == 0 {
			if h.printed.Len() > start {
				h.printed.WriteByte('\n')
			}
			return err
		}
		h.printed.WriteByte(byte(character))
	}
	return fmt.Errorf("an assert's message has more than %d bytes", maxMessage)
}

// Raise returns an *Exception. It fetches the last message, which before circom 2.0.7 is not printed.
func (h *Host[V]) Raise(code uint32) error {
	defer h.printed.Reset()
	if err := h.PrintError(); err != nil {
		return err
	}
	return &Exception{Code: int(code), Message: h.printed.String()}
}
