package conformance

import (
	"context"
	"math"
	"math/bits"
	"sync"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/ops/sparse"
	"github.com/gnitro/gnitro/internal/support/stages"
)

func runPointVectors[F, P comparable](on *suite[F], points *curve.Group[F, P]) {
	group, err := ops.GroupOf[P](on.session)
	on.NoError(err)
	s := groupSuite[F, P]{on, points, group}
	free, err := s.session.FreeMemory()
	s.NoError(err)
	isCard := free > 0

	if err = group.ToLagrange(s.t.Context(), make([]P, 2), s.host.One, s.host.One, 0); isCard {
		s.ErrorIs(err, backend.ErrNoMemory)
	} else {
		s.NoError(err)
	}
	sizes, longRow := []int{8}, 70
	if s.large || points.Name == curve.BN254.G1.Name {
		sizes, longRow = []int{1, 2, 4, 64}, 300_000
	}
	if isCard {
		sizes = s.sizes(sizes, 1<<18)
	}
	for _, n := range sizes {
		s.lagrange(n, s.host.One, s.integer(n), math.MaxInt)
		s.lagrange(n, s.host.Shift, s.random(1)[0], math.MaxInt)
		s.scale(n-1, math.MaxInt)
	}
	s.degenerateLagrange()
	s.matrixOfPoints(longRow, math.MaxInt)
	if isCard {
		// A card streams these, with two stages or more that do not fit. Each allocation takes at least 512 bytes.
		const smallBudget = 1024
		s.lagrange(1<<bits.Len(uint(smallBudget/curve.SizeOf[P]())), s.host.Shift, s.random(1)[0], smallBudget)
		s.scale(19, smallBudget)
		s.matrixOfPoints(40, 3*smallBudget)
	}
	s.refusedPointVectors()
}

// expectMultiples names the first wrong point.
func (s groupSuite[F, P]) expectMultiples(logarithms []F, got []P, what string) {
	s.t.Helper()
	for i, want := range s.times(logarithms) {
		if want != got[i] {
			s.Equal(want, got[i], "%s: point %d of %d", what, i, len(got))
		}
	}
}

// expectProgress runs an operation, which must succeed and report so much work.
func (s groupSuite[F, P]) expectProgress(work int, operation func(context.Context) error) {
	s.t.Helper()
	ctx, most := s.t.Context(), 0.0
	var mutex sync.Mutex
	ctx = stages.WatchProgress(ctx, func(fraction float64) {
		mutex.Lock()
		defer mutex.Unlock()
		most = max(most, fraction)
	})
	s.NoError(operation(stages.Count(ctx, work+1)))
	s.Equal(float64(work)/float64(work+1), most, "progress")
}

// scale has infinity among its points.
func (s groupSuite[F, P]) scale(n, budget int) {
	logarithms := append(s.random(n), *new(F))[min(n, 1):]
	points, first, ratio := s.times(logarithms), s.random(1)[0], s.random(1)[0]
	s.expectProgress(len(points), func(ctx context.Context) error { return s.group.Scale(ctx, points, &first, &ratio, budget) })
	for i := range logarithms {
		logarithms[i], first = s.mul(logarithms[i], first), s.mul(first, ratio)
	}
	s.expectMultiples(logarithms, points, "scaled")
	s.NoError(s.group.Scale(s.t.Context(), nil, &first, &ratio, budget))
}

// lagrange compares with the closed form Lᵢ(τ) = (uⁿ - 1)/n · ωⁱ/(u - ωⁱ), where u = τ/shift.
func (s groupSuite[F, P]) lagrange(n int, shift, scale F, budget int) {
	f, tau := s.host, s.random(1)[0]
	logSize, root, err := ops.DomainRoot(f, n)
	s.NoError(err)
	points := s.times(fill(n, func(i int) F { return *f.Pow(new(F), &tau, int(bits.Reverse64(uint64(i))>>(64-logSize))) }))
	s.expectProgress(n/2*logSize, func(ctx context.Context) error { return s.group.ToLagrange(ctx, points, shift, scale, budget) })

	over := func(a, b F) F { return s.mul(a, *f.Inverse(&b, &b)) }
	u := over(tau, shift)
	factor := s.mul(scale, over(s.add(*f.Pow(new(F), &u, n), s.integer(-1)), s.integer(n)))
	s.expectMultiples(fill(n, func(i int) F {
		x := *f.Pow(new(F), &root, i)
		return s.mul(factor, over(x, *f.Sub(new(F), &u, &x)))
	}), points, "Lagrange basis")
}

// degenerateLagrange has τ = 1, where butterflies double and cancel, and τ = 0, where all points but one are infinity.
func (s groupSuite[F, P]) degenerateLagrange() {
	const n = 8
	first, all := make([]F, n), fill(n, func(int) F { return s.host.One })
	first[0] = s.integer(n)
	points := s.times(all)
	s.NoError(s.group.ToLagrange(s.t.Context(), points, s.host.One, s.integer(n), math.MaxInt))
	s.expectMultiples(first, points, "τ = 1")
	s.NoError(s.group.ToLagrange(s.t.Context(), points, s.host.Shift, s.host.One, math.MaxInt))
	s.expectMultiples(all, points, "τ = 0")
}

// matrixOfPoints has a row for each edge value, empty rows, rows that double and cancel, and a long row.
func (s groupSuite[F, P]) matrixOfPoints(longRow, budget int) {
	logarithms := append(s.random(20), *new(F))
	m := &sparse.Matrix[F]{Columns: len(logarithms), Starts: []uint32{0}}
	for _, k := range []int{0, 1, 2, -1, -2, 7, 8, 9, -8, 0x88, 0x89, 0xfff} {
		m.Coefficients = append(m.Coefficients, s.integer(k))
	}
	m.Coefficients = append(m.Coefficients, s.edges()[:50]...)
	var want []F
	addRow := func(terms ...sparse.Term) {
		var sum F
		for _, t := range terms {
			sum = s.add(sum, s.mul(m.Coefficients[t.Coefficient], logarithms[t.Column]))
		}
		m.Terms, want = append(m.Terms, terms...), append(want, sum)
		m.Starts = append(m.Starts, uint32(len(m.Terms)))
	}
	term := func(coefficient, column int) sparse.Term {
		return sparse.Term{Coefficient: uint32(coefficient), Column: uint32(column % m.Columns)}
	}
	// randomTerms has a coefficient other than ±1 in about one of so many terms.
	randomTerms := func(count, oneIn int) []sparse.Term {
		return fill(count, func(int) sparse.Term {
			if s.rng.IntN(oneIn) == 0 {
				return term(s.rng.IntN(len(m.Coefficients)), s.rng.Int())
			}
			return term([]int{sparse.One, sparse.MinusOne}[s.rng.IntN(2)], s.rng.Int())
		})
	}
	addRow()
	for c := range m.Coefficients {
		addRow(term(c, c))
	}
	addRow(term(sparse.One, 0), term(sparse.One, 0))
	addRow(term(sparse.One, 0), term(sparse.MinusOne, 0))
	addRow(term(sparse.One, 0), term(sparse.One, 0), term(4, 0))
	addRow(randomTerms(longRow, 2000)...)
	addRow(randomTerms(min(longRow, 200), 1)...)
	for _, length := range []int{2, 3, 32, 33, 0} {
		addRow(randomTerms(length, 3)...)
		addRow(randomTerms(length, math.MaxInt)...)
	}
	sums := fill(m.Rows(), func(int) P { return s.points.Generator })
	s.expectProgress(len(m.Terms), func(ctx context.Context) error { return s.group.ApplyMatrix(ctx, sums, m, s.times(logarithms), budget) })
	s.expectMultiples(want, sums, "matrix times points")
}

func (s groupSuite[F, P]) refusedPointVectors() {
	ctx, one := s.t.Context(), s.host.One
	m := &sparse.Matrix[F]{Columns: 1, Starts: []uint32{0, 1}, Terms: make([]sparse.Term, 1), Coefficients: make([]F, 1)}
	s.ErrorContains(s.group.ToLagrange(ctx, make([]P, 3), one, one, math.MaxInt), "power of two")
	s.ErrorContains(s.group.ToLagrange(ctx, make([]P, 2), *new(F), one, math.MaxInt), "shift")
	s.ErrorContains(s.group.ApplyMatrix(ctx, make([]P, 1), m, make([]P, 2), math.MaxInt), "expected 1 sums of 1 points")

	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	s.ErrorIs(s.group.Scale(cancelled, make([]P, 2), &one, &one, math.MaxInt), context.Canceled)
	s.ErrorIs(s.group.ToLagrange(cancelled, make([]P, 2), one, one, math.MaxInt), context.Canceled)
	s.ErrorIs(s.group.ApplyMatrix(cancelled, make([]P, 1), m, make([]P, 1), math.MaxInt), context.Canceled)
}
