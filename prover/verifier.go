package prover

import (
	"errors"
	"slices"

	"github.com/consensys/gnark/backend/groth16"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/groth16/provingkey"
)

// ErrInvalidProof is wrapped by the error for a proof that failed the prover's own checks, and was
// thrown away.
var ErrInvalidProof = errors.New("the proof came out invalid")

// verifier checks the prover's own proofs. gnark's would print through its logger.
type verifier[F, G1, G2 comparable] struct {
	on *curve.Curve[F, G1, G2]
	curve.VerifyingKey[G1, G2]
}

func newVerifier[F, G1, G2 comparable](
	on *curve.Curve[F, G1, G2], key groth16.VerifyingKey, k *provingkey.Key[G1, G2], s *circuit.Summary,
) (*verifier[F, G1, G2], error) {
	vk, err := provingkey.Pair(on, key, k, s)
	if err != nil {
		return nil, err
	}
	return &verifier[F, G1, G2]{on, *vk}, nil
}

// accepts takes the values of the verifier's wires, and the challenge that folded the proofs of knowledge.
func (v *verifier[F, G1, G2]) accepts(proof *curve.Proof[G1, G2], public []F, fold F) (bool, error) {
	g1 := v.on.G1
	inputs, err := g1.MultiExp(v.G1.K, public)
	if err != nil {
		return false, err
	}
	inputs = g1.Add(inputs, g1.Sum(proof.Commitments))
	if ok, err := v.on.PairsToOne(
		[]G1{g1.Neg(proof.Ar), v.G1.Alpha, inputs, proof.Krs}, []G2{proof.Bs, v.G2.Beta, v.G2.Gamma, v.G2.Delta},
	); !ok || len(v.Commitments) == 0 {
		return ok, err
	}

	left, right := slices.Concat(proof.Commitments, []G1{proof.CommitmentPok}), []G2(nil)
	weight := v.on.Fr.One
	for i, key := range v.Commitments {
		left[i], right = g1.Mul(left[i], weight), append(right, key.GSigmaNeg)
		v.on.Fr.Mul(&weight, &weight, &fold)
	}
	return v.on.PairsToOne(left, append(right, v.Commitments[0].G))
}
