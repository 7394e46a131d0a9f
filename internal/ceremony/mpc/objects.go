package mpc

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/gnarktypes"
)

// objects is the part of a Ceremony that takes and gives gnark's own structs, on its curve. It shares their arrays.
// A caller may have built or changed them, so they are checked as files are.
type objects interface {
	// SetPhase1 is ReadPhase1 for an SrsCommons.
	SetPhase1(ctx context.Context, commons gnarktypes.Object) error
	// SetPhase1ForSeal checks only the first powers, which have all that the keys take from phase 1.
	SetPhase1ForSeal(ctx context.Context, commons gnarktypes.Object) error
	// SetPhase2 is ReadPhase2 for a Phase2.
	SetPhase2(ctx context.Context, phase2 gnarktypes.Object) error
	// SetEvaluations follows the last two. With no circuit to compare with, it checks only lengths and points.
	SetEvaluations(ctx context.Context, evaluations gnarktypes.Object) error
	// AppendObject is Append for a Phase2.
	AppendObject(ctx context.Context, phase2 gnarktypes.Object) error

	StorePhase1(commons gnarktypes.Object)
	StoreEvaluations(evaluations gnarktypes.Object)
	StorePhase2(phase2 gnarktypes.Object)
}

func viewCommons[G1, G2 comparable](o gnarktypes.Object) (*gnarktypes.Commons[G1, G2], error) {
	commons := gnarktypes.View[gnarktypes.Commons[G1, G2]](o)
	n, g := commons.Domain(), commons.G1
	if bits.OnesCount(uint(n)) != 1 || n < leastDomain || len(g.Tau) != 2*n-1 || len(g.AlphaTau) != n || len(g.BetaTau) != n {
		return nil, fmt.Errorf("G2.Tau, G1.AlphaTau, G1.BetaTau and G1.Tau have %d, %d, %d and %d points: expected n, n, n and 2n - 1, for a power of two n from %d up",
			n, len(g.AlphaTau), len(g.BetaTau), len(g.Tau), leastDomain)
	}
	return commons, nil
}

func (c *ceremony[F, G1, G2]) SetPhase1(ctx context.Context, o gnarktypes.Object) error {
	commons, err := viewCommons[G1, G2](o)
	if err != nil {
		return err
	}
	return c.setCommons(ctx, commons)
}

func (c *ceremony[F, G1, G2]) SetPhase1ForSeal(ctx context.Context, o gnarktypes.Object) error {
	all, err := viewCommons[G1, G2](o)
	if err != nil {
		return err
	}
	if err := c.setCommons(ctx, copyCommons(leastDomain, all.G1.Tau, all.G1.AlphaTau, all.G1.BetaTau, all.G2.Tau, all.G2.Beta)); err != nil {
		return err
	}
	c.commons = all
	return nil
}

func (s session[F, G1, G2]) viewPhase2(ctx context.Context, o gnarktypes.Object) (*gnarktypes.Phase2[G1, G2], error) {
	p := gnarktypes.ViewPhase2[G1, G2](o)
	switch n := len(p.Sigmas); {
	case len(p.G1.SigmaCKK) != n || len(p.G2.Sigma) != n || n > gnarkfile.MaxCeremonyCommitments:
		return nil, fmt.Errorf("the lengths of Sigmas, G1.SigmaCKK and G2.Sigma are %d, %d and %d: expected one length, of at most %d",
			n, len(p.G1.SigmaCKK), len(p.G2.Sigma), gnarkfile.MaxCeremonyCommitments)
	case p.G1.Delta == *new(G1):
		return nil, errors.New("G1.Delta is infinity, as in parameters that were never initialised")
	case len(p.Challenge) != 0 && len(p.Challenge) != sha256.Size:
		return nil, fmt.Errorf("its challenge has %d bytes, and expected %d", len(p.Challenge), sha256.Size)
	}
	return p, s.checkPoints(ctx, gnarkfile.Phase2Layout(p))
}

func (c *ceremony[F, G1, G2]) SetPhase2(ctx context.Context, o gnarktypes.Object) error {
	return c.with(func(s session[F, G1, G2]) error {
		p, err := s.viewPhase2(ctx, o)
		if err == nil {
			c.setLatest(p)
		}
		return err
	})
}

func (c *ceremony[F, G1, G2]) AppendObject(ctx context.Context, o gnarktypes.Object) error {
	return c.with(func(s session[F, G1, G2]) error {
		next, err := s.viewPhase2(ctx, o)
		if err != nil {
			return err
		}
		if err := shapeOf(next).mustEqual(shapeOf(c.latest)); err != nil {
			return err
		}
		return c.append(ctx, s, next)
	})
}

func (c *ceremony[F, G1, G2]) SetEvaluations(ctx context.Context, o gnarktypes.Object) error {
	e := gnarktypes.View[gnarktypes.Evaluations[G1, G2]](o)
	wires, committed := len(e.G1.A), slices.Concat(e.G1.CKK...)
	if len(e.G1.B) != wires || len(e.G2.B) != wires || len(e.PublicAndCommitmentCommitted) != len(e.G1.CKK) {
		return errors.New("their lists differ in length")
	}
	if err := shapeOf(c.latest).mustEqual(shape{c.Domain() - 1, wires - len(e.G1.VKK) - len(committed), lengths(e.G1.CKK)}); err != nil {
		return fmt.Errorf("the contribution does not fit them and phase 1: %w", err)
	}
	c.evaluations = e
	return c.with(func(s session[F, G1, G2]) error {
		return s.checkPoints(ctx, gnarkfile.PointLayout[G1, G2]{
			{Name: "G1.A", G1: e.G1.A}, {Name: "G1.B", G1: e.G1.B}, {Name: "G2.B", G2: e.G2.B}, {Name: "G1.VKK", G1: e.G1.VKK}, {Name: "G1.CKK", G1: committed},
		})
	})
}

func (c *ceremony[F, G1, G2]) StorePhase1(o gnarktypes.Object) { gnarktypes.Store(o, c.commons) }
func (c *ceremony[F, G1, G2]) StoreEvaluations(o gnarktypes.Object) {
	gnarktypes.Store(o, c.evaluations)
}
func (c *ceremony[F, G1, G2]) StorePhase2(o gnarktypes.Object) { gnarktypes.StorePhase2(o, c.latest) }
