// Package conformance is the test suite that every back end passes. Expected values come from
// gnark-crypto's element arithmetic and from definitions, not from another back end.
package conformance

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
)

// Run tests a back end on every curve. Large adds the sizes that only a card does in good time.
func Run(t *testing.T, b backend.Backend, large bool) {
	t.Run("bn254", func(t *testing.T) { run(t, b, curve.BN254, large) })
}

func run[F, G1, G2 comparable](t *testing.T, b backend.Backend, c *curve.Curve[F, G1, G2], large bool) {
	test := func(name string, body func(*suite[F], *ops.Session[F, G1, G2])) {
		t.Run(name, func(t *testing.T) {
			session, err := ops.Open(b, c)
			require.NoError(t, err)
			defer func() { require.NoError(t, session.Close()) }()
			body(&suite[F]{t, require.New(t), c.Fr, session.Field, rand.New(rand.NewPCG(7, 11)), large}, session)
		})
	}
	for name, body := range map[string]func(*suite[F]){
		"transfers": (*suite[F]).transfers, "pointwise": (*suite[F]).pointwise, "powers": (*suite[F]).powers,
		"sparse": (*suite[F]).sparse, "ntt": (*suite[F]).ntt, "shapes": (*suite[F]).shapes,
	} {
		test(name, func(s *suite[F], _ *ops.Session[F, G1, G2]) { body(s) })
	}
	test("g1", func(s *suite[F], on *ops.Session[F, G1, G2]) { groupSuite[F, G1]{s, c.G1, on.G1}.run() })
	test("g2", func(s *suite[F], on *ops.Session[F, G1, G2]) { groupSuite[F, G2]{s, c.G2, on.G2}.run() })
}

type suite[F comparable] struct {
	t *testing.T
	*require.Assertions
	host  *curve.Field[F]
	field ops.Field[F]
	rng   *rand.Rand
	large bool
}

// sizes returns the usual sizes, and the large ones if they are wanted.
func (s *suite[F]) sizes(usual []int, large ...int) []int {
	if s.large {
		return append(usual, large...)
	}
	return usual
}

func fill[T any](n int, value func(i int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = value(i)
	}
	return values
}

func (s *suite[F]) random(n int) []F {
	values := make([]F, n)
	for i := range values {
		s.host.SetPseudorandom(&values[i], s.rng.Uint64)
	}
	return values
}

func (s *suite[F]) edges() []F {
	integers := EdgeValues(s.host.Modulus, s.rng)
	return fill(len(integers), func(i int) F { return *s.host.SetBigInt(new(F), integers[i]) })
}

func (s *suite[F]) integer(k int) F {
	x := s.host.SetUint64(new(F), uint64(max(k, -k)))
	if k < 0 {
		s.host.Neg(x, x)
	}
	return *x
}

func (s *suite[F]) add(a, b F) F { return *s.host.Add(&a, &a, &b) }
func (s *suite[F]) mul(a, b F) F { return *s.host.Mul(&a, &a, &b) }

func (s *suite[F]) upload(values []F) ops.Vector[F] {
	v, err := s.field.NewVector(len(values))
	s.NoError(err)
	s.NoError(v.Upload(values))
	return v
}

// expect names the first wrong element, where a diff of two long slices would say nothing.
func (s *suite[F]) expect(want []F, v ops.Vector[F], what string) {
	s.t.Helper()
	got := make([]F, len(want))
	s.NoError(v.Download(got))
	for i := range want {
		if want[i] != got[i] {
			s.Equal(want[i], got[i], "%s: element %d of %d", what, i, len(want))
		}
	}
}
