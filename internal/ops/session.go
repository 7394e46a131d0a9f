package ops

import (
	"cmp"
	"fmt"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/curve"
)

// FieldSession is one owner's use of one field on one back end.
type FieldSession[F comparable] struct {
	Field Field[F]
	// Groups holds a Group[F, P] for G1 and one for G2, where the field is a curve's scalars.
	Groups []any
	// FreeMemory is what nobody uses of the device's own memory, in bytes. The CPU has none.
	FreeMemory func() (int, error)
	// Reserve allocates a workspace of Slots times slotBytes, and marks the session as a key's. Such a
	// session calls it first. Where it runs out of memory it gets an error, whereas other sessions call
	// the processor's evictor.
	Reserve func(slotBytes int) error
	// Release wipes and frees all that the session's operations allocated. None may be running.
	Release func() error
}

// Close calls Release.
func (s *FieldSession[F]) Close() error { return s.Release() }

// AnySession is a *FieldSession whose field is known only at run time.
type AnySession interface{ Close() error }

// Provider is what gnitro's back ends implement beyond the public interface.
type Provider interface {
	backend.Backend
	Open(curve.FieldInfo) (AnySession, error)
	// Processors lists the cards of a pool, or else the back end itself.
	Processors() []Processor
}

// Processor is one card, or the CPU.
type Processor interface {
	Provider
	// Needs says how much of the processor's own memory a key takes.
	Needs(KeyShape) Needs
	// Layout places a key within a budget, which is at least its Needs.Least.
	Layout(shape KeyShape, budget int) Layout
	// UsableMemory is the bytes that a key may still take.
	UsableMemory() (int, error)
	SetMemoryLimit(bytes int)
	// SetEvictor has evict called where a session that is no key's finds no memory, until it frees nothing.
	SetEvictor(evict func(bytes int) (freed bool, err error))
}

// ProviderOf refuses a back end that is not gnitro's own.
func ProviderOf(b backend.Backend) (Provider, error) {
	provider, ok := b.(Provider)
	if !ok {
		return nil, fmt.Errorf("a %T is not a back end from backend/cpu, backend/cuda or backend/auto", b)
	}
	return provider, nil
}

// OpenField starts a session, which the caller must close.
func OpenField[F comparable](b backend.Backend, f *curve.Field[F]) (*FieldSession[F], error) {
	provider, err := ProviderOf(b)
	if err != nil {
		return nil, err
	}
	session, err := provider.Open(f.FieldInfo)
	if err != nil {
		return nil, err
	}
	return session.(*FieldSession[F]), nil
}

// GroupOf returns the session's group whose points have type P.
func GroupOf[P, F comparable](s *FieldSession[F]) (Group[F, P], error) {
	for _, g := range s.Groups {
		if group, ok := g.(Group[F, P]); ok {
			return group, nil
		}
	}
	return nil, fmt.Errorf("%s is not an affine point whose scalars are %s", curve.TypeName[P](), curve.TypeName[F]())
}

// Session is a FieldSession on a curve that is known at compile time.
type Session[F, G1, G2 comparable] struct {
	*FieldSession[F]
	G1 Group[F, G1]
	G2 Group[F, G2]
}

// Open is OpenField for a curve.
func Open[F, G1, G2 comparable](b backend.Backend, c *curve.Curve[F, G1, G2]) (*Session[F, G1, G2], error) {
	s, err := OpenField(b, c.Fr)
	if err != nil {
		return nil, err
	}
	return &Session[F, G1, G2]{s, s.Groups[0].(Group[F, G1]), s.Groups[1].(Group[F, G2])}, nil
}

// With runs work in a session of its own. Closing that wipes the device's memory, so a failure to close is an error.
func With[F, G1, G2 comparable](b backend.Backend, c *curve.Curve[F, G1, G2], work func(*Session[F, G1, G2]) error) error {
	s, err := Open(b, c)
	if err != nil {
		return err
	}
	err = work(s)
	closeErr := s.Close()
	return cmp.Or(err, closeErr)
}
