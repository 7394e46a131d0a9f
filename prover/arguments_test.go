package prover_test

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/circom"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/poly"
	"github.com/gnitro/gnitro/prover"
	"github.com/gnitro/gnitro/r1cs"
	"github.com/gnitro/gnitro/setup"
)

func errorOf[T any](_ T, err error) error { return err }

func lastOf[T, U any](_ T, _ U, err error) error { return err }

func TestNilIsAnErrorAndANilOptionIsNone(t *testing.T) {
	k, onCPU := newKeyed(t, testcircuits.Cubic), cpu.New()
	full, _ := testcircuits.Satisfy(t, 3)
	p, err := prover.New(k.ccs, k.pk, nil, prover.WithBackend(onCPU))
	require.NoError(t, err)
	defer p.Close()
	solver, err := r1cs.NewSolver[fr.Element](k.ccs, nil)
	require.NoError(t, err)
	device, err := poly.Open(nil, poly.WithBackend(onCPU))
	require.NoError(t, err)
	defer device.Close()
	bases, err := poly.NewBases[fr.Element](device, []bn254.G1Affine{})
	require.NoError(t, err)
	require.NoError(t, lastOf(setup.Setup(k.ccs, nil, setup.WithBackend(onCPU))))

	calls := func(ctx context.Context, p *prover.Prover, s *r1cs.Solver[fr.Element], b *poly.Bases[fr.Element, bn254.G1Affine]) []error {
		return []error{
			errorOf(p.Prove(ctx, full)), p.Precompute(ctx), lastOf(p.ProveBytes(ctx, nil)), lastOf(circom.Prove(ctx, p, nil)),
			errorOf(prover.Solve[fr.Element](ctx, p, full)), errorOf(prover.ProveWires(ctx, p, []fr.Element{})),
			prover.CrossCheck(ctx, p, p, k.vk, full), errorOf(s.Solve(ctx, full)), b.Precompute(ctx),
		}
	}
	var none context.Context
	path := filepath.Join(t.TempDir(), "file")
	for i, err := range append(calls(none, p, solver, bases),
		errorOf(prover.OpenContext(none, path)), errorOf(prover.OpenBytes(none, nil)), errorOf(setup.ReadKey(none, path)),
		lastOf(setup.DecodeKey(none, nil)), setup.Prepare(none, path, k.ccs, k.pk, nil), setup.PrepareCircom(none, path, path, ""),
	) {
		require.EqualError(t, err, "the context is nil", i)
	}
	for _, p := range []*prover.Prover{nil, {}} {
		for i, err := range append(calls(t.Context(), p, nil, nil), errorOf(p.ParseWitness(nil))) {
			require.Error(t, err, i)
		}
		require.Nil(t, p.Backend())
		require.Nil(t, p.VerifyingKey())
		require.NoError(t, p.Close())
	}
	var batch *poly.Batch[fr.Element]
	for i, err := range []error{
		batch.NTT(poly.Transform[fr.Element]{}), batch.Upload(), errorOf(batch.Download()), errorOf(prover.OpenReaderAt(t.Context(), nil, 0)),
		errorOf(poly.Product(device, 1, batch.Factors(poly.Coefficients))), errorOf(new(r1cs.Solver[fr.Element]).Solve(t.Context(), full)),
	} {
		require.Error(t, err, i)
	}
	require.NoError(t, batch.Free())
	require.NoError(t, (*poly.Device)(nil).Close())
}
