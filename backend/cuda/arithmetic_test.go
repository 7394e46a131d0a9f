package cuda_test

import (
	"math/big"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	bls12377 "github.com/consensys/gnark-crypto/ecc/bls12-377"
	bls12381 "github.com/consensys/gnark-crypto/ecc/bls12-381"
	"github.com/consensys/gnark-crypto/ecc/bn254"
	bw6761 "github.com/consensys/gnark-crypto/ecc/bw6-761"
	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend/cuda"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/testing/conformance"
	"github.com/gnitro/gnitro/internal/testing/testenv"
)

func TestArithmeticAgreesWithGnarkCrypto(t *testing.T) {
	require.Equal(t, curve.Fields(), []curve.FieldInfo{
		testCurve(t, curve.BN254, bn254.G1Affine{}.X, bn254.G2Affine{}.X),
		testCurve(t, curve.BLS12381, bls12381.G1Affine{}.X, bls12381.G2Affine{}.X),
		testCurve(t, curve.BLS12377, bls12377.G1Affine{}.X, bls12377.G2Affine{}.X),
		testCurve(t, curve.BW6761, bw6761.G1Affine{}.X, bw6761.G2Affine{}.X),
		testFieldWithoutCurve(t, curve.Goldilocks),
		testFieldWithoutCurve(t, curve.KoalaBear),
		testFieldWithoutCurve(t, curve.PastaFp),
		testFieldWithoutCurve(t, curve.PastaFq),
	})
}

// operations gives, for each name in kernels/probe.cuh, what the host makes of the same operands.
type operations[T comparable] map[string]func(a, b T, n uint) T

func fieldOperations[E comparable, PE element[E]](prime curve.FieldInfo) operations[E] {
	var zero E
	add := func(a, b E) E { return *PE(&a).Add(&a, &b) }
	sub := func(a, b E) E { return *PE(&a).Sub(&a, &b) }
	mul := func(a, b E) E { return *PE(&a).Mul(&a, &b) }
	half := conformance.FromIntegers[E](prime, new(big.Int).ModInverse(big.NewInt(2), prime.Modulus))
	truth := map[bool]E{true: *PE(new(E)).SetOne()}
	return operations[E]{
		"add":           func(a, b E, _ uint) E { return add(a, b) },
		"sub":           func(a, b E, _ uint) E { return sub(a, b) },
		"mul":           func(a, b E, _ uint) E { return mul(a, b) },
		"square":        func(a, _ E, _ uint) E { return *PE(&a).Square(&a) },
		"n-fold square": func(a, _ E, n uint) E { return *PE(&a).Exp(a, big.NewInt(1<<(n%5))) },
		"dot":           func(a, b E, _ uint) E { return sub(mul(a, b), mul(b, b)) },
		"neg":           func(a, _ E, _ uint) E { return *PE(&a).Neg(&a) },
		"double":        func(a, _ E, _ uint) E { return *PE(&a).Double(&a) },
		"times -5":      func(a, _ E, _ uint) E { return mul(a, conformance.FromIntegers[E](prime, big.NewInt(-5))) },
		"halve":         func(a, _ E, _ uint) E { return mul(a, half) },
		"shift right":   func(a, _ E, n uint) E { return shiftRight(a, n, prime) },
		"set zero":      func(_, _ E, _ uint) E { return zero },
		"is zero":       func(a, _ E, _ uint) E { return truth[PE(&a).IsZero()] },
		"is odd":        func(a, _ E, _ uint) E { return truth[isOdd(a, prime)] },
		"inverse":       func(a, _ E, _ uint) E { return *PE(&a).Inverse(&a) },
		"is above half": func(a, _ E, _ uint) E { return truth[isAboveHalf(a, prime)] },
		"root of square": func(a, _ E, _ uint) E {
			return map[bool]E{false: a, true: sub(zero, a)}[isAboveHalf(a, prime)]
		},
		"copy if": func(a, b E, n uint) E { return [2]E{a, b}[n%2] },
		"add if":  func(a, b E, n uint) E { return [2]E{a, add(a, b)}[n%2] },
		"sub if":  func(a, b E, n uint) E { return [2]E{a, sub(a, b)}[n%2] },
		"neg if":  func(a, _ E, n uint) E { return [2]E{a, sub(zero, a)}[n%2] },
	}
}

func groupOperations[F, P comparable](g *curve.Group[F, P]) operations[P] {
	add := func(a, b P, _ uint) P { return g.Add(a, b) }
	double := func(a, _ P, _ uint) P { return g.Add(a, a) }
	neg := func(a, _ P, _ uint) P { return g.Neg(a) }
	same := func(a, _ P, _ uint) P { return a }
	return operations[P]{
		"xyzz add": add, "xyzz mixed add": add, "xyzz double": double, "xyzz neg": neg,
		"jacobian add": add, "jacobian mixed add": add, "jacobian double": double, "jacobian neg": neg,
		"affine neg": neg, "affine to jacobian": add, "affine to xyzz": add,
		"jacobian to affine": same, "jacobian to xyzz to affine": same, "xyzz to jacobian": same,
	}
}

type element[E comparable] interface {
	*E
	SetOne() *E
	IsZero() bool
	Add(a, b *E) *E
	Sub(a, b *E) *E
	Mul(a, b *E) *E
	Neg(a *E) *E
	Square(a *E) *E
	Double(a *E) *E
	Inverse(a *E) *E
	Exp(a E, k *big.Int) *E
}

func shiftRight[E comparable](a E, n uint, prime curve.FieldInfo) E {
	integers := conformance.Integers(a, prime)
	for _, x := range integers {
		x.Rsh(x, n)
	}
	return conformance.FromIntegers[E](prime, integers...)
}

func isOdd[E comparable](a E, prime curve.FieldInfo) bool {
	integers := slices.DeleteFunc(conformance.Integers(a, prime), func(x *big.Int) bool { return x.Sign() == 0 })
	return len(integers) > 0 && integers[0].Bit(0) == 1
}

// isAboveHalf is gnark-crypto's LexicographicallyLargest, which looks at the last coordinate that is not zero.
func isAboveHalf[E comparable](a E, prime curve.FieldInfo) bool {
	integers := slices.DeleteFunc(conformance.Integers(a, prime), func(x *big.Int) bool { return x.Sign() == 0 })
	return len(integers) > 0 && integers[len(integers)-1].Cmp(new(big.Int).Rsh(prime.Modulus, 1)) > 0
}

func newProber(t *testing.T, name string) cuda.Prober {
	compressed, err := os.ReadFile("../../kernels/testdata/" + name + "_probe.fatbin.zst")
	require.NoError(t, err)
	image, err := zstd.DecodeTo(nil, compressed)
	require.NoError(t, err)
	prober, err := cuda.NewProber(testenv.GPU(t), image)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, prober.Close()) })
	return prober
}

func testFieldWithoutCurve[F comparable, PF element[F]](t *testing.T, f *curve.Field[F]) curve.FieldInfo {
	testField[F, PF](t, newProber(t, f.Name), f.Name, f.FieldInfo)
	return f.FieldInfo
}

// testCurve takes a coordinate of each group, for its type.
func testCurve[F, C1, C2, G1, G2 comparable, PF element[F], P1 element[C1], P2 element[C2]](
	t *testing.T, c *curve.Curve[F, G1, G2], _ C1, _ C2,
) curve.FieldInfo {
	prober := newProber(t, c.ID.String())
	testField[F, PF](t, prober, c.Scalar.Name, c.Scalar)
	testField[C1, P1](t, prober, c.Base.Name, c.Base)
	if c.G2.Degree() == 2 {
		testField[C2, P2](t, prober, c.Base.Name+"2", c.Base)
	}
	testGroup(t, prober, c.G1)
	testGroup(t, prober, c.G2)
	return c.Scalar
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
	testPairs(t, prober, kernel, values, fieldOperations[E, PE](prime))
}

func testGroup[F, P comparable](t *testing.T, prober cuda.Prober, g *curve.Group[F, P]) {
	var infinity P
	var points []P
	multiples := []P{g.Generator, g.Add(g.Generator, g.Generator)}
	for _, p := range slices.Concat([]P{infinity}, multiples, conformance.OutsidePoints(g)) {
		points = append(points, p, g.Neg(p))
	}
	testPairs(t, prober, g.Name, points, groupOperations(g))
}

// testPairs pairs each value with every other on a card. The emulator, which does not run the real
// carry chains anyway, pairs it with itself, its neighbours and the first.
func testPairs[T comparable](t *testing.T, prober cuda.Prober, kernel string, values []T, table operations[T]) {
	var a, b []T
	var numbers []uint32
	for i := range values {
		for j := range values {
			if testenv.Large() || j == 0 || i == 0 || max(i-j, j-i) <= 1 {
				a, b, numbers = append(a, values[i]), append(b, values[j]), append(numbers, uint32(len(numbers)*7%(8*curve.SizeOf[T]()+3)))
			}
		}
	}
	for name, want := range table {
		t.Run(kernel+"/"+name, func(t *testing.T) {
			got, err := cuda.Probe(prober, kernel, name, a, b, numbers)
			require.NoError(t, err)
			for i := range got {
				require.Equal(t, want(a[i], b[i], uint(numbers[i])), got[i], "of %x, %x and %d", a[i], b[i], numbers[i])
			}
		})
	}
}
