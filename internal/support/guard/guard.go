// Package guard turns the abrupt end of code that is not ours, such as a hint or a hash, into an error.
package guard

import (
	"errors"
	"fmt"
	"runtime/debug"
)

var (
	// ErrPanic is wrapped by the error for code that panicked.
	ErrPanic = errors.New("panicked")
	// ErrGoexit is the error for code that ended its goroutine, as a test's Fatal does.
	ErrGoexit = errors.New("called runtime.Goexit")
)

// Recover runs work on the caller's goroutine, and returns its error or its panic.
func Recover(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", ErrPanic, cause)
		}
	}()
	return work()
}

// Isolate is Recover on a goroutine of its own, which is the only way to outlive runtime.Goexit. It
// waits for work to end.
func Isolate(work func() error) error {
	result := make(chan error, 1)
	go func() {
		err := ErrGoexit
		defer func() { result <- err }()
		err = Recover(work)
	}()
	return <-result
}

// RecoverFaults is Recover, and also outlives a read of a mapped file that has been truncated. That holds on the caller's
// goroutine and in package parallel's loops.
func RecoverFaults(work func() error) error {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	return Recover(work)
}
