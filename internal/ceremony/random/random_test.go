package random_test

import (
	"context"
	"crypto/sha256"
	"math/big"
	"testing"

	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/ceremony/random"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/support/stages"
)

func draw(g *random.Generator) (x fr.Element) {
	random.Scalar(g, curve.BN254.Fr, &x)
	return x
}

func TestTheStreamIsChaCha20(t *testing.T) {
	// RFC 8439's first vector in A.1 starts with the bytes 76 b8 e0 ad a0 f1 3d 90.
	limb := make([]uint64, 1)
	random.FromSeed(make([]byte, 32)).Below(limb, new(big.Int).SetUint64(1<<64-1))
	require.Equal(t, uint64(0xade0b876_903df1a0), limb[0])
}

func TestNumbersCoverTheirRangeAndStayInIt(t *testing.T) {
	g, seen, limbs := random.FromSeed(make([]byte, 32)), map[uint64]bool{}, make([]uint64, 2)
	for range 200 {
		g.Below(limbs, new(big.Int).Lsh(big.NewInt(5), 64))
		seen[limbs[1]] = true
	}
	require.Equal(t, map[uint64]bool{0: true, 1: true, 2: true, 3: true, 4: true}, seen)
}

func TestEqualEntropyGivesOtherSecrets(t *testing.T) {
	require.NotEqual(t, draw(random.New([]byte("text"))), draw(random.New([]byte("text"))))
}

func TestAWipedGeneratorHoldsNothing(t *testing.T) {
	g := random.New(nil)
	draw(g)
	g.Wipe()
	require.Zero(t, *g)
}

func TestABeaconIsHashedRepeatedly(t *testing.T) {
	hash := []byte("beacon")
	g, err := random.FromBeacon(t.Context(), hash, 3)
	require.NoError(t, err)
	for range 8 {
		next := sha256.Sum256(hash)
		hash = next[:]
	}
	require.Equal(t, draw(random.FromSeed(hash)), draw(g))
}

func TestAnEndlessBeaconShowsProgressAndCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := random.FromBeacon(stages.WatchProgress(ctx, func(float64) { cancel() }), []byte{1}, 63)
	require.ErrorIs(t, err, context.Canceled)
}
