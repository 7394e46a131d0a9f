package prover_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/internal/tools/workloads"
	"github.com/gnitro/gnitro/prover"
	"github.com/gnitro/gnitro/setup"
)

// The largest are verified, and the others cross-checked as well.
func TestWorkloads(t *testing.T) {
	testenv.NeedCard(t)
	var card sync.Mutex
	for _, on := range []struct {
		name string
		id   ecc.ID
	}{
		{"merkle-22", ecc.BN254},
		{"sha256-22", ecc.BN254},
		{"ecdsa-22", ecc.BN254},
		{"merkle-20", ecc.BN254},
		{"sha256-20", ecc.BN254},
		{"ecdsa-20", ecc.BN254},
		{"merkle-23", ecc.BLS12_377},
		{"sha256-20", ecc.BLS12_377},
		{"ecdsa-20", ecc.BLS12_381},
		{"sha256-20", ecc.BW6_761},
	} {
		name := on.name
		t.Run(name+" on "+on.id.String(), func(t *testing.T) {
			t.Parallel()
			w, err := workloads.New(name, on.id, 1)
			require.NoError(t, err)
			job, err := w.Compile()
			require.NoError(t, err)
			card.Lock() // Only compiling is done side by side.
			t.Cleanup(card.Unlock)
			k := keyed{ccs: job.System}
			k.pk, k.vk, err = setup.Setup(k.ccs, setup.WithBackend(testenv.GPU(t)))
			require.NoError(t, err)
			onGPU := k.prover(t, testenv.GPU(t))

			public, err := job.Witness.Public()
			require.NoError(t, err)
			for range 2 { // Without tables, then with them.
				proof, err := onGPU.Prove(t.Context(), job.Witness)
				require.NoError(t, err)
				require.NoError(t, groth16.Verify(proof, k.vk, public))
				require.NoError(t, onGPU.Precompute(t.Context()))
			}
			if strings.HasSuffix(name, "-20") {
				require.NoError(t, prover.CrossCheck(t.Context(), k.prover(t, cpu.New()), onGPU, k.vk, job.Witness))
			}
		})
	}
}
