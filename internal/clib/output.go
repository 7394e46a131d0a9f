package clib

import (
	"errors"
	"fmt"
	"unsafe"
)

// Output is a caller's buffer for text.
type Output struct {
	Start *byte
	// Size holds the capacity before the call. After success it holds the text's length, and after a failure for a
	// short buffer the capacity that was needed, which counts the terminating zero.
	Size *uint64
}

var errShortBuffer = errors.New("a buffer is too short")

func (o Output) check(noun string) error {
	if o.Start == nil || o.Size == nil {
		return fmt.Errorf("the buffer for the %s, or the pointer to its size, is NULL", noun)
	}
	return nil
}

// text is a result and its destination.
type text struct {
	noun    string
	content []byte
	to      Output
}

// writeAll writes no text unless all fit. go-rapidsnark tells a short buffer by its staying empty.
func writeAll(texts ...text) (short error) {
	for _, t := range texts {
		if err := t.to.check(t.noun); err != nil {
			return err
		}
		if needed := uint64(len(t.content) + 1); short == nil && *t.to.Size < needed {
			short = fmt.Errorf("%w: that for the %s has %d bytes, and needs %d", errShortBuffer, t.noun, *t.to.Size, needed)
		}
	}
	for _, t := range texts {
		if short != nil {
			*t.to.Size = uint64(len(t.content) + 1)
			continue
		}
		copy(unsafe.Slice(t.to.Start, len(t.content)+1), append(t.content, 0))
		*t.to.Size = uint64(len(t.content))
	}
	return short
}
