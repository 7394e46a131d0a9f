package gnarkfile

import (
	"bytes"
	"encoding/binary"
	"math/big"
	"math/bits"
	"slices"

	"github.com/gnitro/gnitro/internal/curve"
)

const (
	// MaxHeader is the most bytes that are skipped before a part. The smallest verifying key has 332, so a
	// damaged one is never taken for a header.
	MaxHeader = 256
	// searchBytes is how far FindPart looks.
	searchBytes = 64 << 10
	// circuitHeader is the bytes of a circuit's length and version, which that length leaves out.
	circuitHeader = 4 * 8
)

// FindPart returns the kind and the start of the first part in data. Past MaxHeader it looks only for
// proving keys and circuits, since telling a verifying key takes arithmetic on points.
func FindPart(data []byte) (p Part, found bool) {
	data = data[:min(len(data), searchBytes)]
	// Where a part is expected, less evidence will do, so that a damaged one is still named.
	switch {
	case IsCircuit(data):
		return Part{Kind: CircuitPart}, true
	case IsKey(data):
		return Part{Kind: KeyPart}, true
	}
	for start := range data {
		rest := data[start:]
		switch {
		case startsWithDomain(bytes.TrimPrefix(rest, dumpMarker)):
			return Part{Kind: KeyPart, Start: start}, true
		case startsWithSections(rest):
			return Part{Kind: CircuitPart, Start: start}, true
		case start > MaxHeader:
			continue
		}
		for _, on := range curve.All {
			if (start == 0 || fitsVerifyingKey(rest, on)) && startsOn(rest, verifyingKeyLayout, on) {
				return Part{Kind: VerifyingKeyPart, Start: start, Curve: on}, true
			}
		}
	}
	return Part{}, false
}

// startsWithDomain requires a power of two and a small shift of the coset, each followed by its inverse.
// Between the two pairs lie the generator and its inverse.
func startsWithDomain(data []byte) bool {
	if len(data) < 8 || bits.OnesCount64(binary.BigEndian.Uint64(data)) != 1 {
		return false
	}
	return slices.ContainsFunc(curve.All, func(on curve.Info) bool {
		width, scalars := on.Scalar.Bytes(), data[8:]
		if len(scalars) < 5*width {
			return false
		}
		if shift := scalars[3*width : 4*width]; shift[width-1] < 2 || !isZero(shift[:width-1]) {
			return false
		}
		scalar := func(i int) *big.Int { return new(big.Int).SetBytes(scalars[i*width:][:width]) }
		return areInverses(new(big.Int).SetBytes(data[:8]), scalar(0), on) && areInverses(scalar(3), scalar(4), on)
	})
}

// startsWithSections requires a circuit's version, and the lengths of four sections that fit its own length.
func startsWithSections(data []byte) bool {
	const sections, maxLength = 4, 1 << 40
	if len(data) < circuitHeader+8*sections {
		return false
	}
	word := func(i int) uint64 { return binary.LittleEndian.Uint64(data[8*i:]) }
	left := word(0)
	if left >= maxLength || word(1) != 0 {
		return false
	}
	for i := range sections {
		length := word(circuitHeader/8 + i)
		if length == 0 || length >= left {
			return false
		}
		left -= length
	}
	return IsCircuit(data)
}

// fitsVerifyingKey does no arithmetic, and rules out nearly every place. It requires six points of one
// encoding that are not zeros, and then a count of public inputs below 2^24.
func fitsVerifyingKey(data []byte, on curve.Info) bool {
	if len(data) == 0 {
		return false
	}
	encoding := curve.EncodingOf(data[0], on.Base)
	for _, group := range verifyingKeyLayout {
		size := on.PointBytes(int(group-'1'), encoding)
		if len(data) <= size || curve.EncodingOf(data[0], on.Base) != encoding || isZero(data[:size]) {
			return false
		}
		data = data[size:]
	}
	return data[0] == 0
}

func isZero(data []byte) bool { return len(bytes.TrimLeft(data, "\x00")) == 0 }
