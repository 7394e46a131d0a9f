package curve

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestGroups(t *testing.T) {
	testCurve(t, BN254)
	testCurve(t, BLS12381)
	testCurve(t, BLS12377)
	testCurve(t, BW6761)
}

func testCurve[F, G1, G2 comparable](t *testing.T, c *Curve[F, G1, G2]) {
	t.Run(c.ID.String(), func(t *testing.T) {
		testCombination(t, c.Fr, c.G1)
		testCombination(t, c.Fr, c.G2)
		testEncoding(t, c.Fr, c.G1)
		testEncoding(t, c.Fr, c.G2)
	})
}

// someScalars has small and random values, and values around powers of two, with their negations.
func someScalars[F comparable](f *Field[F]) (scalars []F) {
	rng := rand.New(rand.NewPCG(1, 2))
	add := func(k *F) { scalars = append(scalars, *k, *f.Neg(new(F), k)) }
	for _, k := range []uint64{0, 1, 2, 3, 7, 15, 17, 0xff, 0xffff} {
		add(f.SetUint64(new(F), k))
	}
	length := f.Modulus.BitLen()
	for _, bit := range []int{64, length / 2, length/2 + 1, length - 1} {
		power := f.SetBigInt(new(F), new(big.Int).Lsh(big.NewInt(1), uint(bit)))
		add(power)
		add(f.Sub(power, power, &f.One))
	}
	for range 5 {
		var k F
		f.SetPseudorandom(&k, rng.Uint64)
		add(&k)
	}
	return scalars
}

func testCombination[F, P comparable](t *testing.T, f *Field[F], g *Group[F, P]) {
	scalars := someScalars(f)
	points, products := make([]P, len(scalars)), make([]P, len(scalars))
	for i := range scalars {
		points[i] = g.Mul(g.Generator, scalars[(i+3)%len(scalars)])
		products[i] = g.Mul(points[i], scalars[i])
		require.Equal(t, products[i], g.MulSecret(points[i], &scalars[i]), "scalar %d", i)
		require.Equal(t, products[i], g.MulAnyOrder(points[i], f.BigInt(&scalars[i], new(big.Int))), "scalar %d", i)
	}
	require.Equal(t, g.Sum(products), g.Combination(points, scalars))
	require.Zero(t, g.Combination(nil, nil))
}

func testEncoding[F, P comparable](t *testing.T, f *Field[F], g *Group[F, P]) {
	var points []P
	for _, k := range someScalars(f)[:12] {
		points = append(points, g.Mul(g.Generator, k))
	}
	for e, size := range map[Encoding]int{Raw: SizeOf[P](), Compressed: SizeOf[P]() / 2} {
		encoded := make([]byte, size*len(points))
		g.Encode(encoded, points, e)
		for i, want := range points {
			var got P
			require.Equal(t, Sound, g.Decode(&got, encoded[i*size:][:size], e, true))
			require.Equal(t, want, got, "%s point %d", e, i)
		}
	}
	x := Bytes(points[2:3])[:SizeOf[P]()/2]
	smaller, exists := g.PointWithX(x, false)
	require.True(t, exists)
	larger, _ := g.PointWithX(x, true)
	require.ElementsMatch(t, points[2:4], []P{smaller, larger})
	require.Less(t, string(g.Marshal(smaller)), string(g.Marshal(larger)))

	found := map[bool]bool{}
	for range 20 {
		x[0]++
		_, exists := g.PointWithX(x, false)
		found[exists] = true
	}
	require.Len(t, found, 2, "about half of all x have a point")
}

// A wrong lattice would still give right products, with parts of full length.
func TestScalarsSplitIntoHalves(t *testing.T) {
	testSplit(t, BN254.Fr, BN254.G1)
	testSplit(t, BLS12381.Fr, BLS12381.G1)
	testSplit(t, BLS12377.Fr, BLS12377.G1)
	testSplit(t, BW6761.Fr, BW6761.G1)
}

func testSplit[F, P comparable](t *testing.T, f *Field[F], g *Group[F, P]) {
	e := newEndomorphism(g, f, func([]byte) P { return g.Generator })
	var parts [3]F
	for _, k := range someScalars(f) {
		e.split(f, &parts, &k)
		for i := range 2 {
			length := min(bitLength(Limbs(&parts[i])), bitLength(Limbs(f.Neg(new(F), &parts[i]))))
			require.LessOrEqual(t, length, f.Modulus.BitLen()/2+3, f.Name)
		}
	}
}
