package prover

import (
	"context"
	"runtime"

	gnarkbackend "github.com/consensys/gnark/backend"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"

	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

// Result is what Prove returns for one witness: a proof or an error.
type Result struct {
	Proof groth16.Proof
	Err   error
}

// ProveAll proves many witnesses, Concurrency of them at a time, and returns a result for each, in their order.
// A witness that fails does not affect the others. Once ctx is cancelled or the prover is closed, the proofs
// that are finished are kept, and every other witness gets that error.
func (p *Prover) ProveAll(ctx context.Context, witnesses []witness.Witness, opts ...gnarkbackend.ProverOption) []Result {
	results := make([]Result, len(witnesses))
	parallel.Among(p.Concurrency(), len(witnesses), 1, func(_, i, _ int) {
		results[i].Proof, results[i].Err = p.Prove(ctx, witnesses[i], opts...)
	})
	return results
}

const (
	// proofsOnCPU lets one proof be solved and checked while the sums of another have the cores.
	proofsOnCPU = 2
	// leastProofsOnCard keeps a card busy with a large circuit, whose solve takes about as long as its sums.
	leastProofsOnCard = 4
	// batchedProofs is a full batch on a card, and another that waits for it.
	batchedProofs = 64
	// wiresOnCard bounds the wires, or the rows, of a card's proofs together, and so their callers' memory.
	wiresOnCard = 1 << 22
)

// Concurrency is the number of simultaneous calls of Prove that keeps the back end busy. On a card it is larger
// for smaller circuits, whose proofs run in batches. More calls are safe, and mostly wait.
func (p *Prover) Concurrency() int {
	info := p.orZero().info
	cards, ok := p.Backend().(ops.Provider)
	if !ok || info.FullDeviceBytes == 0 {
		return proofsOnCPU
	}
	count := len(cards.Processors())
	fitting := max(wiresOnCard/max(info.Wires, info.DomainSize), leastProofsOnCard)
	return min(count*fitting, count*batchedProofs+runtime.GOMAXPROCS(0))
}
