package conformance

import (
	"math"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/testing/testenv"
)

// repeats has enough points for the emulated card to find that merging pays. A real one takes the large size for that.
func (s groupSuite[F, P]) repeats() {
	n := 900
	if s.points.Name == curve.BN254.G1.Name {
		n = 2500
	}
	for _, n := range s.sizes([]int{n}, 400_003) {
		random := s.random(n)
		kinds := map[string][]F{
			// Each value's points are one kind of those below.
			"classes": fill(n, func(i int) F { return random[i%20] }),
			"witness": fill(n, func(i int) F {
				return []F{random[i], s.integer(s.rng.IntN(300) - 44), random[0], random[s.rng.IntN(30)], random[s.rng.IntN(n/20)]}[s.rng.IntN(5)]
			}),
		}
		if testenv.OnCard() || s.points.Name == curve.BN254.G1.Name { // Emulating is slow.
			edges := s.edges()
			kinds["distinct"] = random
			kinds["equal"] = fill(n, func(int) F { return random[0] })
			kinds["edges"] = fill(n, func(i int) F { return edges[i%len(edges)] })
			kinds["more classes than a card has room for"] = fill(n, func(i int) F { return random[i/3] })
		}
		s.sumRepeating(s.degenerateClasses(n), kinds)
	}
}

// degenerateClasses returns the logarithms of points. Of those with one index modulo 20, some are all infinite,
// some all equal, some cancel in pairs, and some are a mixture.
func (s groupSuite[F, P]) degenerateClasses(n int) []F {
	logarithms := s.random(n)
	for i := range logarithms {
		switch i % 20 {
		case 3:
			logarithms[i] = s.integer(0)
		case 4:
			logarithms[i] = logarithms[4]
		case 5:
			if i/20%2 == 1 {
				logarithms[i] = s.mul(logarithms[i-20], s.integer(-1))
			} else if i+20 >= n {
				logarithms[i] = s.integer(0)
			}
		case 6:
			logarithms[i] = s.integer(s.rng.IntN(5) - 2)
		}
	}
	return logarithms
}

// sumRepeating sums all the points with no selection and no tables, and then a part of them with both.
func (s groupSuite[F, P]) sumRepeating(logarithms []F, kinds map[string][]F) {
	n, points := len(logarithms), s.times(logarithms)
	reversed := ops.Selection(fill(n, func(i int) uint32 { return uint32(n - 1 - i) }))
	plain, err := s.group.NewBases(points, ops.Use{Repeats: true})
	s.NoError(err)
	selecting, err := s.group.NewBases(points, ops.Use{Scalars: reversed, Repeats: true})
	s.NoError(err)
	if testenv.OnCard() || s.points.Name == curve.BN254.G1.Name {
		_, err = selecting.Precompute(s.t.Context(), math.MaxInt)
		s.NoError(err)
	}
	for kind, scalars := range kinds {
		v := s.upload(scalars)
		got, err := plain.MSM(s.t.Context(), v)
		s.NoError(err)
		s.Equal(s.sum(logarithms, scalars, nil), got, "%d points, scalars: %s", n, kind)
		got, err = selecting.PartialMSM(s.t.Context(), v, 40, n-7)
		s.NoError(err)
		s.Equal(s.sum(logarithms[40:n-7], scalars, reversed[40:]), got, "a part of %d points, scalars: %s", n, kind)
		s.expect(scalars, v, "scalars after merging")
		s.NoError(v.Free())
	}
	s.NoError(plain.Free())
	s.NoError(selecting.Free())
}
