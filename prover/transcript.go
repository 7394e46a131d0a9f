package prover

import (
	"crypto/sha256"
	"math/big"
	"sync"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
)

// The results that a cross-check compares.
const (
	stageCommitments = "commitments"
	stageWires       = "wires"
	stageRowsA       = "rows of A"
	stageRowsB       = "rows of B"
	stageRowsC       = "rows of C"
	stageQuotient    = "quotient"
	stageA           = "MSM A"
	stageB           = "MSM B"
	stageK           = "MSM K"
	stageZ           = "MSM Z"
	stageKnowledge   = "MSM of knowledge"
	stageProof       = "proof"
)

// stageOrder puts each stage after those that it depends on.
var stageOrder = []string{
	stageCommitments, stageWires, stageRowsA, stageRowsB, stageRowsC, stageQuotient,
	stageA, stageB, stageK, stageZ, stageKnowledge, stageProof,
}

// transcript fixes a proof's randomness and takes a digest of each stage's result. Fixed randomness
// voids zero knowledge, so a proof made with one is never handed out.
type transcript struct {
	coins   *coins
	mutex   sync.Mutex
	digests map[string][sha256.Size]byte
}

// coins are wide enough to reduce to any scalar field with no visible bias.
type coins struct{ r, t, mask [64]byte }

// maskHint gives every commitment one mask, since the solver may ask for them in any order.
func (c *coins) maskHint(modulus *big.Int, _, outputs []*big.Int) error {
	for _, output := range outputs {
		output.Mod(output.SetBytes(c.mask[:]), modulus)
	}
	return nil
}

// record adds values to a stage's digest. A nil transcript ignores them.
func record[T comparable](log *transcript, stage string, values ...T) {
	if log == nil {
		return
	}
	digest := sha256.Sum256(curve.Bytes(values))
	log.mutex.Lock()
	defer log.mutex.Unlock()
	before := log.digests[stage]
	log.digests[stage] = sha256.Sum256(append(before[:], digest[:]...))
}

func recordVector[F comparable](log *transcript, stage string, v ops.Vector[F]) error {
	if log == nil {
		return nil
	}
	values := make([]F, v.Len())
	if err := v.Download(values); err != nil {
		return err
	}
	record(log, stage, values...)
	return nil
}
