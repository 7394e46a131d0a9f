package bench

import (
	"context"

	"github.com/consensys/gnark/backend/groth16"

	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/prover"
)

// FullProve times proofs from the bytes of an input.json, with the key loaded and the generator compiled.
// gnark verifies each against the public inputs of a witness that is calculated apart.
func (c Config) FullProve(ctx context.Context, key *format.Bundle, g *format.Generator, input *format.File) (r Result, err error) {
	r = c.result("fullprove " + input.Name)
	r.Constraints = key.Circuit.Rows
	if r.GeneratorCompileMS, err = timed(func() error { return g.Compile(ctx) }); err != nil {
		return r, err
	}
	text, err := g.Inputs(input)
	if err != nil {
		return r, err
	}
	full, err := g.Witness(format.ReportMethod(ctx, func(method string) { r.Generator = method }), input, key.Circuit)
	if err != nil {
		return r, err
	}
	j := &job{Config: c, Result: &r, vk: key.VerifyingKey.VerifyingKey}
	if j.public, err = full.Public(); err != nil {
		return r, err
	}
	j.open = func(opts ...prover.Option) (*prover.Prover, error) {
		return prover.OpenBytes(ctx, key.Data, append(opts, prover.WithGenerator(g))...)
	}
	j.prove = func(ctx context.Context, p *prover.Prover) (groth16.Proof, error) {
		proof, _, err := p.ProveBytes(ctx, text)
		return proof, err
	}
	err = j.timeBudgets(ctx)
	return r, err
}
