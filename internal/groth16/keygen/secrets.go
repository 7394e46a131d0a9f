package keygen

import (
	"github.com/gnitro/gnitro/internal/curve"
)

const (
	// baseSecrets bounds the random elements of a setup and all that it derives from them, under 25.
	baseSecrets = 32
	// secretsPerCommitment are σ, its product with the logarithm of G, and the negative of that.
	secretsPerCommitment = 3
)

// secrets hands out field elements from one array, so that a single wipe takes them all.
type secrets[F comparable] struct {
	field  *curve.Field[F]
	memory []F
	err    error // The first failure of crypto/rand.
}

func newSecrets[F comparable](f *curve.Field[F], capacity int) *secrets[F] {
	return &secrets[F]{field: f, memory: make([]F, 0, capacity)}
}

func (s *secrets[F]) wipe() { clear(s.memory) }

func (s *secrets[F]) zero() *F {
	s.memory = s.memory[:len(s.memory)+1]
	return &s.memory[len(s.memory)-1]
}

func (s *secrets[F]) random() *F {
	x := s.zero()
	if s.err == nil {
		s.err = s.field.SetRandomUnit(x)
	}
	return x
}

func (s *secrets[F]) mul(x, y *F) *F  { return s.field.Mul(s.zero(), x, y) }
func (s *secrets[F]) sub(x, y *F) *F  { return s.field.Sub(s.zero(), x, y) }
func (s *secrets[F]) neg(x *F) *F     { return s.field.Neg(s.zero(), x) }
func (s *secrets[F]) inverse(x *F) *F { return s.field.Inverse(s.zero(), x) }

// power is xⁿ for a power of two n.
func (s *secrets[F]) power(x *F, n int) *F {
	z := s.mul(x, &s.field.One)
	for ; n > 1; n /= 2 {
		s.field.Mul(z, z, z)
	}
	return z
}
