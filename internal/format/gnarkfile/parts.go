package gnarkfile

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/gnitro/gnitro/internal/curve"
)

// PartKind is one of the objects that programs write one after another into a file.
type PartKind string

// The kinds of part.
const (
	KeyPart          PartKind = "proving key"
	VerifyingKeyPart PartKind = "verifying key"
	CircuitPart      PartKind = "circuit"
)

// PartKinds are in their usual order.
var PartKinds = []PartKind{KeyPart, VerifyingKeyPart, CircuitPart}

// Part is the bytes of a file from Start up to End.
type Part struct {
	Kind       PartKind
	Start, End int
	// Curve is set for a verifying key.
	Curve curve.Info
	// Err says why the part's end was not found.
	Err error
}

// Layout is where the parts of a file lie.
type Layout struct {
	// Parts are in the file's order, with at most one of each kind. Only the last can have an Err.
	Parts []Part
	// Rest is the number of bytes after the last part.
	Rest int
	// Repeated is the start of a part that follows Parts and is the second of its kind, or nil.
	Repeated *Part
	// Distant is the start of a part that follows Parts after more bytes than a header may have, or nil.
	Distant *Part
}

// SplitParts finds the parts by their lengths, and decodes none. Each may have a header before it.
func SplitParts(data []byte) (l Layout) {
	for l.Rest = len(data); l.Rest > 0; {
		from := len(data) - l.Rest
		p, found := l.findNext(data, from)
		if !found {
			break
		}
		header := p.Start
		p.Start += from
		if header > MaxHeader {
			l.Distant = &p
			break
		}
		if l.Find(p.Kind) != nil {
			l.Repeated = &p
			break
		}
		var after int
		after, p.Err = p.bytesAfter(data[p.Start:])
		p.End, l.Rest = len(data)-after, after
		l.Parts = append(l.Parts, p)
	}
	return l
}

// findNext is FindPart for data[from:]. It also knows a verifying key by the α of a proving key before
// it, so that one which is cut or damaged is named, and is not skipped as a header.
func (l *Layout) findNext(data []byte, from int) (Part, bool) {
	if key := l.Find(KeyPart); key != nil {
		if k, err := SplitKey(data[key.Start:]); err == nil {
			if alpha := k.lists["G1.Alpha"].bytes; !isZero(alpha) && bytes.HasPrefix(data[from:], alpha) {
				return Part{Kind: VerifyingKeyPart, Curve: k.Curve}, true
			}
		}
	}
	return FindPart(data[from:])
}

// bytesAfter takes data that starts with the part. A part that fails takes all of it.
func (p *Part) bytesAfter(data []byte) (int, error) {
	switch p.Kind {
	case KeyPart:
		k, err := SplitKey(data)
		if err != nil {
			return 0, err
		}
		return len(k.Rest), nil
	case VerifyingKeyPart:
		k, err := splitVerifyingKey(data, p.Curve)
		if err != nil {
			return 0, err
		}
		return len(k.rest), nil
	}
	if _, err := splitCircuit(data); err != nil {
		return 0, err
	}
	return len(data) - circuitHeader - int(binary.LittleEndian.Uint64(data)), nil
}

// Find returns nil where there is no such part.
func (l *Layout) Find(kind PartKind) *Part {
	if i := slices.IndexFunc(l.Parts, func(p Part) bool { return p.Kind == kind }); i >= 0 {
		return &l.Parts[i]
	}
	return nil
}
