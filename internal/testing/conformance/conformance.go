// Package conformance is the test suite that every back end passes. Expected values come from
// the host's element arithmetic and from definitions, not from another back end.
package conformance

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
)

// Run tests a back end on every curve and field. Large adds the sizes that only a card does in good time.
func Run(t *testing.T, b backend.Backend, large bool) {
	for _, f := range curve.Fields() {
		specialise(f)(t, b, large)
	}
}

//go:generate go run ../../curve/generate -fields

type perCurve func(t *testing.T, b backend.Backend, large bool)

func forField[F comparable](f *curve.Field[F]) perCurve {
	return func(t *testing.T, b backend.Backend, large bool) {
		for name, body := range map[string]func(*suite[F]){
			"transfers": (*suite[F]).transfers, "pointwise": (*suite[F]).pointwise, "powers": (*suite[F]).powers,
			"degrees": (*suite[F]).degrees, "sparse": (*suite[F]).sparse, "shapes": (*suite[F]).shapes,
			"transforms": (*suite[F]).transforms, "three passes": (*suite[F]).threePasses, "cosets": (*suite[F]).manyCosets,
			"extensions": (*suite[F]).extensions, "moves": (*suite[F]).moves, "streamed sparse": (*suite[F]).streamedSparse,
		} {
			t.Run(f.Name+"/"+name, func(t *testing.T) { body(newSuite(t, b, f, large)) })
		}
	}
}

func forCurve[F, G1, G2 comparable](c *curve.Curve[F, G1, G2]) perCurve {
	return func(t *testing.T, b backend.Backend, large bool) {
		t.Run(c.ID.String()+"/g1", func(t *testing.T) { runGroup(newSuite(t, b, c.Fr, large), c.G1) })
		t.Run(c.ID.String()+"/g2", func(t *testing.T) { runGroup(newSuite(t, b, c.Fr, large), c.G2) })
		t.Run(c.ID.String()+"/g1 vectors", func(t *testing.T) { runPointVectors(newSuite(t, b, c.Fr, large), c.G1) })
		t.Run(c.ID.String()+"/g2 vectors", func(t *testing.T) { runPointVectors(newSuite(t, b, c.Fr, large), c.G2) })
		t.Run(c.ID.String()+"/definitions", func(t *testing.T) { newSuite(t, b, c.Fr, large).definitions() })
		forField(c.Fr)(t, b, large)
	}
}

type suite[F comparable] struct {
	t *testing.T
	*require.Assertions
	host    *curve.Field[F]
	session *ops.FieldSession[F]
	field   ops.Field[F]
	rng     *rand.Rand
	large   bool
}

func newSuite[F comparable](t *testing.T, b backend.Backend, f *curve.Field[F], large bool) *suite[F] {
	session, err := ops.OpenField(b, f)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, session.Close()) })
	if large {
		t.Parallel() // Most of the time goes into the host's share.
	}
	return &suite[F]{t, require.New(t), f, session, session.Field, rand.New(rand.NewPCG(7, 11)), large}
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
