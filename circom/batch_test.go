package circom_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/consensys/gnark/backend/witness"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/circom"
	"github.com/gnitro/gnitro/internal/testing/testcircom"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/prover"
)

// A .zkey checks no row, so a wrong witness goes through its batch, and only its proof is refused.
func TestConcurrentProofsOnACardWithWrongWitnessesAmongThem(t *testing.T) {
	zkey := testcircom.ProductKey(t)
	vk, err := circom.ExportVerifyingKey(zkey)
	require.NoError(t, err)
	p := open(t, save(t, zkey), prover.WithBackend(testenv.GPU(t)))
	require.NoError(t, p.Precompute(t.Context()))

	const count = 12
	proofs, publics, errs := make([][]byte, count), make([][]byte, count), make([]error, count)
	var callers sync.WaitGroup
	for i := range count {
		wtns, err := circom.Calculate(t.Context(), testcircom.ProductWasm, fmt.Appendf(nil, `{"factors": [2, %d]}`, i+1))
		require.NoError(t, err)
		if i%3 == 1 {
			wtns[len(wtns)-32] ^= 1
		}
		callers.Go(func() { proofs[i], publics[i], errs[i] = circom.Prove(t.Context(), p, wtns) })
	}
	callers.Wait()
	for i, err := range errs {
		if i%3 == 1 {
			require.ErrorIs(t, err, witness.ErrInvalidWitness)
			continue
		}
		require.NoError(t, err)
		require.JSONEq(t, fmt.Sprintf(`["%d"]`, 4*(i+1)), string(publics[i]))
		require.NoError(t, circom.Verify(vk, publics[i], proofs[i]))
	}
}
