package prover_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	native "github.com/consensys/gnark/backend/groth16/bn254"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/testing/testcircom"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"

	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/prover"
	"github.com/gnitro/gnitro/setup"
)

func TestInfo(t *testing.T) {
	k := newKeyed(t, testcircuits.OneCommitment)
	testenv.EachBackend(t, func(t *testing.T, b backend.Backend) {
		p := k.prover(t, b)
		info := p.Info()
		want := prover.Info{
			Curve: ecc.BN254, Constraints: k.ccs.GetNbConstraints(), DomainSize: 8, PublicInputs: 1, SecretInputs: 1, Commitments: 1,
			Wires: 3 + k.ccs.GetNbInternalVariables(),
		}
		if b.Name() == "cuda" {
			require.Positive(t, info.LeastDeviceBytes)
			require.LessOrEqual(t, info.LeastDeviceBytes, info.FullDeviceBytes)
			want.LeastDeviceBytes, want.FullDeviceBytes, want.DeviceBytes = info.LeastDeviceBytes, info.FullDeviceBytes, info.FullDeviceBytes
			_, err := prover.New(k.ccs, k.pk, prover.WithBackend(b), prover.WithDeviceMemory(0))
			var shortage *prover.MemoryError
			require.ErrorAs(t, err, &shortage)
			require.Equal(t, prover.MemoryError{Needed: info.LeastDeviceBytes}, *shortage)
		}
		require.Equal(t, want, info)
		require.NoError(t, p.Close())
		want.DeviceBytes = 0
		require.Equal(t, want, p.Info())
	})
}

func TestOpenFromMemory(t *testing.T) {
	k, onCPU := newKeyed(t, testcircuits.Lookups), prover.WithBackend(cpu.New())
	file, err := os.ReadFile(k.prepare(t))
	require.NoError(t, err)
	unaligned := append([]byte{0}, file...)[1:]
	for _, open := range []func() (*prover.Prover, error){
		func() (*prover.Prover, error) { return prover.OpenBytes(t.Context(), file, onCPU) },
		func() (*prover.Prover, error) { return prover.OpenBytes(t.Context(), unaligned, onCPU) },
		func() (*prover.Prover, error) {
			return prover.OpenReaderAt(t.Context(), bytes.NewReader(file), int64(len(file)), onCPU)
		},
	} {
		p, err := open()
		require.NoError(t, err)
		require.NoError(t, k.proveAndVerify(t, p, 3))
		require.NoError(t, p.Close())
		require.Equal(t, file, unaligned, "the caller's bytes were changed")
	}

	files := testcircom.New(t, ecc.BN254, testcircuits.Cubic)
	p, err := prover.OpenBytes(t.Context(), files.Zkey, onCPU, prover.WithR1CSBytes(files.R1CS), prover.WithKeyCheck())
	require.NoError(t, err)
	defer p.Close()
	require.ErrorContains(t, lastOf(p.ProveBytes(t.Context(), files.Wrong)), "is not satisfied")
	require.NoError(t, lastOf(p.ProveBytes(t.Context(), files.Witness)))
}

func TestKeyCheck(t *testing.T) {
	k, onCPU := newKeyed(t, testcircuits.Cubic), prover.WithBackend(cpu.New())
	k.pk.(*native.ProvingKey).G1.Z[1].X.SetOne()
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, setup.Prepare(t.Context(), path, k.ccs, k.pk, nil, setup.WithBackend(cpu.New()), setup.WithoutChecks()))
	const message = "in Z, point 1 is off the curve"
	require.ErrorContains(t, errorOf(prover.New(k.ccs, k.pk, onCPU, prover.WithKeyCheck())), message)
	require.ErrorContains(t, errorOf(prover.Open(path, onCPU, prover.WithKeyCheck())), message)
	open(t, path)
}

// cancelledAfter is a context that is cancelled once it has been asked so many times.
type cancelledAfter struct {
	context.Context
	asks atomic.Int64
}

func (c *cancelledAfter) Err() error {
	if c.asks.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestLoadingAndSetupStopAtEveryStep(t *testing.T) {
	driver, k := testenv.Emulate(t), newKeyed(t, testcircuits.OneCommitment)
	gpu, path := testenv.GPU(t), k.prepare(t)
	closed := func(p *prover.Prover, err error) error { return errors.Join(err, p.Close()) }
	for name, work := range map[string]func(context.Context) error{
		"New": func(ctx context.Context) error {
			return closed(prover.NewContext(ctx, k.ccs, k.pk, prover.WithBackend(gpu)))
		},
		"Open":  func(ctx context.Context) error { return closed(prover.OpenContext(ctx, path, prover.WithBackend(gpu))) },
		"Setup": func(ctx context.Context) error { return lastOf(setup.SetupContext(ctx, k.ccs, setup.WithBackend(gpu))) },
	} {
		before := driver.UsedBytes(0)
		for steps := int64(0); ; steps += 1 + steps/3 {
			ctx := &cancelledAfter{Context: context.Background()}
			ctx.asks.Store(steps)
			err := work(ctx)
			require.LessOrEqual(t, driver.UsedBytes(0), before, name)
			if err == nil {
				require.Greater(t, steps, int64(5), name)
				break
			}
			require.ErrorIs(t, err, context.Canceled, name)
		}
	}
}
