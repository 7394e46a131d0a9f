package circom_test

import (
	"errors"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/witness"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/circom"
	"github.com/gnitro/gnitro/internal/testing/testcircom"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/prover"
)

func TestWrongWitnessesLeaveTheKeyLoaded(t *testing.T) {
	driver := testenv.Emulate(t)
	for _, id := range testcircom.Curves {
		files := testcircom.New(t, id, testcircuits.Cubic)
		p := open(t, save(t, files.Zkey), prover.WithBackend(testenv.GPU(t)), prover.WithTableMemory(0))
		for range 8 {
			_, _, err := circom.Prove(t.Context(), p, files.Wrong)
			require.ErrorIs(t, err, witness.ErrInvalidWitness)
			require.Positive(t, driver.UsedBytes(0))
		}
		prove(t, p, files.Witness)
		require.NoError(t, p.Close())
	}
}

// A flip in a point takes the proof off the curve. One in a matrix or a twiddle looks like a wrong witness.
func TestRefusalsInARowUnloadACorruptedKey(t *testing.T) {
	driver, files := testenv.Emulate(t), testcircom.New(t, ecc.BN254, testcircuits.Cubic)
	zkey, found := save(t, files.Zkey), 0
	for allocation := 0; found < 2; allocation++ {
		p := open(t, zkey, prover.WithBackend(testenv.GPU(t)), prover.WithTableMemory(0))
		require.True(t, driver.FlipBit(0, allocation, 0), "only %d flips looked like a wrong witness", found)
		_, _, err := circom.Prove(t.Context(), p, files.Witness)
		if errors.Is(err, backend.ErrDeviceLost) { // An index ran past its array.
			driver.SetFatal(0, 0)
		} else if errors.Is(err, witness.ErrInvalidWitness) {
			found++
			for range 3 {
				_, _, err = circom.Prove(t.Context(), p, files.Witness)
			}
			require.ErrorIs(t, err, prover.ErrInvalidProof)
			require.NotErrorIs(t, err, witness.ErrInvalidWitness)
			require.Zero(t, driver.UsedBytes(0))
			prove(t, p, files.Witness)
		}
		require.NoError(t, p.Close())
	}
}
