package ops

import (
	"fmt"

	"github.com/consensys/gnark-crypto/ecc"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/curve"
)

// Session is one owner's use of one curve on one back end.
type Session[F, G1, G2 comparable] struct {
	Field Field[F]
	G1    Group[F, G1]
	G2    Group[F, G2]
	// FreeMemory is what nobody uses of the device's own memory, in bytes. The CPU has none.
	FreeMemory func() (int, error)
	// Release wipes and frees all that the session's operations allocated. None may be running.
	Release func() error
}

// AnySession is a *Session whose curve is known only at run time.
type AnySession interface{ Close() error }

// Close calls Release.
func (s *Session[F, G1, G2]) Close() error { return s.Release() }

// Provider is what gnitro's back ends implement beyond the public interface.
type Provider interface {
	backend.Backend
	Open(ecc.ID) (AnySession, error)
}

// Open starts a session, which the caller must close.
func Open[F, G1, G2 comparable](b backend.Backend, c *curve.Curve[F, G1, G2]) (*Session[F, G1, G2], error) {
	provider, ok := b.(Provider)
	if !ok {
		return nil, fmt.Errorf("a %T is not a back end from backend/cpu, backend/cuda or backend/auto", b)
	}
	session, err := provider.Open(c.ID)
	if err != nil {
		return nil, err
	}
	return session.(*Session[F, G1, G2]), nil
}
