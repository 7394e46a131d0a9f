package cuda_test

import (
	"math/big"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fp"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend/cuda"
	"github.com/gnitro/gnitro/internal/conformance"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/testenv"
)

func TestArithmeticAgreesWithGnarkCrypto(t *testing.T) {
	testArithmetic[fr.Element, fp.Element, bn254.E2](t, curve.BN254)
}

type element[E comparable] interface {
	*E
	Add(a, b *E) *E
	Sub(a, b *E) *E
	Mul(a, b *E) *E
	Neg(a *E) *E
	Inverse(a *E) *E
}

// testArithmetic takes the types of a curve's scalars and of its two groups' coordinates.
func testArithmetic[F, C1, C2, G1, G2 comparable, PF element[F], P1 element[C1], P2 element[C2]](
	t *testing.T, c *curve.Curve[F, G1, G2],
) {
	compressed, err := os.ReadFile("../../kernels/testdata/" + c.ID.String() + "_probe.fatbin.zst")
	require.NoError(t, err)
	image, err := zstd.DecodeTo(nil, compressed)
	require.NoError(t, err)
	prober, err := cuda.NewProber(testenv.GPU(t), image)
	require.NoError(t, err)
	defer func() { require.NoError(t, prober.Close()) }()

	testField[F, PF](t, prober, c.Scalar.Name, c.Scalar)
	testField[C1, P1](t, prober, c.G1.Name+"_coordinate", c.Base)
	testField[C2, P2](t, prober, c.G2.Name+"_coordinate", c.Base)
	testGroup(t, prober, c.G1)
	testGroup(t, prober, c.G2)
}

// operation is numbered by its place in a list, as in kernels/probe.cuh.
type operation[T comparable] struct {
	name string
	want func(a, b T) T
}

func testAllPairs[T comparable](t *testing.T, prober cuda.Prober, kernel string, values []T, operations []operation[T]) {
	var a, b []T
	for _, v := range values {
		a, b = append(a, slices.Repeat([]T{v}, len(values))...), append(b, values...)
	}
	for number, op := range operations {
		t.Run(kernel+"/"+op.name, func(t *testing.T) {
			got, err := cuda.Probe(prober, kernel, number, a, b)
			require.NoError(t, err)
			for i := range got {
				require.Equal(t, op.want(a[i], b[i]), got[i], "of %x and %x", a[i], b[i])
			}
		})
	}
}

// testField puts the edge values in the limbs themselves, since those are what the chains see.
func testField[E comparable, PE element[E]](t *testing.T, prober cuda.Prober, kernel string, prime curve.FieldInfo) {
	rng := rand.New(rand.NewPCG(3, 5))
	edges := conformance.EdgeValues(prime.Modulus, rng)
	edges = append(edges, new(big.Int).Exp(big.NewInt(2), big.NewInt(int64(8*prime.Bytes())), prime.Modulus))
	values := make([]E, len(edges)+1)
	for i, edge := range edges {
		for part := range slices.Chunk(curve.Bytes(values[i:i+1]), prime.Bytes()) {
			slices.Reverse(edge.FillBytes(part))
			edge = edges[rng.IntN(1+rng.IntN(len(edges)))]
		}
	}
	add := func(a, b E) E { return *PE(&a).Add(&a, &b) }
	sub := func(a, b E) E { return *PE(&a).Sub(&a, &b) }
	mul := func(a, b E) E { return *PE(&a).Mul(&a, &b) }
	testAllPairs(t, prober, kernel, values, []operation[E]{
		{"add", add},
		{"sub", sub},
		{"neg", func(a, _ E) E { return *PE(&a).Neg(&a) }},
		{"mul", mul},
		{"square", func(a, _ E) E { return mul(a, a) }},
		{"dot", func(a, b E) E { return sub(mul(a, b), mul(b, b)) }},
		{"inverse", func(a, _ E) E { return *PE(&a).Inverse(&a) }},
		{"times -5", func(a, _ E) E { return sub(a, add(add(add(a, a), add(a, a)), add(a, a))) }},
	})
}

func testGroup[F, P comparable](t *testing.T, prober cuda.Prober, g *curve.Group[F, P]) {
	var infinity P
	points := []P{infinity}
	for p := g.Generator; len(points) < 40; p = g.Add(g.Add(p, p), points[len(points)/2]) {
		points = append(points, p, g.Neg(p))
	}
	testAllPairs(t, prober, g.Name, points, []operation[P]{
		{"mixed add", g.Add},
		{"add", g.Add},
		{"double", func(a, _ P) P { return g.Add(a, a) }},
	})
}
