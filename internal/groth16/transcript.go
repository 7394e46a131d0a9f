package groth16

import (
	"crypto/rand"
	"crypto/sha256"
	"math/big"
	"slices"
	"sync"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
)

// The stages of a proof, as timings and cross-checks name them.
const (
	stageCommitments = "commitments"
	stageWires       = "wires"
	stageUpload      = "upload"
	stageTail        = "tail"
	stageQuotient    = "quotient"
	stageA           = "MSM A"
	stageB           = "MSM B"
	stageK           = "MSM K"
	stageZ           = "MSM Z"
	stageTotal       = "MSM K + Z"
	stageKnowledge   = "MSM of knowledge"
	stageCheck       = "self-check"
	// StageProof is for the caller to record, since it encodes the proof.
	StageProof = "proof"
)

var stagesOfRows = []string{"rows of A", "rows of B", "rows of C"}

// compared lists the stages with results, each after those that it depends on.
var compared = slices.Concat([]string{stageCommitments, stageWires, stageTail}, stagesOfRows,
	[]string{stageQuotient, stageA, stageB, stageK, stageZ, stageTotal, stageKnowledge, StageProof})

// IsSolving reports whether a stage's result comes from the solver and its hints.
func IsSolving(stage string) bool { return stage == stageCommitments || stage == stageWires }

// Transcript fixes a proof's randomness and takes a digest of each stage's result. Fixed randomness
// voids zero knowledge, so a proof made with one is never handed out.
type Transcript struct {
	randomness randomness
	mutex      sync.Mutex
	digests    map[string][sha256.Size]byte
}

// randomness is wide enough to reduce to any scalar field with no visible bias.
type randomness struct{ r, t, mask [64]byte }

// NewTranscripts returns two with the same fresh randomness.
func NewTranscripts() (first, second *Transcript) {
	var shared randomness
	for _, value := range [][]byte{shared.r[:], shared.t[:], shared.mask[:]} {
		rand.Read(value)
	}
	newTranscript := func() *Transcript { return &Transcript{randomness: shared, digests: map[string][sha256.Size]byte{}} }
	return newTranscript(), newTranscript()
}

// maskHint gives every commitment one mask, since the solver may ask for them in any order.
func (r *randomness) maskHint(modulus *big.Int, _, outputs []*big.Int) error {
	for _, output := range outputs {
		output.Mod(output.SetBytes(r.mask[:]), modulus)
	}
	return nil
}

// Reset forgets a proof that has ended, and keeps the randomness. A nil transcript ignores it.
func (t *Transcript) Reset() {
	if t != nil {
		clear(t.digests)
	}
}

// Solved reports whether the proof got as far as its wires. The proof must have ended.
func (t *Transcript) Solved() bool {
	_, solved := t.digests[stageWires]
	return solved
}

// FirstDifference returns the first stage that two ended proofs both reached with different results, or "".
func (t *Transcript) FirstDifference(other *Transcript) string {
	for _, stage := range compared {
		ours, weReached := t.digests[stage]
		if theirs, theyReached := other.digests[stage]; weReached && theyReached && ours != theirs {
			return stage
		}
	}
	return ""
}

// Record adds values to a stage's digest. A nil transcript ignores them.
func Record[T comparable](t *Transcript, stage string, values ...T) {
	if t == nil {
		return
	}
	digest := sha256.Sum256(curve.Bytes(values))
	t.mutex.Lock()
	defer t.mutex.Unlock()
	before := t.digests[stage]
	t.digests[stage] = sha256.Sum256(append(before[:], digest[:]...))
}

func recordVector[F comparable](t *Transcript, stage string, v ops.Vector[F]) error {
	if t == nil {
		return nil
	}
	values := make([]F, v.Len())
	defer clear(values)
	if err := v.Download(values); err != nil {
		return err
	}
	Record(t, stage, values...)
	return nil
}
