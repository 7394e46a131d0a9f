package bench

import (
	"context"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/tools/workloads"
)

// typed holds the benchmarks that need a curve's types. A field with no curve has only ntt.
type typed struct {
	msm   func(ctx context.Context, c Config, logSize int, group, scalars string) (Result, error)
	ntt   func(ctx context.Context, c Config, name string, logSize, batch int, transform string) (Result, error)
	solve func(ctx context.Context, c Config, name string, job workloads.Compiled) (Result, error)
}

var byName = map[string]typed{
	"bn254":      forCurve(curve.BN254),
	"bls12_381":  forCurve(curve.BLS12381),
	"bls12_377":  forCurve(curve.BLS12377),
	"bw6_761":    forCurve(curve.BW6761),
	"goldilocks": forField(curve.Goldilocks),
	"koalabear":  forField(curve.KoalaBear),
}

func forField[F comparable](f *curve.Field[F]) typed {
	return typed{ntt: func(ctx context.Context, c Config, name string, logSize, batch int, transform string) (Result, error) {
		return nttOn(ctx, c, f, name, logSize, batch, transform)
	}}
}

func forCurve[F, G1, G2 comparable](on *curve.Curve[F, G1, G2]) typed {
	t := forField(on.Fr)
	t.msm = func(ctx context.Context, c Config, logSize int, group, scalars string) (Result, error) {
		return msmOn(ctx, c, on, logSize, group, scalars)
	}
	t.solve = func(ctx context.Context, c Config, name string, job workloads.Compiled) (Result, error) {
		return solveOn(ctx, c, on.Fr, name, job)
	}
	return t
}
