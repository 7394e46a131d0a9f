package prover

import (
	"context"
	"fmt"
	"hash"
	"math/big"
	"slices"
	"sync"

	gnarkbackend "github.com/consensys/gnark/backend"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"
	"github.com/consensys/gnark/constraint/solver"
	"github.com/consensys/gnark/frontend/cs"

	"github.com/gnitro/gnitro/internal/parallel"
	"github.com/gnitro/gnitro/internal/stages"
)

const (
	// maskHint draws the value that hides a commitment.
	maskHint = "github.com/consensys/gnark/internal/hints.Randomize"
	// foldTag separates the challenge that folds the proofs of knowledge, as in gnark's verifier.
	foldTag = "G16-BSB22"
)

// hashing guards callers' hashers: an option that is reused, even by two provers, shares one.
var hashing sync.Mutex

// solve finds the wires. Each commitment is made when the solver asks for its challenge.
func (p *protocol[F, G1, G2]) solve(
	ctx context.Context, w witness.Witness, opts []gnarkbackend.ProverOption, log *transcript,
) (wires []F, commitments []G1, err error) {
	config, err := gnarkbackend.NewProverConfig(opts...)
	if err != nil {
		return nil, nil, fmt.Errorf("prover options: %w", err)
	}
	hasher := config.HashToFieldFn
	if hasher == nil {
		hasher = p.NewHashToField([]byte(constraint.CommitmentDst))
	}
	commitments = make([]G1, len(p.system.Commitments))
	options := append(slices.Clip(config.SolverOpts), solver.OverrideHint(
		solver.GetHintID(cs.Bsb22CommitmentComputePlaceholder),
		// The inputs are the commitment's number, the wires that are hashed, then those committed to.
		func(_ *big.Int, inputs, outputs []*big.Int) (err error) {
			i := inputs[0].Int64()
			hashed := inputs[1:][:len(p.system.Commitments[i].PublicAndCommitmentCommitted)]
			if commitments[i], err = p.device.committers[i].commit(p.elements(inputs[1+len(hashed):])); err != nil {
				return fmt.Errorf("commitment %d: %w", i, err)
			}
			p.Fr.BigInt(p.challenge(hasher, commitments[i], hashed), outputs[0])
			return nil
		}))
	if id, masked := p.system.HintID(maskHint); masked && log != nil {
		options = append(options, solver.OverrideHint(id, log.coins.maskHint))
	}
	err = stages.Run(ctx, stages.Solve, func() (err error) {
		wires, err = p.system.Solve(ctx, w, options...)
		return err
	})
	if err == nil {
		record(log, stageCommitments, commitments...)
		record(log, stageWires, wires...)
	}
	return wires, commitments, err
}

func (p *protocol[F, G1, G2]) elements(integers []*big.Int) []F {
	values := make([]F, len(integers))
	parallel.Ranges(len(values), 1<<12, func(begin, end int) {
		for i := begin; i < end; i++ {
			p.Fr.SetBigInt(&values[i], integers[i])
		}
	})
	return values
}

func (p *protocol[F, G1, G2]) challenge(hasher hash.Hash, commitment G1, hashed []*big.Int) *F {
	message := constraint.SerializeCommitment(p.G1.Marshal(commitment), hashed, p.Fr.Bytes())
	hashing.Lock()
	defer hashing.Unlock()
	defer hasher.Reset()
	hasher.Write(message)
	return p.Fr.SetBytes(new(F), hasher.Sum(nil)[:min(hasher.Size(), p.Fr.Bytes())])
}

// foldKnowledge combines the commitments' proofs of knowledge with the powers of a hash of all
// their challenges.
func (p *protocol[F, G1, G2]) foldKnowledge(proofs []G1, wires []F) (folded G1, err error) {
	var challenges []byte
	for _, c := range p.system.Commitments {
		challenges = append(challenges, p.Fr.Marshal(&wires[c.CommitmentIndex])...)
	}
	x, err := p.Fr.Hash(challenges, []byte(foldTag), 1)
	if err != nil {
		return folded, err
	}
	for _, proof := range slices.Backward(proofs) {
		folded = p.G1.Add(p.G1.Mul(folded, x[0]), proof)
	}
	return folded, nil
}
