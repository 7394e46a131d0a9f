package latest_test

import (
	"math/big"
	"math/rand/v2"
	"testing"

	gnarks "github.com/consensys/gnark-crypto/algebra/lattice"
	"github.com/consensys/gnark-crypto/ecc"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/solver/lattice"
)

func requireSameRatio(t *testing.T, k, lambda, r *big.Int) {
	t.Helper()
	got := lattice.Ratio(k, lambda, r)
	for i, want := range gnarks.NewReconstructor(r).SetLambda(lambda).RationalReconstructExt(k) {
		require.Equal(t, want.String(), got[i].String(), "entry %d for k = %v, λ = %v, r = %v", i, k, lambda, r)
	}
}

// cubeRoot is a λ with λ² + λ + 1 = 0.
func cubeRoot(r *big.Int) *big.Int {
	for base := int64(2); ; base++ {
		if root := new(big.Int).Exp(big.NewInt(base), new(big.Int).Div(r, big.NewInt(3)), r); root.BitLen() > 1 {
			return root
		}
	}
}

func TestLatticeOnCurves(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 3))
	for _, id := range []ecc.ID{ecc.SECP256K1, ecc.BN254, ecc.BLS12_381, ecc.BW6_761} {
		r := id.ScalarField()
		lambda := cubeRoot(r)
		scalars := []*big.Int{big.NewInt(0), big.NewInt(1), big.NewInt(-1), big.NewInt(1 << 62), lambda, new(big.Int).Rsh(r, 1)}
		for range 6 {
			scalars = append(scalars, new(big.Int).Exp(big.NewInt(rng.Int64()), big.NewInt(11), r))
		}
		for _, k := range scalars {
			requireSameRatio(t, k, lambda, r)
		}
	}
}

// Ties, zero rows and the search after a full reduction are common only with small numbers.
func TestLatticeOnSmallModuli(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 7))
	for range 2000 {
		r := 2 + rng.Int64N(2<<rng.IntN(24))
		requireSameRatio(t, big.NewInt(rng.Int64N(r)), big.NewInt(rng.Int64N(r)), big.NewInt(r))
	}
}

func BenchmarkRatio(b *testing.B) {
	r := ecc.SECP256K1.ScalarField()
	k, lambda := new(big.Int).Exp(big.NewInt(7), big.NewInt(1000), r), cubeRoot(r)
	for b.Loop() {
		lattice.Ratio(k, lambda, r)
	}
}
