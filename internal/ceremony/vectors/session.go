// Package vectors is the arithmetic of ceremonies: operations on arrays of points of any length, which lie on the
// host and are streamed through a back end within its memory. All may be called from several goroutines, which
// overlaps them on a card. All but Check and Decode take points of the subgroup.
//
// Each advances the context's progress by its points, unless it says otherwise.
package vectors

import (
	"context"
	"math"

	"golang.org/x/sync/semaphore"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
)

const (
	// maxShares is how many operations run at once. It takes a few to keep a card busy while others copy or gather.
	maxShares = 4
	// minShareBytes holds chunks that fill a card, so a card with little memory runs fewer operations and not smaller ones.
	minShareBytes = 256 << 20
)

// Session is one ceremony step's use of a back end.
type Session[F, G1, G2 comparable] struct {
	Curve *curve.Curve[F, G1, G2]
	G1    *Group[F, G1]
	G2    *Group[F, G2]
}

// Group has the operations on the points of one group.
type Group[F, P comparable] struct {
	*shares
	host    *curve.Group[F, P]
	scalars *curve.Field[F]
	field   ops.Field[F]
	group   ops.Group[F, P]
}

// shares divides the device's memory equally among the operations that may run at once.
type shares struct {
	free   *semaphore.Weighted
	budget int
	isHost bool
}

// With runs work in a session on the back end's first card. It then wipes all the memory that the session used there.
func With[F, G1, G2 comparable](b backend.Backend, on *curve.Curve[F, G1, G2], work func(*Session[F, G1, G2]) error) error {
	provider, err := ops.ProviderOf(b)
	if err != nil {
		return err
	}
	processor := provider.Processors()[0]
	return ops.With(processor, on, func(s *ops.Session[F, G1, G2]) error {
		memory, err := newShares(processor)
		if err != nil {
			return err
		}
		return work(&Session[F, G1, G2]{
			on, &Group[F, G1]{memory, on.G1, on.Fr, s.Field, s.G1}, &Group[F, G2]{memory, on.G2, on.Fr, s.Field, s.G2},
		})
	})
}

func newShares(p ops.Processor) (*shares, error) {
	if p.Name() == "cpu" {
		return &shares{semaphore.NewWeighted(maxShares), math.MaxInt, true}, nil
	}
	usable, err := p.UsableMemory()
	if usable <= 0 {
		usable = minShareBytes // Idle keys have filled the card, and allocating evicts them.
	}
	count := min(max(usable/minShareBytes, 1), maxShares)
	return &shares{semaphore.NewWeighted(int64(count)), usable / count, false}, err
}

// inShare runs work once a share of the memory is free.
func (s *shares) inShare(ctx context.Context, work func() error) error {
	if err := s.free.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.free.Release(1)
	return work()
}

// SameRatio reports whether ax is to a as bx is to b. Infinity as a or b has no ratio.
func (s *Session[F, G1, G2]) SameRatio(a, ax G1, b, bx G2) (bool, error) {
	if a == *new(G1) || b == *new(G2) {
		return false, nil
	}
	return s.Curve.PairsToOne([]G1{a, s.Curve.G1.Neg(ax)}, []G2{bx, b})
}
