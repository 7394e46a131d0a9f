package circom

import (
	"context"
	"encoding/binary"
	"math/big"
	"slices"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/groth16/snarkjs"
)

// overrunDomain is the smallest domain on which snarkjs hashes one point of H too many, since it reads the points in
// whole chunks of half that size.
const overrunDomain = 1 << 15

// hashedPowers returns the powers of τ that the hash of a circuit with that domain depends on.
func hashedPowers[G1 comparable](p *circomfile.PowersOfTau, domain int) []G1 {
	powers := circomfile.TauPoints[G1](p, circomfile.TauG1)
	if domain < overrunDomain {
		return powers[:2*domain-1]
	}
	return powers[:min(2*domain, len(powers))]
}

// circuitHash hashes a key with no contribution. infinity is the first byte with which that point is encoded. In place
// of the key's own H it takes the points τⁱ·(τⁿ - 1), as Bellman's keys have them.
func (c *ceremony[F, G1, G2]) circuitHash(ctx context.Context, key *snarkjs.Key[F, G1, G2], p *circomfile.PowersOfTau, infinity byte) (Hash, error) {
	g1, g2, n := c.g1, c.g2, len(key.H)
	count := func(n int) []job { return []job{ready(binary.BigEndian.AppendUint32(nil, uint32(n)))} }
	header := slices.Concat(g1.encode(key.Alpha1, key.Beta1), g2.encode(key.Beta2, key.Gamma2), g1.encode(key.Delta1), g2.encode(key.Delta2))

	var h []job
	powers := hashedPowers[G1](p, n)
	for begin, end := range chunks(len(powers)-n, hashChunkPoints) {
		h = append(h, func(context.Context) ([]byte, error) {
			return g1.encodeWith(g1.Differences(powers[n+begin:n+end], powers[begin:end]), infinity), nil
		})
	}
	if n >= overrunDomain && len(powers) < 2*n {
		h = append(h, ready(overrunDifference(c.Curve.Base, p.BeyondTauG1(), curve.Bytes([]G1{g1.host.Neg(powers[n-1])}))))
	}
	return hashAll(ctx, slices.Concat([]job{ready(header)},
		count(len(key.Inputs)), g1.encoders(key.Inputs, infinity),
		count(n-1), h,
		count(len(key.C)), g1.encoders(key.C, infinity),
		count(len(key.A)), g1.encoders(key.A, infinity),
		count(len(key.B1)), g1.encoders(key.B1, infinity),
		count(len(key.B2)), g2.encoders(key.B2, infinity)))
}

// overrunDifference is what snarkjs hashes where that extra point needs a power that the file lacks. It adds bytes
// that are no point to a true one, by the formula mmadd-2007-bl. They exceed the modulus, so sums overflow, and the
// result depends on the order of the steps. Both are given as in a file, and the sum is returned as it is hashed.
func overrunDifference(base curve.FieldInfo, beyond, point []byte) []byte {
	f := newOverflowing(base)
	x1, y1 := f.read(beyond)
	x2, y2 := f.read(point)

	h, r := f.sub(x2, x1), f.twice(f.sub(y2, y1))
	i := f.twice(f.twice(f.mul(h, h)))
	j, v := f.mul(h, i), f.mul(x1, i)
	x := f.sub(f.sub(f.mul(r, r), j), f.twice(v))
	y := f.sub(f.mul(f.sub(v, x), r), f.twice(f.mul(y1, j)))
	z := f.twice(h)
	return append(f.quotient(x, z, 2), f.quotient(y, z, 3)...)
}

// overflowing is Montgomery arithmetic on integers below the radix, with at most one correction by the modulus.
type overflowing struct {
	curve.FieldInfo
	radix *big.Int
	// negatedInverse is -1/modulus, modulo the radix.
	negatedInverse *big.Int
}

func newOverflowing(base curve.FieldInfo) overflowing {
	radix := new(big.Int).Lsh(big.NewInt(1), uint(8*base.Bytes()))
	return overflowing{base, radix, new(big.Int).ModInverse(new(big.Int).Sub(radix, base.Modulus), radix)}
}

func (f overflowing) read(point []byte) (x, y *big.Int) {
	reversed := slices.Clone(point)
	slices.Reverse(reversed)
	return new(big.Int).SetBytes(reversed[f.Bytes():]), new(big.Int).SetBytes(reversed[:f.Bytes()])
}

// correct changes z.
func (f overflowing) correct(z *big.Int) *big.Int {
	if z.Cmp(f.Modulus) >= 0 {
		z.Sub(z, f.Modulus)
	}
	return z.Mod(z, f.radix)
}

func (f overflowing) twice(x *big.Int) *big.Int { return f.correct(new(big.Int).Lsh(x, 1)) }

func (f overflowing) sub(x, y *big.Int) *big.Int {
	z := new(big.Int).Sub(x, y)
	if z.Sign() < 0 {
		z.Add(z, f.Modulus)
	}
	return z.Mod(z, f.radix)
}

func (f overflowing) mul(x, y *big.Int) *big.Int {
	z := new(big.Int).Mul(x, y)
	m := new(big.Int).Mul(z, f.negatedInverse)
	z.Add(z, m.Mul(m.Mod(m, f.radix), f.Modulus))
	return f.correct(z.Div(z, f.radix))
}

// quotient returns x/zᵏ exactly, out of Montgomery form and in big-endian. It is 0 where z is.
func (f overflowing) quotient(x, z *big.Int, k int64) []byte {
	result := new(big.Int)
	if inverse := new(big.Int).ModInverse(z, f.Modulus); inverse != nil {
		result.Exp(inverse, big.NewInt(k), f.Modulus).Mul(result, x)
		result.Mul(result, new(big.Int).Exp(f.radix, big.NewInt(k-1), f.Modulus)).Mod(result, f.Modulus)
	}
	return result.FillBytes(make([]byte, f.Bytes()))
}
