package conformance

import (
	"math/big"
	"math/rand/v2"
	"slices"

	"github.com/gnitro/gnitro/internal/curve"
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
	const runPatterns = 80 // Tests take all pairs of the values, so their number stays near 100.
	for target := len(values) + runPatterns; len(values) < target; {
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

// Integers returns what the elements of a prime field in value stand for, in order.
func Integers[T comparable](value T, f curve.FieldInfo) (integers []*big.Int) {
	overR := new(big.Int).ModInverse(new(big.Int).Lsh(big.NewInt(1), uint(8*f.Bytes())), f.Modulus)
	for limbs := range slices.Chunk(curve.Bytes([]T{value}), f.Bytes()) {
		slices.Reverse(limbs)
		x := new(big.Int).SetBytes(limbs)
		integers = append(integers, x.Mod(x.Mul(x, overR), f.Modulus))
	}
	return integers
}

// FromIntegers undoes Integers.
func FromIntegers[T comparable](f curve.FieldInfo, integers ...*big.Int) T {
	value := make([]T, 1)
	for i, x := range integers {
		x = new(big.Int).Lsh(x, uint(8*f.Bytes()))
		slices.Reverse(x.Mod(x, f.Modulus).FillBytes(curve.Bytes(value)[i*f.Bytes():][:f.Bytes()]))
	}
	return value[0]
}

// OutsidePoints returns the points of a curve over Fp that have a small x and lie outside the
// subgroup, and each plus the generator. Those with y = 0 have order two, and with x = 0 three.
func OutsidePoints[F, P comparable](g *curve.Group[F, P]) (points []P) {
	if g.Degree() != 1 {
		return nil
	}
	generator, p := Integers(g.Generator, g.Base), g.Base.Modulus
	b := new(big.Int).Mul(generator[1], generator[1])
	b.Sub(b, new(big.Int).Exp(generator[0], big.NewInt(3), p))
	for x := int64(-1); x < 6; x++ {
		y := new(big.Int).Add(b, big.NewInt(x*x*x))
		if y.ModSqrt(y.Mod(y, p), p) == nil {
			continue
		}
		if point := FromIntegers[P](g.Base, big.NewInt(x), y); !g.InSubgroup(point) {
			points = append(points, point, g.Add(point, g.Generator))
		}
	}
	return points
}
