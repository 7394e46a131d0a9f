package poly_test

import (
	"errors"
	"sync"
	"testing"

	"github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/poly"
)

func TestUseAfterFreeOrClose(t *testing.T) {
	testenv.EachBackend(t, func(t *testing.T, on backend.Backend) {
		d, row := open(t, on), elements(1, 2)
		freed, kept := must(poly.Upload(d, row)), must(poly.Upload(d, row))
		bases := must(poly.NewBases[fr.Element](d, make([]bn254.G1Affine, 2)))
		require.NoError(t, errors.Join(freed.Free(), freed.Free(), bases.Free(), bases.Free()))
		require.ErrorIs(t, freed.BitReverse(), poly.ErrClosed)
		require.ErrorIs(t, kept.ExtendTo(freed, extension{Blowup: 1}), poly.ErrClosed)
		require.ErrorIs(t, failure(poly.Product(d, 2, freed.Factors(poly.Coefficients))), poly.ErrClosed)
		require.ErrorIs(t, failure(bases.MSM(row)), poly.ErrClosed)
		require.NoError(t, kept.BitReverse())

		require.NoError(t, d.Close())
		require.ErrorIs(t, failure(kept.Download()), poly.ErrClosed)
		require.ErrorIs(t, failure(poly.Upload(d, row)), poly.ErrClosed)
		require.NoError(t, kept.Free())
	})
}

// roundTrip touches every kind of memory, and frees its own.
func roundTrip(d *poly.Device, k uint64) (got []fr.Element, err error) {
	line := poly.HostFactor(poly.Coefficients, elements(k, 1))
	b, err := poly.Product(d, 4, line, line)
	if err != nil {
		return nil, err
	}
	t := transform{Shift: &elements(k)[0]}
	got = make([]fr.Element, 4)
	return got, errors.Join(b.NTT(t), b.InverseNTT(t), b.DownloadTo(got), b.Free())
}

func TestConcurrentCallsAndClose(t *testing.T) {
	testenv.EachBackend(t, func(t *testing.T, on backend.Backend) {
		d := open(t, on)
		var callers, warm sync.WaitGroup
		for k := range uint64(8) {
			warm.Add(1)
			callers.Go(func() {
				for round := 0; ; round++ {
					got, err := roundTrip(d, k+2)
					if round == 0 {
						assert.NoError(t, err)
						warm.Done()
					}
					if err != nil {
						assert.ErrorIs(t, err, poly.ErrClosed)
						return
					}
					assert.Equal(t, elements((k+2)*(k+2), 2*(k+2), 1, 0), got)
				}
			})
		}
		warm.Wait()
		require.NoError(t, d.Close())
		callers.Wait()
	})
}

func TestDriverFailuresAreErrorsAndLeakNothing(t *testing.T) {
	driver := testenv.Emulate(t)
	gpu, want := testenv.GPU(t), elements(9, 6, 1, 0)
	for call, failed := 1, true; failed; call++ {
		d := open(t, gpu)
		driver.FailCall(call, testenv.UnknownError)
		_, err := roundTrip(d, 3)
		failed = driver.FailCall(0, 0) == 0
		require.Equal(t, failed, err != nil, "call %d", call)
		require.Equal(t, want, must(roundTrip(d, 3)), "after call %d failed", call)
		require.NoError(t, d.Close())
		require.Zero(t, driver.LiveObjects(), "call %d", call)
	}
	require.Zero(t, driver.UnwipedFrees())
}

func TestFreeGivesMemoryBack(t *testing.T) {
	driver := testenv.Emulate(t)
	d, points := open(t, testenv.GPU(t)), make([]bn254.G1Affine, 2)
	live := 0
	for round := range 3 {
		b, bases := must(poly.Upload(d, elements(1, 2))), must(poly.NewBases[fr.Element](d, points))
		require.NoError(t, errors.Join(bases.Precompute(t.Context()), failure(bases.MSM(elements(0, 0))), bases.Free(), b.Free()))
		require.NoError(t, failure(poly.MSM(d, points, elements(0, 0))))
		require.True(t, round == 0 || live == driver.LiveObjects())
		live = driver.LiveObjects()
	}
}
