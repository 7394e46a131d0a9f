package workloads

import (
	"math/rand/v2"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/test"
	"github.com/stretchr/testify/require"
)

func TestSmallestAreSatisfiedAndSeeded(t *testing.T) {
	one, all := []ecc.ID{ecc.BN254}, []ecc.ID{ecc.BN254, ecc.BLS12_381, ecc.BLS12_377, ecc.BW6_761}
	for name, c := range map[string]struct {
		build  shape
		curves []ecc.ID
	}{
		"merkle": {infallible(Merkle), all}, "eddsa": {EdDSA, all}, "chain": {Chain, all},
		"sha256": {infallible(SHA256), one}, "keccak": {infallible(Keccak), one}, "bits": {Bits, one},
		"ecdsa": {ECDSA, one}, "rsa": {infallible(RSA), one}, "recursion": {Recursion, one},
		"wrapper": {infallible(Wrapper), one},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, on := range c.curves {
				w, err := c.build(on, 1, rand.NewChaCha8([32]byte{1}))
				require.NoError(t, err)
				require.NoError(t, test.IsSolved(w.Circuit, w.Assignment, on.ScalarField()), on)
			}
			first := witnessBytes(t, c.build, 1)
			require.Equal(t, first, witnessBytes(t, c.build, 1))
			require.NotEqual(t, first, witnessBytes(t, c.build, 2))
		})
	}
}

func witnessBytes(t *testing.T, build shape, seed byte) []byte {
	w, err := build(ecc.BN254, 1, rand.NewChaCha8([32]byte{seed}))
	require.NoError(t, err)
	full, err := frontend.NewWitness(w.Assignment, ecc.BN254.ScalarField())
	require.NoError(t, err)
	encoded, err := full.MarshalBinary()
	require.NoError(t, err)
	return encoded
}

func TestRefusals(t *testing.T) {
	_, err := New("merkle-99", ecc.BN254, 1)
	require.ErrorContains(t, err, "choose from merkle-16, ")
	_, err = New("eddsa-20", ecc.SECP256K1, 1)
	require.ErrorContains(t, err, "secp256k1 has none")
	_, err = New("chain-20", ecc.SECP256K1, 1)
	require.ErrorContains(t, err, "needs MiMC")
}
