package prover

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"

	gnarkbackend "github.com/consensys/gnark/backend"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"

	protocol "github.com/gnitro/gnitro/internal/groth16"
	"github.com/gnitro/gnitro/internal/support/arguments"
)

// MismatchError reports that the two provers of a cross-check disagree.
type MismatchError struct {
	// Stage is the first whose results differ, such as "quotient" or "MSM B".
	Stage string
}

func (e *MismatchError) Error() string {
	message := "the back ends first differ at: " + e.Stage
	if protocol.IsSolving(e.Stage) {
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
	ours, theirs := protocol.NewTranscripts()
	proof, err := first.proveWith(ctx, ours, w, opts)
	if cancelled := ctx.Err(); cancelled != nil || !ours.Solved() {
		return cmp.Or(err, cancelled) // An unsolved witness leaves nothing to compare.
	}
	_, secondErr := second.proveWith(ctx, theirs, w, opts)
	if err := ctx.Err(); err != nil {
		return err // The transcript may still be growing.
	}
	// A wrong result can make a later stage fail, and is then the better explanation.
	if stage := ours.FirstDifference(theirs); stage != "" {
		return &MismatchError{stage}
	}
	if err := cmp.Or(err, secondErr); err != nil {
		return err
	}
	if err := verify(proof, vk, w, opts); err != nil {
		return fmt.Errorf("the back ends agree, but the verifying key refuses their proof: %w", err)
	}
	return nil
}

// proveWith fills the transcript as far as the proof gets.
func (p *Prover) proveWith(ctx context.Context, t *protocol.Transcript, w witness.Witness, opts []gnarkbackend.ProverOption) (groth16.Proof, error) {
	e, err := p.enter(ctx)
	if err != nil {
		return nil, err
	}
	defer p.leave()
	proof, err := e.Prove(ctx, w, opts, t)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p.backend.Name(), err)
	}
	var encoded bytes.Buffer
	_, err = proof.WriteRawTo(&encoded)
	protocol.Record(t, protocol.StageProof, encoded.Bytes()...)
	return proof, err
}

// verify gives gnark's verifier the hash to field that the prover was given.
func verify(proof groth16.Proof, vk groth16.VerifyingKey, w witness.Witness, opts []gnarkbackend.ProverOption) error {
	if vk.CurveID() != proof.CurveID() {
		return fmt.Errorf("it is on %s, and the proof on %s", vk.CurveID(), proof.CurveID())
	}
	config, err := protocol.NewConfig(opts)
	if err != nil {
		return err
	}
	public, err := w.Public()
	if err != nil {
		return err
	}
	return protocol.UseHasher(func() error {
		return groth16.Verify(proof, vk, public, gnarkbackend.WithVerifierHashToFieldFunction(config.HashToFieldFn))
	})
}
