package circom

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/gnitro/gnitro/internal/ceremony/random"
	"github.com/gnitro/gnitro/internal/ceremony/vectors"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

// group is G1 or G2, with its arithmetic on the back end and on the host.
type group[F, P comparable] struct {
	*vectors.Group[F, P]
	host     *curve.Group[F, P]
	field    *curve.Field[F]
	cofactor *big.Int
	onCard   bool
}

// checkAt is Check for a part of a file's list, which starts at the given index. The host confirms a bad point, so
// that a faulty card does not blame the file.
func (g *group[F, P]) checkAt(ctx context.Context, points []P, begin int) error {
	err := g.Check(ctx, points)
	if bad := (*curve.BadPoint)(nil); errors.As(err, &bad) {
		if g.fault(points[bad.Index]) == curve.Sound {
			return ErrFault
		}
		bad.Index += begin
	}
	return err
}

// fault checks a point on the host.
func (g *group[F, P]) fault(p P) curve.Fault {
	return g.host.Decode(new(P), curve.Bytes([]P{p}), curve.InMemory, true)
}

// checkResult is Check for points that the back end has computed.
func (g *group[F, P]) checkResult(ctx context.Context, points []P) error {
	err := g.Check(ctx, points)
	if errors.As(err, new(*curve.BadPoint)) {
		return ErrFault
	}
	return err
}

// checkFinite requires a few points to be in the subgroup, and not at infinity.
func (g *group[F, P]) checkFinite(points ...P) error {
	for i, p := range points {
		if fault := g.fault(p); fault != curve.Sound {
			return &curve.BadPoint{Index: i, Fault: fault}
		} else if p == *new(P) {
			return fmt.Errorf("point %d is at infinity", i)
		}
	}
	return nil
}

// checkFinite requires the single points of a record or a header to be in their subgroups, and not at infinity.
func (c *ceremony[F, G1, G2]) checkFinite(first []G1, second []G2) error {
	if err := c.g1.checkFinite(first...); err != nil {
		return fmt.Errorf("in G1, %w", err)
	}
	if err := c.g2.checkFinite(second...); err != nil {
		return fmt.Errorf("in G2, %w", err)
	}
	return nil
}

// draw returns a point of the subgroup whose logarithm nobody knows.
func (g *group[F, P]) draw(from *random.Generator) P {
	x := make([]uint64, curve.SizeOf[P]()/16)
	for {
		for number := range slices.Chunk(x, g.host.Base.Bytes()/8) {
			from.Below(number, g.host.Base.Modulus)
		}
		if p, exists := g.host.PointWithX(curve.Bytes(x), from.Bool()); exists {
			return g.host.MulAnyOrder(p, g.cofactor)
		}
	}
}

// scaled returns point i times first·ratioⁱ, in the subgroup but not otherwise verified. The points must have been checked.
func (g *group[F, P]) scaled(ctx context.Context, points []P, first, ratio *F) ([]P, error) {
	result := parallel.Concat(points)
	if err := g.Scale(ctx, result, first, ratio); err != nil {
		return nil, err
	}
	return result, g.checkResult(ctx, result)
}

// grain is the number of points or scalars that a core takes at a time: some hundreds of microseconds of work.
const grain = 1 << 12

// blame puts the name of a section or a contribution before an error.
func blame(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", name, err)
}
