package conformance

import (
	"math"
	"math/big"
	"slices"
	"sync"

	"github.com/stretchr/testify/assert"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/ops/msmplan"
	"github.com/gnitro/gnitro/internal/testing/testenv"
)

// groupSuite makes its points from known logarithms, so one scalar multiplication gives the result of an MSM.
type groupSuite[F, P comparable] struct {
	*suite[F]
	points *curve.Group[F, P]
	group  ops.Group[F, P]
}

func runGroup[F, P comparable](on *suite[F], points *curve.Group[F, P]) {
	group, err := ops.GroupOf[P](on.session)
	on.NoError(err)
	s := groupSuite[F, P]{on, points, group}
	s.multiples()
	// The code that depends on sizes is the same for every group, so only the cheapest group tries many sizes.
	degenerate, distinct := []int{9}, []int(nil)
	if s.large || s.points.Name == curve.BN254.G1.Name {
		degenerate, distinct = []int{0, 1, 33}, []int{9001}
	}
	for _, n := range s.sizes(degenerate, 2, 3, 257, 100_003) {
		s.msm(n, true)
	}
	for _, n := range s.sizes(distinct, 1<<21+5) {
		s.msm(n, false)
	}
	s.selections()
	s.repeats()
	for _, n := range s.sizes([]int{0, 21}, 5000, 70_000) {
		s.batches(n, ops.Resident)
	}
	s.parts(s.random(50), ops.Resident)
	s.decoding()
	s.anyOrder(OutsidePoints(points))
	if s.large || s.points.Name == curve.BN254.G1.Name || s.points.Name == curve.BN254.G2.Name {
		s.chunks()
	}
}

func (s groupSuite[F, P]) times(logarithms []F) []P {
	products := make([]P, len(logarithms))
	s.NoError(s.group.Multiples(products, s.upload(logarithms), nil))
	return products
}

func (s groupSuite[F, P]) multiples() {
	for _, n := range s.sizes([]int{0, 1, 40}, 200, 5000, 1<<21+1) {
		scalars := s.random(n)
		copy(scalars, s.edges())
		const samples = 200 // Checking each product would take the host too long.
		for i, product := range s.times(scalars) {
			if i < samples || i%(n/samples) == 0 || i == n-1 {
				s.Equal(s.points.Mul(s.points.Generator, scalars[i]), product, "multiple %d of %d", i, n)
			}
		}
	}
}

func (s groupSuite[F, P]) sum(logarithms, scalars []F, selection ops.Selection) P {
	var sum, term F
	for i := range logarithms {
		s.host.Add(&sum, &sum, s.host.Mul(&term, &logarithms[i], &scalars[selection.At(i)]))
	}
	return s.points.Mul(s.points.Generator, sum)
}

// msm tries each kind of scalars on distinct points, and on every kind of points if asked.
func (s groupSuite[F, P]) msm(n int, degeneratePoints bool) {
	random, edges := s.random(n+1), s.edges()
	scalars := map[string][]F{
		"uniform": s.random(n),
		"equal":   fill(n, func(int) F { return edges[len(edges)-1] }),
		"r - 1":   fill(n, func(int) F { return s.integer(-1) }),
		"zero":    make([]F, n),
		"edges":   fill(n, func(i int) F { return edges[i%len(edges)] }),
		"witness": fill(n, func(i int) F {
			return []F{random[i], s.integer(s.rng.IntN(2)), s.integer(s.rng.IntN(300) - 44)}[s.rng.IntN(3)]
		}),
	}
	logarithms := map[string][]F{"distinct": s.random(n)}
	if degeneratePoints {
		logarithms["equal"] = fill(n, func(int) F { return random[0] })
		logarithms["opposite"] = fill(n, func(i int) F { return s.mul(random[i/2], s.integer(1-i%2*2)) })
		logarithms["infinite"] = make([]F, n)
		logarithms["few"] = fill(n, func(int) F { return s.integer(s.rng.IntN(5) - 2) })
		copy(logarithms["few"], []F{s.integer(1), s.integer(1), s.integer(0), s.integer(-1)})
	}
	if !testenv.OnCard() && s.points.Name != curve.BN254.G1.Name {
		// Emulating is slow. "edges" includes the scalars that are left out, and "few" the points.
		delete(scalars, "r - 1")
		delete(scalars, "zero")
		delete(logarithms, "equal")
		delete(logarithms, "opposite")
		delete(logarithms, "infinite")
	}
	v := s.upload(random[:n])
	for pointKind, logarithms := range logarithms {
		bases, err := s.group.NewBases(s.times(logarithms), ops.Use{})
		s.NoError(err)
		want := map[string]P{}
		for kind, scalars := range scalars {
			want[kind] = s.sum(logarithms, scalars, nil)
		}
		for _, budget := range []int{0, math.MaxInt} {
			_, err := bases.Precompute(s.t.Context(), budget)
			s.NoError(err)
			for kind, scalars := range scalars {
				s.NoError(v.Upload(scalars))
				got, err := bases.MSM(s.t.Context(), v)
				s.NoError(err)
				s.Equal(want[kind], got, "%d %s points, %s scalars, %d bytes for tables", n, pointKind, kind, budget)
			}
		}
		s.NoError(bases.Free())
	}
}

// anyOrder multiplies by doubling and adding, since gnark-crypto's product assumes the subgroup.
func (s groupSuite[F, P]) anyOrder(outside []P) {
	points := slices.Repeat(append(outside, s.points.Generator), 4)
	scalars := s.random(len(points))
	copy(scalars, slices.Repeat([]F{s.integer(-1)}, len(points)/2))
	var want P
	for bit := s.host.Modulus.BitLen() - 1; bit >= 0; bit-- {
		want = s.points.Add(want, want)
		for i, p := range points {
			if s.host.BigInt(&scalars[i], new(big.Int)).Bit(bit) == 1 {
				want = s.points.Add(want, p)
			}
		}
	}
	bases, err := s.group.NewBases(points, ops.Use{AnyOrder: true})
	s.NoError(err)
	for _, budget := range []int{0, math.MaxInt} {
		_, err := bases.Precompute(s.t.Context(), budget)
		s.NoError(err)
		got, err := bases.MSM(s.t.Context(), s.upload(scalars))
		s.NoError(err)
		s.Equal(want, got, "points outside the subgroup, %d bytes for tables", budget)
	}
}

func (s groupSuite[F, P]) selections() {
	logarithms := s.random(40)
	points := s.times(logarithms)
	selection := ops.Selection(fill(len(points), func(i int) uint32 { return uint32(99 - i*i%50) }))
	bases, err := s.group.NewBases(points, ops.Use{Scalars: selection, Priority: ops.Urgent})
	s.NoError(err)

	var callers sync.WaitGroup
	for range 4 {
		scalars := s.random(100)
		v := s.upload(scalars)
		callers.Go(func() {
			got, err := bases.MSM(s.t.Context(), v)
			assert.NoError(s.t, err)
			assert.Equal(s.t, s.sum(logarithms, scalars, selection), got)
		})
		defer s.expect(scalars, v, "scalars after an MSM")
	}
	_, err = bases.Precompute(s.t.Context(), math.MaxInt)
	s.NoError(err)
	callers.Wait()

	selected := make([]P, 3)
	s.NoError(s.group.Multiples(selected, s.upload(logarithms), ops.Selection{39, 0, 39}))
	s.Equal([]P{points[39], points[0], points[39]}, selected)

	short := s.upload(s.random(99))
	_, err = bases.MSM(s.t.Context(), short)
	s.ErrorContains(err, "at least 100 elements, found 99")
	s.ErrorContains(s.group.Multiples(selected, short, ops.Selection{0, 99, 0}), "at least 100 elements, found 99")
	_, err = s.group.NewBases(points, ops.Use{Scalars: selection[1:]})
	s.ErrorContains(err, "selection of 40 scalars, found 39")
}

// parts sums ranges of the points, with tables if the placement allows any.
func (s groupSuite[F, P]) parts(logarithms []F, placement ops.Placement) {
	n, scalars := len(logarithms), s.random(len(logarithms))
	points, v := s.times(logarithms), s.upload(scalars)
	reversed := ops.Selection(fill(n, func(i int) uint32 { return uint32(n - 1 - i) }))
	for _, selection := range []ops.Selection{nil, reversed} {
		bases, err := s.group.NewBases(points, ops.Use{Scalars: selection, Placement: placement})
		s.NoError(err)
		_, err = bases.Precompute(s.t.Context(), math.MaxInt)
		s.NoError(err)
		for _, part := range [][2]int{{n / 3, n - n/5}, {n, n}} {
			begin, end := part[0], part[1]
			got, err := bases.PartialMSM(s.t.Context(), v, begin, end)
			s.NoError(err)
			own := fill(end-begin, func(i int) F { return scalars[selection.At(begin+i)] })
			s.Equal(s.sum(logarithms[begin:end], own, nil), got, "points %d to %d of %d, placement %d", begin, end, n, placement)
		}
		s.NoError(bases.Free())
	}
}

// batches has more members than Precompute makes room for, one of them all zeros.
func (s groupSuite[F, P]) batches(n int, placement ops.Placement) {
	const members = 5
	logarithms, scalars, stride := s.random(n), s.random(members*(n+2)), n+2
	clear(scalars[stride : 2*stride])
	points, v := s.times(logarithms), s.upload(scalars)
	for i, selection := range []ops.Selection{nil, fill(n, func(i int) uint32 { return uint32(n + 1 - i) })} {
		bases, err := s.group.NewBases(points, ops.Use{Scalars: selection, Placement: placement, Batch: members - 2})
		s.NoError(err)
		_, err = bases.Precompute(s.t.Context(), i*math.MaxInt)
		s.NoError(err)
		got, err := bases.BatchMSM(s.t.Context(), v, members)
		s.NoError(err)
		s.Equal(fill(members, func(m int) P { return s.sum(logarithms, scalars[m*stride:], selection) }), got, "a batch of %d points", n)
		_, err = bases.BatchMSM(s.t.Context(), v.Slice(0, v.Len()-1), members)
		s.ErrorContains(err, "5 equal parts")
		s.NoError(bases.Free())
	}
}

// chunks has the least workspace that its largest set accepts, and a last chunk that is not full.
func (s groupSuite[F, P]) chunks() {
	sizes := s.sizes([]int{0, 1, 779}, 100_003)
	shape := msmplan.Group{CoordinateBytes: curve.SizeOf[P]() / 2}
	least, whole := shape.ChunkBytes(slices.Max(sizes), msmplan.Scalars{Bits: s.host.Modulus.BitLen(), MayNegate: true})
	s.Less(least, whole)
	s.NoError(s.session.Reserve(least))
	for _, n := range sizes {
		logarithms, scalars := s.random(n), s.random(n+7)
		points, v := s.times(logarithms), s.upload(scalars)
		for _, placement := range []ops.Placement{ops.Chunked, ops.Streamed} {
			s.parts(logarithms, placement)
			s.batches(min(n, 5), placement)
			for _, selection := range []ops.Selection{nil, fill(n, func(i int) uint32 { return uint32(n + 6 - i) })} {
				bases, err := s.group.NewBases(points, ops.Use{Scalars: selection, Placement: placement})
				s.NoError(err)
				got, err := bases.MSM(s.t.Context(), v)
				s.NoError(err)
				s.Equal(s.sum(logarithms, scalars, selection), got, "%d points, placement %d", n, placement)
				s.NoError(bases.Free())
			}
		}
	}
}
