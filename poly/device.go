// Package poly offers the prover's arithmetic to programs that want no proof: MSMs, NTTs, low-degree
// extensions and products of polynomials, on the CPU or on a card.
//
// It takes gnark-crypto's types, and its results are gnark-crypto's. F is the fr.Element of BN254,
// BLS12-381, BLS12-377 or BW6-761, or for all but MSMs a goldilocks.Element or a koalabear.Element.
// P is a G1Affine or a G2Affine. gnark-crypto lacks the fields of Pallas and Vesta, so for all but MSMs
// F may also be the Fp or the Fq of package [github.com/gnitro/gnitro/poly/pasta].
//
// Data stays on the device between calls, in a Batch or a set of Bases. Calls return when they are
// done, and may be made from several goroutines, so long as none uses a Batch that another changes.
package poly

import (
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/auto"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/support/arguments"
)

var (
	// ErrClosed is returned where a Device has been closed, or a Batch or Bases freed.
	ErrClosed = errors.New("the device is closed, or the data has been freed")
	// ErrSize is wrapped by the error for a size that is no power of two or is beyond the field's
	// two-adicity, for mismatched lengths, and for a product that overflows its domain.
	ErrSize = errors.New("wrong size")
)

func sizeError(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrSize, fmt.Errorf(format, args...))
}

// Option configures Open.
type Option func(*Device)

// WithBackend computes on b. The default is auto.Choose's.
func WithBackend(b backend.Backend) Option { return func(d *Device) { d.backend = b } }

// WithTableMemory bounds the device memory that each call of Bases.Precompute takes. The default is
// half of what is free.
func WithTableMemory(bytes int) Option { return func(d *Device) { d.tableMemory = max(bytes, 0) } }

// Device owns memory on a back end, for any mix of fields and curves. Besides batches and bases it
// keeps the twiddles of each size that it has transformed, until Close.
type Device struct {
	backend     backend.Backend
	tableMemory int // Negative for the default.
	*sessions
}

// sessions is apart from its Device so that it can be closed once that is unreachable.
type sessions struct {
	users  users
	mutex  sync.Mutex
	fields map[string]ops.AnySession // Each is a *field[F].
}

// Open returns a Device, which holds nothing until it is used.
func Open(opts ...Option) (*Device, error) {
	d := &Device{tableMemory: -1, sessions: &sessions{fields: map[string]ops.AnySession{}}}
	arguments.Apply(d, opts)
	if d.backend == nil {
		d.backend = auto.Choose().Backend
	}
	if _, err := ops.ProviderOf(d.backend); err != nil {
		return nil, err
	}
	runtime.AddCleanup(d, func(s *sessions) { go func() { _ = s.close() }() }, d.sessions)
	return d, nil
}

// Backend returns the back end that the device computes on.
func (d *Device) Backend() backend.Backend {
	if d == nil {
		return nil
	}
	return d.backend
}

// Close waits for the calls under way, then wipes and frees all that the device holds. It may be
// called again. A Device that becomes unreachable is closed too, but only after a garbage collection.
func (d *Device) Close() error {
	if d == nil || d.sessions == nil {
		return nil
	}
	return d.close()
}

func (s *sessions) close() error {
	return s.users.close(func() (err error) {
		for _, f := range s.fields {
			err = errors.Join(err, f.Close())
		}
		s.fields = nil
		return err
	})
}

// field is a Device's session on one field.
type field[F comparable] struct {
	*ops.FieldSession[F]
	host *curve.Field[F]

	mutex   sync.Mutex
	domains map[int]ops.Domain[F]
}

func fieldOn[F comparable](d *Device) (*field[F], error) {
	host, err := curve.FieldOf[F]()
	if err != nil {
		return nil, err
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.fields[host.Name] == nil {
		session, err := ops.OpenField(d.backend, host)
		if err != nil {
			return nil, err
		}
		d.fields[host.Name] = &field[F]{FieldSession: session, host: host, domains: map[int]ops.Domain[F]{}}
	}
	return d.fields[host.Name].(*field[F]), nil
}

func (f *field[F]) domain(n int) (ops.Domain[F], error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.domains[n] == nil {
		if _, _, err := ops.DomainRoot(f.host, n); err != nil {
			return nil, sizeError("%w", err)
		}
		domain, err := f.Field.NewDomain(n)
		if err != nil {
			return nil, err
		}
		f.domains[n] = domain
	}
	return f.domains[n], nil
}
