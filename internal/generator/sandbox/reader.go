package sandbox

import (
	"encoding/binary"
	"fmt"
)

// reader consumes WebAssembly's binary encoding. After an error it keeps that error and returns zeros.
type reader struct {
	rest []byte
	err  error
}

func (r *reader) failf(format string, args ...any) {
	if r.err == nil {
		r.rest, r.err = nil, fmt.Errorf(format, args...)
	}
}

func (r *reader) bytes(n int) []byte {
	if n > len(r.rest) {
		r.failf("it is cut short")
		return nil
	}
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) byte() byte {
	if b := r.bytes(1); len(b) == 1 {
		return b[0]
	}
	return 0
}

// number reads an unsigned LEB128 integer.
func (r *reader) number() int {
	value, size := binary.Uvarint(r.rest)
	if size <= 0 || value >= 1<<31 {
		r.failf("a number is cut short or too large")
		return 0
	}
	r.rest = r.rest[size:]
	return int(value)
}

// skipSigned passes over a signed LEB128 integer.
func (r *reader) skipSigned() {
	for more := true; more; {
		more = r.byte() >= 0x80
	}
}

// count reads the length of a vector. Each element takes a byte or more.
func (r *reader) count() int {
	n := r.number()
	if n > len(r.rest) {
		r.failf("it is cut short")
		return 0
	}
	return n
}

// sized reads a length and so many bytes.
func (r *reader) sized() []byte { return r.bytes(r.count()) }

// expect consumes a byte that has one value in all of circom's files.
func (r *reader) expect(b byte, otherwise string) {
	if r.byte() != b {
		r.failf("it has %s, which circom does not write", otherwise)
	}
}
