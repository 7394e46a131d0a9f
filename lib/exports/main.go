//go:build cgo && linux

// Exports is the Go half of the C library, which scripts/build-lib joins to lib/src. Its functions check pointers,
// turn them into Go's types, and call internal/clib.
package main

// #include <stddef.h>
import "C"

import (
	"fmt"
	"unsafe"

	"github.com/gnitro/gnitro/internal/clib"
)

func main() {}

var library = clib.New()

// call runs a function's body, writes the message of its failure, and returns its code.
func call(codeOf func(error) clib.Code, message *C.char, capacity C.size_t, body func() error) C.int {
	err := clib.Call(body)
	if err != nil && message != nil {
		text := clib.Message(err, uint64(capacity))
		copy(unsafe.Slice((*byte)(unsafe.Pointer(message)), len(text)), text)
	}
	return C.int(codeOf(err))
}

// maxBytes is beyond any machine's memory, so a larger size is a mistake, such as a negative number.
const maxBytes = 1 << 44

// bytesAt returns the caller's memory, with no copy.
func bytesAt(noun string, start unsafe.Pointer, size C.size_t) ([]byte, error) {
	switch {
	case start == nil:
		return nil, isNull(noun)
	case size > maxBytes:
		return nil, fmt.Errorf("the size of the %s is %d, which no buffer has", noun, size)
	}
	return unsafe.Slice((*byte)(start), size), nil
}

func isNull(noun string) error { return fmt.Errorf("the %s is NULL", noun) }

func output(start *C.char, size *C.ulonglong) clib.Output {
	return clib.Output{Start: (*byte)(unsafe.Pointer(start)), Size: (*uint64)(unsafe.Pointer(size))}
}
