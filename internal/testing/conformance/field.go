package conformance

import (
	"slices"

	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/ops/sparse"
	"github.com/gnitro/gnitro/internal/ops/tiles"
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

		s.NoError(v.Slice(n/3, n/2).Clear())
		clear(buffer[n/3 : n/2])
		s.expect(buffer, v, "after clearing a slice")
		s.NoError(v.Free())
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

func (s *suite[F]) powers() {
	for _, logSize := range s.sizes([]int{0, 1, 2, 9, 12}, 22) {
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

func (s *suite[F]) sparse() { s.products(ops.Resident) }

// streamedSparse has a workspace that just holds the longest row.
func (s *suite[F]) streamedSparse() {
	s.NoError(s.session.Reserve(sparse.BandBytes(1, 20*tiles.LongRow)))
	s.products(ops.Streamed)
}

func (s *suite[F]) products(placement ops.Placement) {
	table := append(s.random(8), s.edges()...)
	table[0], table[sparse.One], table[sparse.MinusOne] = s.integer(0), s.integer(1), s.integer(-1)
	for _, lengths := range [][]int{
		{},
		{0},
		{1, 0, 2},
		{tiles.LongRow, tiles.LongRow + 1, 3, 20 * tiles.LongRow, 0, 2 * tiles.LongRow},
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
		s.expectProduct(placement, want, m, values)
		s.expectProduct(placement, sums, m.Transpose(), weights)
	}
}

func (s *suite[F]) expectProduct(placement ops.Placement, want []F, m *sparse.Matrix[F], values []F) {
	loaded, err := s.field.NewMatrix(m, placement)
	s.NoError(err)
	z := s.upload(s.random(len(want)))
	s.NoError(loaded.Apply(s.t.Context(), z, s.upload(values), 1))
	s.expect(want, z, "matrix product")

	doubled := func(v []F) []F { return fill(len(v), func(i int) F { return s.add(v[i], v[i]) }) }
	z, v := s.upload(s.random(3*len(want))), s.upload(s.random(3*len(values)))
	s.NoError(v.Upload(doubled(values), make([]F, len(values)), values))
	s.NoError(loaded.Apply(s.t.Context(), z, v, 3))
	s.expect(slices.Concat(doubled(want), make([]F, len(want)), want), z, "a batch of matrix products")
}

func (s *suite[F]) degrees() {
	for _, n := range []int{0, 1, 700} {
		for _, length := range []int{n, n / 2, min(n, 1), 0} {
			values := s.random(n)
			clear(values[length:])
			clear(values[length/4 : length/2])
			degree, err := s.field.Degree(s.upload(values))
			s.NoError(err)
			s.Equal(length-1, degree)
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

	for n, cause := range map[int]string{0: "power of two", 6: "power of two", 2 << s.host.TwoAdicity(): "two-adicity"} {
		_, err = s.field.NewDomain(n)
		s.ErrorContains(err, cause)
	}
	domain, err := s.field.NewDomain(4)
	s.NoError(err)
	s.ErrorContains(domain.Transform(ops.OneRow(three), ops.Transform[F]{Shift: *one}), "of 4 elements, found 1 of 3")
	s.ErrorContains(domain.Extend(ops.OneRow(four), ops.OneRow(three), *one), "power of two, found 3")
	s.ErrorContains(s.field.Copy(ops.OneRow(four), ops.OneRow(three)), "of 4 elements, found 1 of 3")
	s.ErrorContains(s.field.BitReverse(ops.Rows[F]{Vector: three, Count: 2, Size: 2, Stride: 2}), "at least 4 elements, found 3")

	m, err := s.field.NewMatrix(&sparse.Matrix[F]{Columns: 4, Starts: make([]uint32, 5)}, ops.Resident)
	s.NoError(err)
	s.ErrorContains(m.Apply(s.t.Context(), three, four, 1), "at least 4 elements, found 3")
	s.ErrorContains(m.Apply(s.t.Context(), four, three, 1), "at least 4 elements, found 3")
	s.ErrorContains(m.Apply(s.t.Context(), four, four, 3), "3 equal parts, found 4")
}
