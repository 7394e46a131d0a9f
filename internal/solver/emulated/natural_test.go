package emulated

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/stretchr/testify/require"
)

// The corrections of a quotient's digit are rare with random words, and common with these.
func TestDivide(t *testing.T) {
	rng, s := rand.New(rand.NewPCG(7, 7)), NewScratch(ecc.BN254.ScalarField())
	draw := func(most int) natural {
		words := make([]uint64, 1+rng.IntN(most))
		for i := range words {
			words[i] = []uint64{0, 1 << 63, rng.Uint64()}[rng.IntN(3)] + rng.Uint64N(3) - 1
		}
		return trimmed(words)
	}
	for range 100_000 {
		x, y := draw(8), s.add(draw(4), one)
		quotient, remainder := s.divide(x, y)
		wantQuotient, wantRemainder := new(big.Int).QuoRem(x.big(), y.big(), new(big.Int))
		if quotient.compare(fromBig(wantQuotient)) != 0 || remainder.compare(fromBig(wantRemainder)) != 0 {
			t.Fatalf("%x/%x gave %x and %x", x, y, quotient, remainder)
		}
		s.words.used = 0
	}
}

func TestDivideModulo(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(8, 8))}
	for bits := 2; bits < 400; bits++ {
		s := NewScratch(ecc.BN254.ScalarField())
		for range 20 {
			modulus, x, y := g.value(bits), g.value(bits), g.value(bits)
			modulus.SetBit(modulus, 0, 1).SetBit(modulus, bits-1, 1)
			got, ok := s.divideModulo(fromBig(x.Mod(x, modulus)), fromBig(y.Mod(y, modulus)), fromBig(modulus))
			want := new(big.Int).ModInverse(y, modulus)
			require.Equal(t, want != nil, ok, "1/%v modulo %v", y, modulus)
			if ok {
				require.Zero(t, want.Mul(want, x).Mod(want, modulus).Cmp(got.big()), "%v/%v modulo %v", x, y, modulus)
			}
		}
	}
}
