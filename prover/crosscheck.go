package prover

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"

	gnarkbackend "github.com/consensys/gnark/backend"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"

	"github.com/gnitro/gnitro/internal/support/arguments"
	"github.com/gnitro/gnitro/internal/support/guard"
)

// MismatchError reports that the two provers of a cross-check disagree.
type MismatchError struct {
	// Stage is the first whose results differ, such as "quotient" or "MSM B".
	Stage string
}

func (e *MismatchError) Error() string {
	message := "the back ends first differ at: " + e.Stage
	if e.Stage == stageCommitments || e.Stage == stageWires {
		message += " (a hint that draws its own random numbers has this effect too)"
	}
	return message
}

// CrossCheck proves w with two provers of one circuit and key, giving both the same randomness. It
// returns nil if their proofs are equal byte for byte and vk accepts them, and a *MismatchError if
// any stage differs. The proofs are discarded.
func CrossCheck(
	ctx context.Context, first, second *Prover, vk groth16.VerifyingKey, w witness.Witness,
	opts ...gnarkbackend.ProverOption,
) error {
	if first == nil || second == nil || arguments.IsNil(vk) {
		return errors.New("a cross-check needs two provers and a verifying key")
	}
	if err := arguments.CheckContext(ctx); err != nil {
		return err
	}
	var shared coins
	for _, coin := range [][]byte{shared.r[:], shared.t[:], shared.mask[:]} {
		rand.Read(coin)
	}
	proof, firstLog, err := first.replay(ctx, w, opts, &shared)
	if ctx.Err() != nil || firstLog.digests[stageWires] == [sha256.Size]byte{} {
		return cmp.Or(err, ctx.Err()) // An unsolved witness leaves nothing to compare.
	}
	_, secondLog, secondErr := second.replay(ctx, w, opts, &shared)
	if err := ctx.Err(); err != nil {
		return err // The transcript may still be growing.
	}

	// A wrong result can make a later stage fail, and is then the better explanation.
	for _, stage := range stageOrder {
		a, firstReached := firstLog.digests[stage]
		b, secondReached := secondLog.digests[stage]
		if firstReached && secondReached && a != b {
			return &MismatchError{stage}
		}
	}
	if err := cmp.Or(err, secondErr); err != nil {
		return err
	}
	if err := verify(proof, vk, w, opts); err != nil {
		return fmt.Errorf("the back ends agree, but the verifying key refuses their proof: %w", err)
	}
	return nil
}

// replay returns the transcript as far as the proof got.
func (p *Prover) replay(
	ctx context.Context, w witness.Witness, opts []gnarkbackend.ProverOption, shared *coins,
) (groth16.Proof, *transcript, error) {
	log := &transcript{coins: shared, digests: map[string][sha256.Size]byte{}}
	e, err := p.enter(ctx)
	if err != nil {
		return nil, log, err
	}
	defer p.leave()
	proof, err := e.prove(ctx, w, opts, log)
	if err != nil {
		return nil, log, fmt.Errorf("%s: %w", p.backend.Name(), err)
	}
	var encoded bytes.Buffer
	_, err = proof.WriteRawTo(&encoded)
	record(log, stageProof, encoded.Bytes()...)
	return proof, log, err
}

// verify gives gnark's verifier the hash to field that the prover was given.
func verify(proof groth16.Proof, vk groth16.VerifyingKey, w witness.Witness, opts []gnarkbackend.ProverOption) error {
	if vk.CurveID() != proof.CurveID() {
		return fmt.Errorf("it is on %s, and the proof on %s", vk.CurveID(), proof.CurveID())
	}
	config, err := newGnarkConfig(opts)
	if err != nil {
		return err
	}
	public, err := w.Public()
	if err != nil {
		return err
	}
	hashing.Lock()
	defer hashing.Unlock()
	return guard.Isolate(func() error {
		return groth16.Verify(proof, vk, public, gnarkbackend.WithVerifierHashToFieldFunction(config.HashToFieldFn))
	})
}
