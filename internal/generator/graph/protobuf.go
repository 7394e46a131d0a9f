package graph

import (
	"encoding/binary"
	"errors"
	"iter"
	"math/big"
	"slices"
)

var errShort = errors.New("it is cut short")

// reader consumes Protocol Buffers, and the plain lists of version 002. The readers of one file share their
// first error, and read zeros after it.
type reader struct {
	rest []byte
	err  *error
}

func (r *reader) fail(err error) {
	if r.rest = nil; *r.err == nil {
		*r.err = err
	}
}

// take returns a reader of the next n bytes.
func (r *reader) take(n uint64) reader {
	if n > uint64(len(r.rest)) {
		r.fail(errShort)
		return *r
	}
	taken := reader{r.rest[:n], r.err}
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) varint() uint64 {
	value, size := binary.Uvarint(r.rest)
	if size <= 0 {
		r.fail(errShort)
		return 0
	}
	r.rest = r.rest[size:]
	return value
}

// littleEndian reads an integer of up to eight bytes.
func (r *reader) littleEndian(size uint64) uint64 {
	var padded [8]byte
	copy(padded[:], r.take(size).rest)
	return binary.LittleEndian.Uint64(padded[:])
}

// value is a field of a message: a number, or bytes.
type value struct {
	number uint64
	bytes  reader
}

// fields yields those of a message, by their numbers. A field that is 0 or empty is usually left out.
func (r reader) fields() iter.Seq2[uint64, value] {
	const varint, fixed64, sized, fixed32 = 0, 1, 2, 5
	return func(yield func(uint64, value) bool) {
		for len(r.rest) > 0 && *r.err == nil {
			tag, v := r.varint(), value{bytes: reader{err: r.err}}
			switch tag & 7 {
			case varint:
				v.number = r.varint()
			case fixed64:
				v.number = r.littleEndian(8)
			case sized:
				v.bytes = r.take(r.varint())
			case fixed32:
				v.number = r.littleEndian(4)
			default:
				r.fail(errors.New("it is not valid Protocol Buffers"))
			}
			if !yield(tag>>3, v) {
				return
			}
		}
	}
}

// numbers returns the first four fields of a message that has only numbers.
func (r reader) numbers() (numbers [4]uint64) {
	for i, v := range r.fields() {
		if i-1 < uint64(len(numbers)) {
			numbers[i-1] = v.number
		}
	}
	return numbers
}

// bigUInt reads a message that holds a little-endian integer.
func (r reader) bigUInt() *big.Int {
	const maxBytes = 64
	var digits []byte
	for i, v := range r.fields() {
		if i == 1 {
			digits = v.bytes.rest
		}
	}
	if len(digits) > maxBytes {
		r.fail(errors.New("it has a constant of more than 512 bits"))
		digits = nil
	}
	digits = slices.Clone(digits)
	slices.Reverse(digits)
	return new(big.Int).SetBytes(digits)
}
