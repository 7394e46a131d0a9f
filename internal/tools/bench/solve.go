package bench

import (
	"cmp"
	"context"
	"math/big"
	"runtime"
	"slices"

	gnarksolver "github.com/consensys/gnark/constraint/solver"
	"github.com/consensys/gnark/frontend/cs"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/gnarktypes"
	"github.com/gnitro/gnitro/internal/solver"
	"github.com/gnitro/gnitro/internal/tools/workloads"
)

// Solve times our solver and gnark's on a workload, and requires the same wires of both. One random
// number stands for every commitment's mask and challenge, so neither computes an MSM. Ours leaves
// the rows that only check to the back end, as in a proof.
func (c Config) Solve(ctx context.Context, name string, job workloads.Compiled) (Result, error) {
	return named(c.Curve.String()).solve(ctx, c, name, job)
}

func solveOn[F comparable](
	ctx context.Context, c Config, f *curve.Field[F], name string, job workloads.Compiled,
) (r Result, err error) {
	r = c.result("solve " + name)
	system, err := circuit.Open[F](job.System)
	if err != nil {
		return r, err
	}
	r.Constraints = system.Rows
	runtime.GC() // The frontend's garbage is not the solvers'.

	fixed := random(f, 1)[0]
	answer := func(_ *big.Int, _, outputs []*big.Int) error {
		f.BigInt(&fixed, outputs[0])
		return nil
	}
	mask, _ := system.HintID(solver.MaskHint)
	opts := []gnarksolver.Option{
		gnarksolver.OverrideHint(mask, answer),
		gnarksolver.OverrideHint(gnarksolver.GetHintID(cs.Bsb22CommitmentComputePlaceholder), answer),
	}
	var want []F
	if r.GnarkMS, err = c.measure(ctx, func() error {
		solution, err := job.System.Solve(job.Witness, opts...)
		if err == nil {
			want = gnarktypes.Wires[F](solution)
		}
		return err
	}, func() error { return nil }); err != nil {
		return r, err
	}
	runtime.GC()

	var compiled *solver.Solver[F]
	if r.SolverCompileMS, err = timed(func() (err error) {
		compiled, err = solver.New(system, solver.Config{})
		return err
	}); err != nil {
		return r, err
	}
	wires, committed := make([]F, system.Wires), make([]F, system.Wires)
	commit := func(index int, _ []F, gather func([]F)) (F, error) {
		gather(committed[:len(system.Commitments[index].PrivateCommitted)])
		return fixed, nil
	}
	r.MS, err = c.measure(ctx, func() error {
		return compiled.Solve(ctx, wires, job.Witness, solver.Callbacks[F]{Commit: commit}, opts...)
	}, func() error {
		defer clear(wires)
		if !slices.Equal(wires, want) {
			return errWrong
		}
		return nil
	})
	return r, cmp.Or(err, compiled.WhyGnark)
}
