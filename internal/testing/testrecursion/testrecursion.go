// Package testrecursion checks a proof inside another circuit.
package testrecursion

import (
	"bytes"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/frontend"
	inner "github.com/consensys/gnark/std/algebra/native/sw_bls12377"
	recursive "github.com/consensys/gnark/std/recursion/groth16"
	"github.com/consensys/gnark/test"
	"github.com/stretchr/testify/require"
)

type outer struct {
	Proof  recursive.Proof[inner.G1Affine, inner.G2Affine]
	Public recursive.Witness[inner.ScalarField] `gnark:",public"`

	key recursive.VerifyingKey[inner.G1Affine, inner.G2Affine, inner.GT] `gnark:"-"`
}

// Define implements frontend.Circuit.
func (c *outer) Define(api frontend.API) error {
	v, err := recursive.NewVerifier[inner.ScalarField, inner.G1Affine, inner.G2Affine, inner.GT](api)
	if err != nil {
		return err
	}
	return v.AssertProof(c.key, c.Proof, c.Public)
}

// Verify runs gnark's verifier circuit on BW6-761, in its test engine, over a proof on BLS12-377. The
// proof and its public witness are in gnark's binary form.
func Verify(t *testing.T, vk groth16.VerifyingKey, proofFile, publicFile []byte) error {
	t.Helper()
	proof := groth16.NewProof(ecc.BLS12_377)
	_, err := proof.ReadFrom(bytes.NewReader(proofFile))
	require.NoError(t, err)
	public, err := witness.New(ecc.BLS12_377.ScalarField())
	require.NoError(t, err)
	require.NoError(t, public.UnmarshalBinary(publicFile))

	var circuit outer
	circuit.key, err = recursive.ValueOfVerifyingKeyFixed[inner.G1Affine, inner.G2Affine, inner.GT](vk)
	require.NoError(t, err)
	circuit.Proof, err = recursive.ValueOfProof[inner.G1Affine, inner.G2Affine](proof)
	require.NoError(t, err)
	circuit.Public, err = recursive.ValueOfWitness[inner.ScalarField](public)
	require.NoError(t, err)
	return test.IsSolved(&circuit, &circuit, ecc.BW6_761.ScalarField())
}
