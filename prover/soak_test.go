package prover_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/frontend"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/internal/tools/workloads"
	"github.com/gnitro/gnitro/prover"
	"github.com/gnitro/gnitro/setup"
)

// soaked is a circuit with many witnesses.
type soaked struct {
	keyed
	witnesses []witness.Witness
	prover    *prover.Prover
}

func newSoaked(t *testing.T, name string, id ecc.ID) (s *soaked, err error) {
	s = &soaked{}
	for seed := range byte(24) {
		w, err := workloads.New(name, id, seed)
		if err != nil {
			return nil, err
		}
		if seed == 0 {
			job, err := w.Compile()
			if err != nil {
				return nil, err
			}
			s.ccs = job.System
		}
		full, err := frontend.NewWitness(w.Assignment, id.ScalarField())
		if err != nil {
			return nil, err
		}
		s.witnesses = append(s.witnesses, full)
	}
	s.pk, s.vk, err = setup.Setup(s.ccs, setup.WithBackend(testenv.GPU(t)))
	return s, err
}

// proveWrong gives a witness the public inputs of another, which the prover must refuse.
func (s *soaked) proveWrong(t *testing.T) error {
	i := rand.IntN(len(s.witnesses) - 1)
	own, err := s.witnesses[i].MarshalBinary()
	if err != nil {
		return err
	}
	other, err := s.witnesses[i+1].MarshalBinary()
	if err != nil {
		return err
	}
	const header, scalarBytes = 12, 32
	copy(own, other[:header+scalarBytes*(s.ccs.GetNbPublicVariables()-1)])
	if _, _, err := s.prover.ProveBytes(t.Context(), own); !errors.Is(err, witness.ErrInvalidWitness) {
		return fmt.Errorf("a wrong witness must be refused, and gives: %w", err)
	}
	return nil
}

func (s *soaked) proveAny(t *testing.T) error {
	if rand.IntN(8) == 0 {
		return s.proveWrong(t)
	}
	full := s.witnesses[rand.IntN(len(s.witnesses))]
	proof, err := s.prover.Prove(t.Context(), full)
	if err != nil {
		return err
	}
	public, err := full.Public()
	if err != nil {
		return err
	}
	return groth16.Verify(proof, s.vk, public)
}

// soak has 16 goroutines prove random circuits, and lets gnark verify each proof. One witness in eight is wrong.
func soak(t *testing.T, circuits []*soaked, proofs int64) {
	var started atomic.Int64
	var callers errgroup.Group
	for range 16 {
		callers.Go(func() (err error) {
			for err == nil && started.Add(1) <= proofs {
				err = circuits[rand.IntN(len(circuits))].proveAny(t)
			}
			return err
		})
	}
	require.NoError(t, callers.Wait())
}

// footprint is in MiB.
type footprint struct{ deviceFree, heap, resident int }

func measure(t *testing.T) (f footprint) {
	meter, err := ops.OpenField(testenv.GPU(t), curve.KoalaBear)
	require.NoError(t, err)
	free, err := meter.FreeMemory()
	require.NoError(t, err)
	require.NoError(t, meter.Close())
	runtime.GC() // With the next, this empties every sync.Pool.
	debug.FreeOSMemory()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	text, err := os.ReadFile("/proc/self/statm")
	require.NoError(t, err)
	var total, pages int
	_, err = fmt.Sscan(string(text), &total, &pages)
	require.NoError(t, err)
	return footprint{free >> 20, int(stats.HeapAlloc >> 20), pages * os.Getpagesize() >> 20}
}

// It needs the card to itself, since it reads the free memory.
func TestSoak(t *testing.T) {
	if os.Getenv("GNITRO_TEST_SOAK") == "" {
		t.Skip("takes minutes on a card: run make soak")
	}
	names := []string{"merkle-16", "merkle-16", "merkle-20", "sha256-20", "eddsa-13", "eddsa-13"}
	ids := []ecc.ID{ecc.BN254, ecc.BLS12_381, ecc.BN254, ecc.BN254, ecc.BN254, ecc.BLS12_377}
	circuits := make([]*soaked, len(names))
	var compilers errgroup.Group
	for i := range names {
		compilers.Go(func() (err error) { circuits[i], err = newSoaked(t, names[i], ids[i]); return err })
	}
	require.NoError(t, compilers.Wait())
	small, streamed := &soaked{keyed: newKeyed(t, testcircuits.All["many commitments"])}, *circuits[0]
	for x := range 200 {
		full, _ := testcircuits.Satisfy(t, x)
		small.witnesses = append(small.witnesses, full)
	}
	circuits = append(circuits, small)

	for _, c := range circuits {
		c.prover = c.keyed.prover(t, testenv.GPU(t))
		require.NoError(t, c.prover.Precompute(t.Context()))
	}
	streamed.prover = streamed.keyed.prover(t, testenv.GPU(t), prover.WithDeviceMemory(64<<20))
	circuits = append(circuits, &streamed)
	for i := range circuits { // Each prover makes its buffers and streams.
		soak(t, circuits[i:i+1], 48)
	}
	// A solver keeps the memory of as many solves as have run at once, up to one for each core.
	const keptPerWire = 16
	kept := 0
	for _, c := range circuits {
		kept += runtime.GOMAXPROCS(0) * keptPerWire * c.prover.Info().Wires >> 20
	}
	before := measure(t)
	for done := 500; done <= 2000; done += 500 {
		soak(t, circuits, 500)
		mixed := measure(t)
		for i, c := range circuits { // With all callers on one small key, its proofs run in batches.
			if c.ccs.GetNbConstraints() < 1<<16 && c != &streamed {
				soak(t, circuits[i:i+1], 200)
			}
		}
		now := measure(t)
		t.Logf("after %d mixed proofs: %+v, and after the batches: %+v, from %+v", done, mixed, now, before)
		require.InDelta(t, before.deviceFree, now.deviceFree, 16)
		require.InDelta(t, before.heap, now.heap, float64(kept))
		require.InDelta(t, before.resident, now.resident, float64(kept))
		if done > 500 { // By now the small keys' solvers have all that they keep.
			require.InDelta(t, mixed.heap, now.heap, 8)
		}
	}

	// Now the two large keys do not fit together, and evict each other all the time.
	limitCard(t, 4<<30)
	for _, c := range circuits {
		require.NoError(t, c.prover.Close())
		c.prover = c.keyed.prover(t, testenv.GPU(t))
	}
	soak(t, circuits, 200)
	t.Logf("after 200 more on a crowded card: %+v", measure(t))
}
