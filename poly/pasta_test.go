package poly_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/testing/conformance"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/poly"
)

// The Pasta fields' arithmetic is our own on both back ends, so expected values here come from big.Int alone.
func TestPastaAgreesWithBigIntegers(t *testing.T) {
	testenv.EachBackend(t, func(t *testing.T, b backend.Backend) {
		d := open(t, b)
		testOnIntegers(t, d, curve.PastaFp)
		testOnIntegers(t, d, curve.PastaFq)
	})
}

type integerTest[F comparable] struct {
	fieldTest[F]
	rng *rand.Rand
}

func testOnIntegers[F comparable](t *testing.T, d *poly.Device, field *curve.Field[F]) {
	f := integerTest[F]{fieldTest[F]{field, d}, rand.New(rand.NewPCG(19, 23))}
	t.Run(f.Name+"/transforms", f.transforms)
	t.Run(f.Name+"/extensions", f.extensions)
	t.Run(f.Name+"/products", f.products)
}

// polynomial mixes edge values with uniform ones.
func (f integerTest[F]) polynomial(n int) []*big.Int {
	edges, coefficients := conformance.EdgeValues(f.Modulus, f.rng), make([]*big.Int, n)
	for i := range coefficients {
		if coefficients[i] = edges[f.rng.IntN(len(edges))]; f.rng.IntN(2) == 0 {
			coefficients[i] = new(big.Int).Exp(big.NewInt(f.rng.Int64()), big.NewInt(5), f.Modulus)
		}
	}
	return coefficients
}

func (f integerTest[F]) element(x *big.Int) F { return conformance.FromIntegers[F](f.FieldInfo, x) }

// row returns a batch's contents for one polynomial.
func (f integerTest[F]) row(integers []*big.Int) [][]F {
	row := make([]F, len(integers))
	for i, x := range integers {
		row[i] = f.element(x)
	}
	return [][]F{row}
}

// evaluate returns a polynomial's values at shift·ωⁱ for i < n, where ω = 5^((modulus - 1)/n).
func (f integerTest[F]) evaluate(coefficients []*big.Int, n int, shift int64) []*big.Int {
	exponent := new(big.Int).Sub(f.Modulus, big.NewInt(1))
	root := new(big.Int).Exp(big.NewInt(5), exponent.Div(exponent, big.NewInt(int64(n))), f.Modulus)
	points := []*big.Int{big.NewInt(shift)}
	for len(points) < n {
		points = append(points, f.mul(points[len(points)-1], root))
	}
	return f.evaluateAt(coefficients, points)
}

// evaluateAt uses P(x) = E(x²) + x·O(x²), with E and O the even and the odd coefficients. The second half
// of the points are the negatives of the first, and so have the same squares.
func (f integerTest[F]) evaluateAt(coefficients, points []*big.Int) []*big.Int {
	switch len(coefficients) {
	case 0:
		return slices.Repeat([]*big.Int{new(big.Int)}, len(points))
	case 1:
		return slices.Repeat(coefficients, len(points))
	}
	var byParity [2][]*big.Int
	for i, c := range coefficients {
		byParity[i%2] = append(byParity[i%2], c)
	}
	squares := make([]*big.Int, len(points)/2)
	for i := range squares {
		squares[i] = f.mul(points[i], points[i])
	}
	even, odd := f.evaluateAt(byParity[0], squares), f.evaluateAt(byParity[1], squares)
	values := make([]*big.Int, len(points))
	for i, x := range points {
		values[i] = f.mul(x, odd[i%len(squares)])
		values[i].Add(values[i], even[i%len(squares)])
	}
	return values
}

func (f integerTest[F]) mul(a, b *big.Int) *big.Int {
	product := new(big.Int).Mul(a, b)
	return product.Mod(product, f.Modulus)
}

// transforms reaches two passes on a card, and on the CPU two stages whose pairs cross its blocks.
func (f integerTest[F]) transforms(t *testing.T) {
	for _, n := range sizes(1, 2, 4, 32, 1<<14) {
		for _, shift := range []int64{1, 5, -12345} {
			if n > 32 && shift == 5 {
				continue
			}
			integers, s := f.polynomial(n), f.element(big.NewInt(shift))
			coefficients, values := f.row(integers), f.row(f.evaluate(integers, n, shift))
			for _, in := range orders {
				b := f.upload(t, inOrder(coefficients, in)...)
				require.NoError(t, b.NTT(poly.Transform[F]{In: in, Out: !in, Shift: &s}))
				expect(t, inOrder(values, !in), b, fmt.Sprint("NTT ", in, shift))
				require.NoError(t, b.InverseNTT(poly.Transform[F]{In: !in, Out: in, Shift: &s}))
				expect(t, inOrder(coefficients, in), b, fmt.Sprint("inverse NTT ", !in, shift))
			}
		}
	}
}

func (f integerTest[F]) extensions(t *testing.T) {
	const blowup, shift = 4, 7
	s := f.element(big.NewInt(shift))
	for _, n := range sizes(1, 16, 512) {
		integers := f.polynomial(n)
		want := f.row(f.evaluate(integers, blowup*n, shift))
		for from, input := range map[poly.Form][]*big.Int{poly.Coefficients: integers, poly.Evaluations: f.evaluate(integers, n, 1)} {
			wide := f.upload(t, make([]F, blowup*n))
			require.NoError(t, f.upload(t, f.row(input)...).ExtendTo(wide, poly.Extension[F]{Blowup: blowup, From: from, Shift: &s}))
			expect(t, want, wide, fmt.Sprint("an extension from ", from))
		}
	}
}

func (f integerTest[F]) products(t *testing.T) {
	const size = 128
	a, b := f.polynomial(100), f.polynomial(size+1-100)
	want := make([]*big.Int, size)
	for degree := range want {
		want[degree] = new(big.Int)
		for i := max(degree-len(b)+1, 0); i <= min(degree, len(a)-1); i++ {
			want[degree].Add(want[degree], f.mul(a[i], b[degree-i]))
		}
	}
	product, err := poly.Product(f.device, size,
		poly.HostFactor(poly.Coefficients, f.row(a)[0]), poly.HostFactor(poly.Evaluations, f.row(f.evaluate(b, 32, 1))[0]))
	require.NoError(t, err)
	expect(t, f.row(want), product, "a product")
}
