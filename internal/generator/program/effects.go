package program

import (
	"errors"
	"fmt"

	"github.com/gnitro/gnitro/internal/generator/bytecode"
)

// ErrUndecided is wrapped by the error for inputs that a program leaves to the .wasm itself.
var ErrUndecided = errors.New("the compiled generator cannot decide")

// Failure is an exception of the .wasm, with the text that it would have printed. With code 0, the
// message is the reason for ErrUndecided.
type Failure = bytecode.Exception

// errorOf is what Run returns for a failure.
func errorOf(f Failure) error {
	if f.Code == 0 {
		return fmt.Errorf("%w: %s", ErrUndecided, f.Message)
	}
	return &f
}

// effects are the checks and calls. They run whether or not a wire needs them, and the first to fail counts.
type effects struct {
	failures []Failure
	calls    []pendingCall
	roots    []Value
	operands int // Of all calls.
}

type pendingCall struct {
	entry, results int
	frame          []Value
}

// AddFailure returns a number for Check.
func (b *Builder) AddFailure(f Failure) int {
	b.failures = append(b.failures, f)
	return len(b.failures) - 1
}

// Check makes the program fail where the condition is 0.
func (b *Builder) Check(condition Value, failure int) {
	if condition = b.Truth(condition); condition != One {
		b.roots = append(b.roots, b.add(node{interval: wide, kind: kindCheck, x: condition, y: Value(failure)}))
	}
}

// Call runs a function of the program's image where the bit enabled is set. The frame has the old contents of
// the result and then the arguments, and is kept. Call returns the new contents of the result.
func (b *Builder) Call(enabled Value, entry int, frame []Value, results int) []Value {
	call := b.add(node{interval: wide, kind: kindCall, x: enabled, y: Value(len(b.calls))})
	b.calls, b.roots = append(b.calls, pendingCall{entry, results, frame}), append(b.roots, call)
	b.operands += len(frame)
	values := make([]Value, results)
	for i := range values {
		values[i] = b.add(node{interval: wide, kind: kindResult, x: call, y: Value(i)})
	}
	return values
}

// Effects counts the checks and calls so far.
func (b *Builder) Effects() int { return len(b.roots) }

// DropEffects removes all but the first n.
func (b *Builder) DropEffects(n int) { b.roots = b.roots[:n] }

// Size counts nodes, and the operands of calls at their share of a node's memory.
func (b *Builder) Size() int { return int(b.count) + b.operands/4 }
