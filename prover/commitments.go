package prover

import (
	"fmt"
	"slices"
	"sync"

	gnarkbackend "github.com/consensys/gnark/backend"
	"github.com/consensys/gnark/constraint"
)

// foldTag separates the challenge that folds the proofs of knowledge, as in gnark's verifier.
const foldTag = "G16-BSB22"

// hashing guards callers' hashers: an option that is reused, even by two provers, shares one.
var hashing sync.Mutex

// commitments are those of one proof.
type commitments[F, G1, G2 comparable] struct {
	*protocol[F, G1, G2]
	config gnarkbackend.ProverConfig
	points []G1
}

func (p *protocol[F, G1, G2]) newCommitments(opts []gnarkbackend.ProverOption) (*commitments[F, G1, G2], error) {
	config, err := gnarkbackend.NewProverConfig(opts...)
	if err != nil {
		return nil, fmt.Errorf("prover options: %w", err)
	}
	if config.HashToFieldFn == nil {
		config.HashToFieldFn = p.NewHashToField([]byte(constraint.CommitmentDst))
	}
	return &commitments[F, G1, G2]{p, config, make([]G1, len(p.solver.Commitments))}, nil
}

// commit is the solver's Commit: it makes a commitment, and hashes it to its challenge.
func (c *commitments[F, G1, G2]) commit(i int, hashed []F, committed func([]F)) (challenge F, err error) {
	if c.points[i], err = c.device.committers[i].commit(committed); err != nil {
		return challenge, fmt.Errorf("commitment %d: %w", i, err)
	}
	message := c.G1.Marshal(c.points[i])
	for j := range hashed {
		message = append(message, c.Fr.Marshal(&hashed[j])...)
	}
	hasher := c.config.HashToFieldFn
	hashing.Lock()
	defer hashing.Unlock()
	defer hasher.Reset()
	hasher.Write(message)
	return *c.Fr.SetBytes(new(F), hasher.Sum(nil)[:min(hasher.Size(), c.Fr.Bytes())]), nil
}

// foldKnowledge combines the commitments' proofs of knowledge with the powers of a hash of all
// their challenges.
func (p *protocol[F, G1, G2]) foldKnowledge(proofs []G1, wires []F) (folded G1, err error) {
	var challenges []byte
	for _, c := range p.solver.Commitments {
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
