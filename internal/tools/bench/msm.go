package bench

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
)

// The choices of an MSM. The first of each is the default.
var (
	Groups  = []string{"g1", "g2"}
	Scalars = []string{"uniform", "equal", "small"}
)

// MSM times an MSM of 2^logSize distinct points, with points and scalars on the device and the
// result on the host. Of "small" scalars, half are 0, 1 or a byte.
func (c Config) MSM(ctx context.Context, logSize int, group, scalars string) (Result, error) {
	return named(c.Curve.String()).msm(ctx, c, logSize, group, scalars)
}

func msmOn[F, G1, G2 comparable](
	ctx context.Context, c Config, on *curve.Curve[F, G1, G2], logSize int, group, kind string,
) (r Result, err error) {
	r = c.result(fmt.Sprintf("msm %s %s 2^%d %s", on.ID, group, logSize, kind))
	if c.NoTables {
		r.Benchmark += ", no tables"
	}
	session, err := ops.Open(c.Backend, on)
	if err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, session.Close()) }()

	scalars := random(on.Fr, 1<<logSize)
	for i := range scalars {
		if kind == "equal" {
			scalars[i] = scalars[0]
		} else if kind == "small" && rand.N(2) == 0 {
			on.Fr.SetUint64(&scalars[i], [3]uint64{0, 1, rand.Uint64N(256)}[rand.N(3)])
		}
	}
	if group == "g2" {
		err = timeMSM(ctx, c, &r, on.Fr, on.G2, session.Field, session.G2, session.FreeMemory, scalars)
	} else {
		err = timeMSM(ctx, c, &r, on.Fr, on.G1, session.Field, session.G1, session.FreeMemory, scalars)
	}
	return r, err
}

// timeMSM takes random multiples of the generator as points, so that one product gives the answer.
func timeMSM[F, P comparable](
	ctx context.Context, c Config, r *Result, f *curve.Field[F], g *curve.Group[F, P],
	field ops.Field[F], group ops.Group[F, P], freeMemory func() (int, error), scalars []F,
) error {
	logarithms, points := random(f, len(scalars)), make([]P, len(scalars))
	var total, term F
	for i := range scalars {
		f.Add(&total, &total, f.Mul(&term, &scalars[i], &logarithms[i]))
	}
	var got P
	want := g.Mul(g.Generator, total)
	check := func() error {
		if got != want {
			return errWrong
		}
		return nil
	}

	v, err := field.NewVector(len(scalars))
	if err != nil {
		return err
	}
	if err := v.Upload(logarithms); err != nil {
		return err
	}
	if err := group.Multiples(points, v, nil); err != nil {
		return err
	}
	if err := v.Upload(scalars); err != nil {
		return err
	}
	bases, err := group.NewBases(points, ops.Use{})
	if err != nil {
		return err
	}
	if free, err := freeMemory(); err != nil {
		return err
	} else if !c.NoTables {
		if r.TablesMS, err = timed(func() error { _, err := bases.Precompute(ctx, free/2); return err }); err != nil {
			return err
		}
	}
	r.MS, err = c.measure(ctx, func() (err error) { got, err = bases.MSM(ctx, v); return err }, check)
	if err == nil && c.Gnark {
		r.GnarkMS, err = c.measure(ctx, func() (err error) { got, err = g.MultiExp(points, scalars); return err }, check)
	}
	return err
}
