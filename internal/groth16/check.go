package groth16

import (
	"fmt"
	"slices"

	"github.com/gnitro/gnitro/internal/gnarktypes"
)

// ErrRefused is the error for a proof that the verifying key refuses.
var ErrRefused = fmt.Errorf("%w: the verifying key refuses it, so the keys are another circuit's, or memory was corrupted", ErrInvalidProof)

// check is the verifier. gnark's would print through its logger.
func (p *Protocol[F, G1, G2]) check(proof *gnarktypes.Proof[G1, G2], s statement[F]) error {
	g1, vk := p.G1, p.VerifyingKey
	inputs, err := g1.MultiExp(vk.G1.K, s.values)
	if err != nil {
		return err
	}
	inputs = g1.Add(inputs, g1.Sum(proof.Commitments))
	// e(A, B) = e(α, β) · e(inputs, γ) · e(C, δ)
	err = p.checkPairings([]G1{g1.Neg(proof.Ar), vk.G1.Alpha, inputs, proof.Krs}, []G2{proof.Bs, vk.G2.Beta, vk.G2.Gamma, vk.G2.Delta})
	if err != nil || len(vk.Commitments) == 0 {
		return err
	}

	// The proof of knowledge is the sum of foldⁱ·σᵢ times commitment i.
	left, right := slices.Concat(proof.Commitments, []G1{proof.CommitmentPok}), []G2(nil)
	weight := p.Fr.One
	for i, key := range vk.Commitments {
		left[i], right = g1.Mul(left[i], weight), append(right, key.GSigmaNeg)
		p.Fr.Mul(&weight, &weight, &s.fold)
	}
	return p.checkPairings(left, append(right, vk.Commitments[0].G))
}

func (p *Protocol[F, G1, G2]) checkPairings(left []G1, right []G2) error {
	if holds, err := p.PairsToOne(left, right); holds || err != nil {
		return err
	}
	return ErrRefused
}
