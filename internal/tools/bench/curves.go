package bench

import (
	"context"
	"slices"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/tools/workloads"
)

//go:generate go run ../../curve/generate -fields

// perCurve holds the benchmarks that need a curve's types. A field with no curve has only ntt.
type perCurve struct {
	msm   func(ctx context.Context, c Config, logSize int, group, scalars string) (Result, error)
	ntt   func(ctx context.Context, c Config, name string, logSize, batch int, transform string) (Result, error)
	solve func(ctx context.Context, c Config, name string, job workloads.Compiled) (Result, error)
}

// named takes the name of a supported curve, or of a field with no curve.
func named(name string) perCurve {
	fields := curve.Fields()
	return specialise(fields[slices.IndexFunc(fields, func(f curve.FieldInfo) bool { return f.Name == name || f.Name == name+"_fr" })])
}

func forField[F comparable](f *curve.Field[F]) perCurve {
	return perCurve{ntt: func(ctx context.Context, c Config, name string, logSize, batch int, transform string) (Result, error) {
		return nttOn(ctx, c, f, name, logSize, batch, transform)
	}}
}

func forCurve[F, G1, G2 comparable](on *curve.Curve[F, G1, G2]) perCurve {
	t := forField(on.Fr)
	t.msm = func(ctx context.Context, c Config, logSize int, group, scalars string) (Result, error) {
		return msmOn(ctx, c, on, logSize, group, scalars)
	}
	t.solve = func(ctx context.Context, c Config, name string, job workloads.Compiled) (Result, error) {
		return solveOn(ctx, c, on.Fr, name, job)
	}
	return t
}
