package conformance

import (
	"math/big"
	"math/rand/v2"
)

// EdgeValues returns integers below a modulus that provoke carries: the ends of the range and its
// middle, the neighbours of limb boundaries, and long runs of 0 and 1 bits.
func EdgeValues(modulus *big.Int, rng *rand.Rand) []*big.Int {
	var values []*big.Int
	around := func(centre *big.Int) {
		for offset := range int64(5) {
			v := new(big.Int).Add(centre, big.NewInt(offset-2))
			values = append(values, v.Mod(v, modulus))
		}
	}
	around(modulus)
	around(new(big.Int).Rsh(modulus, 1))
	for bit := 32; bit < modulus.BitLen(); bit += 32 {
		around(new(big.Int).Lsh(big.NewInt(1), uint(bit)))
	}
	around(new(big.Int).Lsh(big.NewInt(1), uint(modulus.BitLen()-1)))
	for target := len(values) + 80; len(values) < target; {
		v, bit := new(big.Int), rng.UintN(2)
		for at := 0; at < modulus.BitLen(); bit ^= 1 {
			for end := min(at+1+rng.IntN(100), modulus.BitLen()); at < end; at++ {
				v.SetBit(v, at, bit)
			}
		}
		if v.Cmp(modulus) < 0 {
			values = append(values, v)
		}
	}
	return values
}
