package format

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gnitro/gnitro/internal/format/gnarkfile"
)

// A combined file holds gnark's proving key, verifying key and circuit, or some of them, one after another.
// Its Kind is that of its first part. A file with one of them alone is the simplest case.

var partKinds = map[gnarkfile.PartKind]Kind{
	gnarkfile.KeyPart: GnarkKey, gnarkfile.VerifyingKeyPart: GnarkVerifyingKey, gnarkfile.CircuitPart: GnarkCircuit,
}

// identifyParts returns Unknown where no part starts in head.
func identifyParts(head []byte) Kind {
	switch first, found := gnarkfile.FindPart(head); {
	case !found:
		return Unknown
	case first.Start > gnarkfile.MaxHeader:
		return gnarkDistant
	default:
		return partKinds[first.Kind]
	}
}

// HasParts reports whether the file is of a kind that Parts takes.
func (f *File) HasParts() bool { return f.Kind.has(hasParts) }

// Parts is a file with its layout, whose positions count from Offset. It is valid until the file is closed.
type Parts struct {
	gnarkfile.Layout
	Offset int64

	file *File
}

// Parts finds those of a file that HasParts. A regular file is mapped, so that only its lengths are read.
func (f *File) Parts() (*Parts, error) {
	if f.parts == nil {
		data, err := f.load(noLimit)
		if err != nil {
			return nil, err
		}
		f.parts = &Parts{Layout: gnarkfile.SplitParts(data), Offset: f.offset.Bytes, file: f}
	}
	return f.parts, nil
}

// IsCombined is false for one part with nothing before it.
func (p *Parts) IsCombined() bool {
	return len(p.Parts) != 1 || p.Position(&p.Parts[0]) > 0
}

// Position is where a part starts in the whole file.
func (p *Parts) Position(part *gnarkfile.Part) int64 { return p.Offset + int64(part.Start) }

// Data returns a part's bytes.
func (p *Parts) Data(part *gnarkfile.Part) []byte { return p.file.data[part.Start:part.End] }

// Blame says which part of a combined file an error is about.
func (p *Parts) Blame(part *gnarkfile.Part, err error) error {
	if err == nil || !p.IsCombined() {
		return err
	}
	return fmt.Errorf("in its %s, which starts at byte %d: %w", part.Kind, p.Position(part), err)
}

// Damage explains why a part may be missing. It is nil where all are there, or the file has nothing else.
func (p *Parts) Damage() error {
	var missing []string
	for _, kind := range gnarkfile.PartKinds {
		if p.Find(kind) == nil && (p.Distant == nil || p.Distant.Kind != kind) {
			missing = append(missing, string(kind))
		}
	}
	if len(p.Parts) == 0 {
		at := p.Position(p.Distant)
		return fmt.Errorf("a %s starts at byte %d, and what comes before is over the limit of %d bytes for a header. "+
			"If that is a header, %s. Otherwise it is a damaged %s",
			p.Distant.Kind, at, gnarkfile.MaxHeader, p.advise(at), strings.Join(missing, " or "))
	}
	last := &p.Parts[len(p.Parts)-1]
	if last.Err != nil {
		return p.Blame(last, last.Err)
	}
	if p.Rest == 0 || p.Repeated != nil || len(p.Parts) == len(gnarkfile.PartKinds) {
		return nil
	}
	unknown := p.Rest
	if p.Distant != nil {
		unknown = p.Distant.Start - last.End
	}
	place := fmt.Sprintf("the %d bytes after its %s, from byte %d,", unknown, last.Kind, p.Offset+int64(last.End))
	if missing == nil {
		return fmt.Errorf("%s are over the limit of %d for the header of its %s", place, gnarkfile.MaxHeader, p.Distant.Kind)
	}
	return fmt.Errorf("%s start no %s, so it is cut short or damaged", place, strings.Join(missing, " and no "))
}

// Ambiguity is nil unless the file has two parts of one kind, and no offset was given to choose between them.
func (p *Parts) Ambiguity() error {
	if p.Repeated == nil || p.file.offset.Given {
		return nil
	}
	first, second := p.Position(&p.Parts[0]), p.Position(p.Repeated)
	return fmt.Errorf("it holds a second %s, at byte %d: to choose, %s", p.Repeated.Kind, second, p.advise(first, second))
}

// advise says how to make the file start at one of some positions.
func (p *Parts) advise(positions ...int64) string {
	flag := p.file.offset.Flag
	if flag == "" {
		return fmt.Sprintf("split the file at byte %d", slices.Max(positions))
	}
	var choices []string
	for _, at := range positions {
		choices = append(choices, fmt.Sprintf("%s %d", flag, at))
	}
	return "pass " + strings.Join(choices, " or ")
}

// ErrNoPart is matched by the error for a part that a sound file does not hold.
var ErrNoPart = errors.New("the file holds no such part")

// noPartError wraps ErrNoPart, and leaves the message as it is.
type noPartError struct{ error }

func (noPartError) Unwrap() error { return ErrNoPart }

// need returns a part whose lengths are sound. Damage after the part does not matter, and nothing does
// after one at the very start of its file.
func (p *Parts) need(kind gnarkfile.PartKind, as role) (*gnarkfile.Part, error) {
	part := p.Find(kind)
	if err := p.Ambiguity(); err != nil && (part == nil || part.Start > 0) {
		return nil, err
	}
	if part != nil {
		return part, p.Blame(part, part.Err)
	}
	damage := p.Damage()
	switch {
	case !p.IsCombined() && damage != nil:
		return nil, fmt.Errorf("%w, but %w", as.refuse(p.file.Kind), damage)
	case !p.IsCombined():
		return nil, noPartError{as.refuse(p.file.Kind)}
	case damage != nil:
		return nil, damage
	}
	var held []string
	for _, part := range p.Parts {
		held = append(held, "a "+string(part.Kind))
	}
	return nil, noPartError{fmt.Errorf("it holds %s, and no %s", strings.Join(held, " and "), kind)}
}

// Check fails where the file lacks a part or the part's lengths are wrong. It decodes nothing.
func (f *File) Check(kind gnarkfile.PartKind) error {
	_, err := decodePart(f, kind, func([]byte, *gnarkfile.Part) (bool, error) { return true, nil })
	return err
}

// decodePart is decode for a part. parse gets the file from the part's start on, and a nil part where the
// file is of no known kind.
func decodePart[T any](f *File, kind gnarkfile.PartKind, parse func([]byte, *gnarkfile.Part) (T, error)) (result T, err error) {
	as := partRoles[kind]
	if !f.HasParts() {
		return decode(f, as, func(data []byte) (T, error) { return parse(data, nil) })
	}
	parts, err := f.Parts()
	if err != nil {
		return result, f.blame(as, err)
	}
	part, err := parts.need(kind, as)
	if err != nil {
		return result, f.blame(as, err)
	}
	result, err = parse(f.data[part.Start:], part)
	return result, f.blame(as, parts.Blame(part, err))
}
