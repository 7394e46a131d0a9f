package poly_test

import (
	"fmt"
	"math/bits"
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

func open(t *testing.T, b backend.Backend, opts ...poly.Option) *poly.Device {
	d, err := poly.Open(append(opts, poly.WithBackend(b))...)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, d.Close()) })
	return d
}

func TestAgreesWithGnarkCrypto(t *testing.T) {
	testenv.EachBackend(t, func(t *testing.T, b backend.Backend) {
		d := open(t, b)
		require.Equal(t, b, d.Backend())
		require.Equal(t, curve.Fields(), []curve.FieldInfo{
			testCurve(t, d, curve.BN254), testCurve(t, d, curve.BLS12381),
			testCurve(t, d, curve.BLS12377), testCurve(t, d, curve.BW6761),
			testField(t, d, curve.Goldilocks), testField(t, d, curve.KoalaBear),
			testField(t, d, curve.PastaFp), testField(t, d, curve.PastaFq),
		})
	})
}

type fieldTest[F comparable] struct {
	*curve.Field[F]
	device *poly.Device
}

func testField[F comparable](t *testing.T, d *poly.Device, field *curve.Field[F]) curve.FieldInfo {
	f := fieldTest[F]{field, d}
	t.Run(f.Name+"/transfers", f.transfers)
	t.Run(f.Name+"/transforms", f.transforms)
	t.Run(f.Name+"/extensions", f.extensions)
	t.Run(f.Name+"/products", f.products)
	return f.FieldInfo
}

func testCurve[F, G1, G2 comparable](t *testing.T, d *poly.Device, c *curve.Curve[F, G1, G2]) curve.FieldInfo {
	t.Run(c.ID.String()+"/g1", func(t *testing.T) { testMSM(t, fieldTest[F]{c.Fr, d}, c.G1) })
	t.Run(c.ID.String()+"/g2", func(t *testing.T) { testMSM(t, fieldTest[F]{c.Fr, d}, c.G2) })
	return testField(t, d, c.Fr)
}

var orders = []poly.Order{poly.Natural, poly.BitReversed}

func sizes(usual ...int) []int {
	if testenv.Large() {
		return append(usual, 1<<15)
	}
	return usual
}

func (f fieldTest[F]) random(count, size int) [][]F {
	rows := make([][]F, count)
	for i := range rows {
		rows[i] = make([]F, size)
		for j := range size {
			f.SetPseudorandom(&rows[i][j], rand.Uint64)
		}
	}
	return rows
}

func bitReverse[F comparable](row []F) {
	for i := range row {
		if j := int(bits.Reverse(uint(i)) >> (bits.LeadingZeros(uint(len(row))) + 1)); i < j {
			row[i], row[j] = row[j], row[i]
		}
	}
}

// values returns a polynomial's values at n points, in natural order, from the host's FFT. That is
// gnark-crypto's, but for the Pasta fields, whose own is held to big.Int in pasta_test.go.
func (f fieldTest[F]) values(coefficients []F, n int, shift *F) []F {
	row := append(slices.Clone(coefficients), make([]F, n-len(coefficients))...)
	if shift == nil {
		shift = &f.One
	}
	f.NewFFT(uint64(n), *shift)(row, curve.FFTMode{OnCoset: true})
	bitReverse(row)
	return row
}

func (f fieldTest[F]) allValues(rows [][]F, n int, shift *F) (values [][]F) {
	for _, row := range rows {
		values = append(values, f.values(row, n, shift))
	}
	return values
}

func inOrder[F comparable](rows [][]F, order poly.Order) (ordered [][]F) {
	for _, row := range rows {
		if ordered = append(ordered, slices.Clone(row)); order == poly.BitReversed {
			bitReverse(ordered[len(ordered)-1])
		}
	}
	return ordered
}

func (f fieldTest[F]) upload(t *testing.T, rows ...[]F) *poly.Batch[F] {
	b, err := poly.Upload(f.device, rows...)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, b.Free()) })
	return b
}

func expect[F comparable](t *testing.T, want [][]F, b *poly.Batch[F], what string) {
	t.Helper()
	got, err := b.Download()
	require.NoError(t, err)
	require.True(t, slices.EqualFunc(want, got, slices.Equal), "%s on %d rows of %d", what, b.Count(), b.Size())
}

func (f fieldTest[F]) transfers(t *testing.T) {
	for count, size := range map[int]int{1: 0, 2: 70_001, 3: 5, 700: 100} {
		rows, got := f.random(count, size), f.random(count, size)
		b := f.upload(t, rows...)
		require.NoError(t, b.DownloadTo(got...))
		require.True(t, slices.EqualFunc(rows, got, slices.Equal))
		for i := range rows {
			rows[i] = rows[i][:rand.N(size+1)]
			clear(got[i][len(rows[i]):])
		}
		require.NoError(t, b.UploadPadded(rows...))
		expect(t, got, b, "padding")
	}
}

func (f fieldTest[F]) transforms(t *testing.T) {
	for _, n := range sizes(1, 2, 64) {
		for _, shift := range []*F{nil, &f.random(1, 1)[0][0]} {
			coefficients := f.random(3, n)
			values := f.allValues(coefficients, n, shift)
			for _, in := range orders {
				for _, out := range orders {
					b := f.upload(t, inOrder(coefficients, in)...)
					require.NoError(t, b.NTT(poly.Transform[F]{In: in, Out: out, Shift: shift}))
					expect(t, inOrder(values, out), b, fmt.Sprint("NTT ", in, out))
					require.NoError(t, b.InverseNTT(poly.Transform[F]{In: out, Out: in, Shift: shift}))
					expect(t, inOrder(coefficients, in), b, fmt.Sprint("inverse NTT ", out, in))
					require.NoError(t, b.BitReverse())
					expect(t, inOrder(coefficients, !in), b, "bit reversal")
				}
			}
		}
	}
}

func (f fieldTest[F]) extensions(t *testing.T) {
	for i, n := range sizes(1, 8, 32) {
		e := poly.Extension[F]{Blowup: []int{4, 1, 8, 2}[i], Shift: []*F{&f.Shift, nil}[i%2]}
		coefficients := f.random(3, n)
		want := f.allValues(coefficients, n*e.Blowup, e.Shift)
		for from, rows := range map[poly.Form][][]F{poly.Coefficients: coefficients, poly.Evaluations: f.allValues(coefficients, n, nil)} {
			for mode := range 4 {
				e.From, e.In, e.Out = from, orders[mode%2], orders[mode/2]
				input, wide := inOrder(rows, e.In), f.random(3, n*e.Blowup)
				b, to := f.upload(t, input...), f.upload(t, wide...)
				require.NoError(t, b.ExtendTo(to, e))
				expect(t, inOrder(want, e.Out), to, fmt.Sprintf("%+v", e))
				expect(t, input, b, "the source of an extension")

				for i := range wide {
					copy(wide[i], input[i]) // What follows the input must not matter.
				}
				require.NoError(t, to.Upload(wide...))
				require.NoError(t, to.ExtendInPlace(e))
				expect(t, inOrder(want, e.Out), to, fmt.Sprintf("in place, %+v", e))
			}
		}
	}
}

func (f fieldTest[F]) schoolbook(size int, factors ...[]F) [][]F {
	product := []F{f.One}
	for _, factor := range factors {
		next := make([]F, len(product)+len(factor))
		for i := range product {
			for j := range factor {
				f.Add(&next[i+j], &next[i+j], f.Mul(new(F), &product[i], &factor[j]))
			}
		}
		product = next
	}
	return [][]F{append(product, make([]F, size)...)[:size]}
}

func (f fieldTest[F]) products(t *testing.T) {
	const size = 64
	pair, line, rest := f.random(2, 11), f.random(1, 2)[0], f.random(1, 23)[0]
	// The degrees add up to size - 1.
	polynomials := [][]F{pair[0], pair[1], line, rest, pair[0], pair[1], f.random(1, 1)[0]}
	onDevice := f.upload(t, pair...)
	factors := []poly.Factor[F]{
		onDevice.Factors(poly.Coefficients),
		poly.HostFactor(poly.Evaluations, f.values(line, size, nil)),
		poly.HostFactor(poly.Coefficients, append(slices.Clone(rest), make([]F, 30)...)),
		f.upload(t, f.allValues(pair, 16, nil)...).Factors(poly.Evaluations),
		poly.HostFactor(poly.Evaluations, polynomials[6]),
	}
	for count, rows := range []int{0, 2, 3, 4, 6, 7} {
		product, err := poly.Product(f.device, size, factors[:count]...)
		require.NoError(t, err)
		expect(t, f.schoolbook(size, polynomials[:rows]...), product, fmt.Sprint("a product of ", rows))
	}
	expect(t, pair, onDevice, "a factor")

	factors = append(factors, factors[1])
	_, err := poly.Product(f.device, size, factors...)
	require.ErrorIs(t, err, poly.ErrSize)
	require.ErrorContains(t, err, "a product of degree 64 overflows a domain of 64")
	product, err := poly.Product(f.device, size, append(factors, factors[0], poly.HostFactor[F](poly.Coefficients, nil))...)
	require.NoError(t, err)
	expect(t, [][]F{make([]F, size)}, product, "a product with zero")
}

func testMSM[F, P comparable](t *testing.T, f fieldTest[F], g *curve.Group[F, P]) {
	var infinity P
	sum, err := poly.MSM[F, P](f.device, nil, nil)
	require.NoError(t, err)
	require.Equal(t, infinity, sum)

	points := append(conformance.OutsidePoints(g), infinity, g.Generator)
	for len(points) < slices.Max(sizes(20)) {
		points = append(points, g.Add(points[len(points)-1], points[rand.N(len(points))]))
	}
	scalars := f.random(2, len(points))
	var want [2]P
	for i := range want {
		want[i], err = g.MultiExp(points, scalars[i])
		require.NoError(t, err)
	}
	sum, err = poly.MSM(f.device, points, scalars[0])
	require.NoError(t, err)
	require.Equal(t, want[0], sum)

	bases, err := poly.NewBases[F](f.device, points)
	require.NoError(t, err)
	require.Equal(t, len(points), bases.Len())
	sum, err = bases.MSM(scalars[1])
	require.NoError(t, err)
	require.Equal(t, want[1], sum)
	require.NoError(t, bases.Precompute(t.Context()))
	sums, err := bases.BatchMSM(f.upload(t, scalars...))
	require.NoError(t, err)
	require.Equal(t, want[:], sums)
	require.NoError(t, bases.Free())
}
