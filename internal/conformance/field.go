package conformance

import (
	"math/bits"
	"slices"

	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/sparse"
	"github.com/gnitro/gnitro/internal/tiles"
)

func (s *suite[F]) transfers() {
	for _, n := range s.sizes([]int{0, 1, 1000, 1<<17 + 3}, 1<<23+1) {
		v, err := s.field.NewVector(n)
		s.NoError(err)
		s.expect(make([]F, n), v, "new vector")
		values := s.random(n)
		s.NoError(v.Upload(values))
		s.expect(values, v, "round trip")

		buffer, err := s.field.NewUploadBuffer(n)
		s.NoError(err)
		copy(buffer, s.random(n))
		s.NoError(v.Upload(buffer))
		s.expect(buffer, v, "from an upload buffer")
	}
}

func (s *suite[F]) pointwise() {
	edges := s.edges()
	n := len(edges) * len(edges)
	a := fill(n, func(i int) F { return edges[i/len(edges)] })
	b := fill(n, func(i int) F { return edges[i%len(edges)] })
	u, v, z := s.upload(a), s.upload(b), s.upload(s.random(n))

	products := fill(n, func(i int) F { return s.mul(a[i], b[i]) })
	s.NoError(s.field.Mul(z, u, v))
	s.expect(products, z, "product")
	for _, wrong := range []int{-1, n - 1, n / 2, 0} {
		if wrong >= 0 {
			products[wrong] = s.add(products[wrong], s.host.One)
		}
		row, err := s.field.CheckProduct(u, v, s.upload(products))
		s.NoError(err)
		s.Equal(wrong, row)
	}

	x, y := s.random(1)[0], s.integer(-1)
	want := fill(n, func(i int) F { return s.add(s.mul(x, a[i]), s.mul(y, b[i])) })
	s.NoError(s.field.Combine(v, &x, u, &y, v))
	s.expect(want, v, "combination in place")
}

func reversed(i, logSize int) int { return int(bits.Reverse64(uint64(i)) >> (64 - logSize)) }

func (s *suite[F]) powers() {
	for _, logSize := range s.sizes([]int{0, 1, 2, 9, 14}, 22) {
		constants := s.random(2)
		want, power := make([]F, 1<<logSize), constants[0]
		for i := range want {
			want[reversed(i, logSize)] = power
			s.host.Mul(&power, &power, &constants[1])
		}
		v := s.upload(s.random(len(want)))
		s.NoError(s.field.Powers(v, &constants[0], &constants[1]))
		s.expect(want, v, "powers")
	}
}

func (s *suite[F]) sparse() {
	table := append(s.random(8), s.edges()...)
	table[0], table[sparse.One], table[sparse.MinusOne] = s.integer(0), s.integer(1), s.integer(-1)
	for _, lengths := range [][]int{
		{},
		{0},
		{1, 0, 2},
		{tiles.LongRow, tiles.LongRow + 1, 3, 20 * tiles.LongRow},
		fill(5000, func(int) int { return s.rng.IntN(9) }),
	} {
		values := s.random(300)
		m := &sparse.Matrix[F]{Columns: len(values), Starts: []uint32{0}, Coefficients: table}
		want, sums := make([]F, len(lengths)+5), make([]F, len(values))
		weights := s.random(len(lengths))
		for row, length := range lengths {
			for range length {
				t := sparse.Term{Coefficient: uint32(s.rng.IntN(1 + s.rng.IntN(len(table)))), Column: s.rng.Uint32N(300)}
				m.Terms = append(m.Terms, t)
				want[row] = s.add(want[row], s.mul(table[t.Coefficient], values[t.Column]))
				sums[t.Column] = s.add(sums[t.Column], s.mul(table[t.Coefficient], weights[row]))
			}
			m.Starts = append(m.Starts, uint32(len(m.Terms)))
		}
		s.expectProduct(want, m, values)
		s.expectProduct(sums, m.Transpose(), weights)
	}
}

func (s *suite[F]) expectProduct(want []F, m *sparse.Matrix[F], values []F) {
	loaded, err := s.field.NewMatrix(m)
	s.NoError(err)
	z := s.upload(s.random(len(want)))
	s.NoError(loaded.Apply(z, s.upload(values)))
	s.expect(want, z, "matrix product")
}

// ntt holds every size to gnark-crypto's transform, and that in turn to Horner's rule at one point.
func (s *suite[F]) ntt() {
	logSizes := s.sizes(fill(16, func(i int) int { return i }), 16, 17, 18, 20, 21, 22, 23, 24)
	for _, logSize := range append(logSizes, 19) { // The first with three passes.
		n := 1 << logSize
		domain, err := s.field.NewDomain(n)
		s.NoError(err)
		root, err := s.host.Root(uint64(n))
		s.NoError(err)
		coefficients, fft := s.random(n), s.host.NewFFT(uint64(n))
		copy(coefficients[n/2:], s.edges()[1:])
		v := s.upload(coefficients)
		extended := slices.Clone(coefficients)
		fft.Interpolate(extended, false)
		fft.Evaluate(extended, true)
		s.NoError(domain.Extend(v))
		s.expect(extended, v, "extension")
		s.NoError(v.Upload(coefficients))

		for on, shift := range map[ops.Points]F{ops.OnRoots: s.host.One, ops.OnCoset: s.host.Shift} {
			values := slices.Clone(coefficients)
			fft.Evaluate(values, on == ops.OnCoset)
			at := s.rng.IntN(n)
			x, y := s.mul(shift, *s.host.Pow(new(F), &root, at)), new(F)
			for degree := n - 1; degree >= 0; degree-- {
				s.host.Add(y, s.host.Mul(y, y, &x), &coefficients[reversed(degree, logSize)])
			}
			s.Equal(*y, values[at])

			s.NoError(domain.Evaluate(v, on))
			s.expect(values, v, "evaluation")
			s.NoError(domain.Interpolate(v, on))
			s.expect(coefficients, v, "interpolation")
		}
	}
}

// shapes gives operations the wrong sizes, which must never reach memory.
func (s *suite[F]) shapes() {
	three, four, one := s.upload(s.random(3)), s.upload(s.random(4)), &s.host.One
	s.ErrorContains(three.Upload(s.random(4)), "expected a vector of")
	s.ErrorContains(four.Download(s.random(3)), "expected a vector of")
	s.ErrorContains(s.field.Mul(four, four, three), "of 4 elements, found 3")
	s.ErrorContains(s.field.Combine(four, one, three, one, four), "of 4 elements, found 3")
	s.ErrorContains(s.field.Powers(three, one, one), "power of two, found 3")
	_, err := s.field.CheckProduct(four, four, three)
	s.ErrorContains(err, "of 4 elements, found 3")

	for _, n := range []int{0, 6, 1 << 60} {
		_, err = s.field.NewDomain(n)
		s.Error(err, "a domain of %d", n)
	}
	domain, err := s.field.NewDomain(4)
	s.NoError(err)
	s.ErrorContains(domain.Evaluate(three, ops.OnRoots), "of 4 elements, found 3")

	m, err := s.field.NewMatrix(&sparse.Matrix[F]{Columns: 4, Starts: make([]uint32, 5)})
	s.NoError(err)
	s.ErrorContains(m.Apply(three, four), "at least 4 elements, found 3")
	s.ErrorContains(m.Apply(four, three), "at least 4 elements, found 3")
}
