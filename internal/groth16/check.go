package groth16

import (
	"crypto/rand"
	"fmt"
	"sync"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/gnarktypes"
)

// ErrRefused is the error for a proof that the verifying key refuses.
var ErrRefused = fmt.Errorf("%w: the verifying key refuses it, so the keys are another circuit's, or memory was corrupted", ErrInvalidProof)

// claim is a proof, whose points are in their subgroups, and what it proves.
type claim[F, G1, G2 comparable] struct {
	proof *gnarktypes.Proof[G1, G2]
	statement[F]
}

// check is the verifier. gnark's would print through its logger. Only a check of the claim alone can refuse it.
func (p *Protocol[F, G1, G2]) check(c claim[F, G1, G2]) error {
	if p.checks.passesInBatch(c, p.allHold) {
		return nil
	}
	if holds, err := p.allHold([]claim[F, G1, G2]{c}); holds || err != nil {
		return err
	}
	return ErrRefused
}

// allHold checks claims with one final exponentiation. Each has the equation
//
//	e(A, B) · e(inputs, -γ) · e(C, -δ) = e(α, β)
//
// and their product is taken with random exponents whose sum is 1, which keeps the right side. A false claim
// passes with a chance of 2⁻¹²⁸.
func (p *Protocol[F, G1, G2]) allHold(claims []claim[F, G1, G2]) (bool, error) {
	equation, err := p.verifierEquation()
	if err != nil {
		return false, err
	}
	weights := p.randomWeights(len(claims))
	weights[0] = p.Fr.One
	for i := 1; i < len(weights); i++ {
		p.Fr.Sub(&weights[0], &weights[0], &weights[i])
	}

	a, b := make([]G1, len(claims)), make([]G2, len(claims))
	inputs := combination[F, G1]{p.VerifyingKey.G1.K, make([]F, len(p.VerifyingKey.G1.K))}
	var commitments, c combination[F, G1]
	for i, claim := range claims {
		a[i], b[i] = p.G1.Mul(claim.proof.Ar, weights[i]), claim.proof.Bs
		c.add(claim.proof.Krs, weights[i])
		var term F
		for j := range claim.values {
			p.Fr.Add(&inputs.scalars[j], &inputs.scalars[j], p.Fr.Mul(&term, &claim.values[j], &weights[i]))
		}
		if len(claim.proof.Commitments) > 0 {
			commitments.add(p.G1.Sum(claim.proof.Commitments), weights[i])
		}
	}
	sums, err := p.evaluate(append([]combination[F, G1]{commitments, inputs, c}, p.knowledgeTerms(claims)...))
	if err != nil {
		return false, err
	}
	sums[1] = p.G1.Add(sums[0], sums[1]) // The commitments count among the inputs.
	return equation(a, b, sums[1:])
}

// knowledgeTerms returns what is paired with each commitment's -σᵢ·G, and then with G. A proof of knowledge is the sum
// of foldⁱ·σᵢ times commitment i, so the pairings cancel. The weights are new, so that they cannot cancel a fault elsewhere.
func (p *Protocol[F, G1, G2]) knowledgeTerms(claims []claim[F, G1, G2]) []combination[F, G1] {
	count := len(p.VerifyingKey.Commitments)
	if count == 0 {
		return nil
	}
	terms := make([]combination[F, G1], count+1)
	for i, weight := range p.randomWeights(len(claims)) {
		terms[count].add(claims[i].proof.CommitmentPok, weight)
		for j, commitment := range claims[i].proof.Commitments {
			terms[j].add(commitment, weight)
			p.Fr.Mul(&weight, &weight, &claims[i].fold)
		}
	}
	return terms
}

const weightBytes = 128 / 8

func (p *Protocol[F, G1, G2]) randomWeights(n int) []F {
	weights, random := make([]F, n), make([]byte, n*weightBytes)
	rand.Read(random)
	for i := range weights {
		p.Fr.SetBytes(&weights[i], random[i*weightBytes:][:weightBytes])
	}
	return weights
}

// combination is a sum of multiples of points.
type combination[F, P comparable] struct {
	points  []P
	scalars []F
}

func (c *combination[F, P]) add(point P, scalar F) {
	c.points, c.scalars = append(c.points, point), append(c.scalars, scalar)
}

// leastMultiExp is the fewest points for which gnark-crypto's MSM, with its goroutines, beats multiplying each.
const leastMultiExp = 6

func (p *Protocol[F, G1, G2]) evaluate(combinations []combination[F, G1]) (sums []G1, err error) {
	sums = make([]G1, len(combinations))
	for i, c := range combinations {
		if len(c.points) >= leastMultiExp {
			if sums[i], err = p.G1.MultiExp(c.points, c.scalars); err != nil {
				return nil, err
			}
			continue
		}
		multiples := make([]G1, len(c.points))
		for j, point := range c.points {
			multiples[j] = p.G1.Mul(point, c.scalars[j])
		}
		sums[i] = p.G1.Sum(multiples)
	}
	return sums, nil
}

// verifierEquation has the key's fixed points in the order of allHold's sums.
func (p *Protocol[F, G1, G2]) verifierEquation() (curve.PairingEquation[G1, G2], error) {
	e, vk := &p.equation, p.VerifyingKey
	e.once.Do(func() {
		fixed := []G2{p.G2.Neg(vk.G2.Gamma), p.G2.Neg(vk.G2.Delta)}
		for _, key := range vk.Commitments {
			fixed = append(fixed, key.GSigmaNeg)
		}
		if len(vk.Commitments) > 0 {
			fixed = append(fixed, vk.Commitments[0].G)
		}
		e.holds, e.err = p.NewPairingEquation(p.G1.Neg(vk.G1.Alpha), vk.G2.Beta, fixed)
	})
	return e.holds, e.err
}

// lazyEquation is made by the first check.
type lazyEquation[G1, G2 comparable] struct {
	once  sync.Once
	holds curve.PairingEquation[G1, G2]
	err   error
}
