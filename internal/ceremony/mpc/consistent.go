package mpc

import (
	"context"
	"errors"
	"fmt"

	"github.com/gnitro/gnitro/internal/gnarktypes"
)

// checkConsistent requires each list to grow by the ratio of the first two powers of τ, and β to be the same in both groups.
func (s session[F, G1, G2]) checkConsistent(ctx context.Context, c *gnarktypes.Commons[G1, G2]) error {
	g1, g2 := s.Curve.G1.Generator, s.Curve.G2.Generator
	if c.G1.Tau[0] != g1 || c.G2.Tau[0] != g2 {
		return errors.New("G1.Tau or G2.Tau does not start with the generator")
	}
	if c.G1.Tau[1] == *new(G1) || c.G1.AlphaTau[0] == *new(G1) || c.G1.BetaTau[0] == *new(G1) {
		return errors.New("τ, α or β is 0")
	}
	same := func(failure string, a, ax G1, b, bx G2) error {
		holds, err := s.SameRatio(a, ax, b, bx)
		if err == nil && !holds {
			return errors.New(failure)
		}
		return err
	}
	inG1 := func(name string, list []G1) func() error {
		return func() error {
			sums, err := s.G1.Combine(ctx, list[:len(list)-1], list[1:])
			if err != nil {
				return err
			}
			return same(fmt.Sprintf("%s does not grow by powers of τ", name), sums[0], sums[1], g2, c.G2.Tau[1])
		}
	}
	return together(
		func() error { return same("G1.Tau and G2.Tau differ in τ", g1, c.G1.Tau[1], g2, c.G2.Tau[1]) },
		func() error { return same("G1.BetaTau and G2.Beta differ in β", g1, c.G1.BetaTau[0], g2, c.G2.Beta) },
		func() error {
			sums, err := s.G2.Combine(ctx, c.G2.Tau[:c.Domain()-1], c.G2.Tau[1:])
			if err != nil {
				return err
			}
			return same("G2.Tau does not grow by powers of τ", g1, c.G1.Tau[1], sums[0], sums[1])
		},
		inG1("G1.Tau", c.G1.Tau), inG1("G1.AlphaTau", c.G1.AlphaTau), inG1("G1.BetaTau", c.G1.BetaTau),
	)
}
