package circom

import (
	"context"
	"errors"
	"fmt"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/groth16/snarkjs"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

// section is one of a .ptau's lists of powers. It hides the group, so points pass as their bytes in a file.
type section[F comparable] interface {
	id() circomfile.TauSection
	// generator returns the generator of the section's group.
	generator() []byte
	encodeBytes(points []byte) []byte
	compressBytes(points []byte) []byte

	// checkPoints requires all points to be in the subgroup.
	checkPoints(ctx context.Context) error
	// checkStart compares the first point with the one that the record gives.
	checkStart() error
	// contribute returns a chunk with point i times first·tauⁱ. after is the same section with the new record, whose τ
	// it verifies the chunk against.
	contribute(ctx context.Context, after section[F], begin, end int, first, tau *F) ([]byte, error)

	// lagrange returns the verified basis of a domain of n points. The powers must have been checked.
	lagrange(ctx context.Context, n int) ([]byte, error)

	// newVerifier draws the random value that one verification of the section uses.
	newVerifier() (sectionVerifier, error)
}

// sections returns the file's lists of powers in their order. Their checks expect the τ, α and β of the record r.
func (c *ceremony[F, G1, G2]) sections(p *circomfile.PowersOfTau, r circomfile.TauRecord[G1, G2]) []section[F] {
	one1, one2 := c.g1.host.Generator, c.g2.host.Generator
	followsG1 := func(point, next G1) (bool, error) { return c.SameRatio(point, next, one2, r.TauG2) }
	followsG2 := func(point, next G2) (bool, error) { return c.SameRatio(one1, r.TauG1, point, next) }
	return []section[F]{
		&powers[F, G1]{c.g1, p, circomfile.TauG1, one1, followsG1},
		&powers[F, G2]{c.g2, p, circomfile.TauG2, one2, followsG2},
		&powers[F, G1]{c.g1, p, circomfile.AlphaTauG1, r.AlphaG1, followsG1},
		&powers[F, G1]{c.g1, p, circomfile.BetaTauG1, r.BetaG1, followsG1},
		&powers[F, G2]{c.g2, p, circomfile.BetaG2, r.BetaG2, followsG2},
	}
}

// powers is a section whose points are of type P.
type powers[F, P comparable] struct {
	*group[F, P]
	file    *circomfile.PowersOfTau
	section circomfile.TauSection
	start   P
	// follows reports whether next is τ·point.
	follows func(point, next P) (bool, error)
}

func (s *powers[F, P]) id() circomfile.TauSection  { return s.section }
func (s *powers[F, P]) points() []P                { return circomfile.TauPoints[P](s.file, s.section) }
func (s *powers[F, P]) between(begin, end int) []P { return s.points()[begin:end] }
func (s *powers[F, P]) generator() []byte          { return curve.Bytes([]P{s.host.Generator}) }

func (s *powers[F, P]) encodeBytes(points []byte) []byte   { return s.encode(curve.View[P](points)...) }
func (s *powers[F, P]) compressBytes(points []byte) []byte { return s.compress(curve.View[P](points)) }

func (s *powers[F, P]) checkPoints(ctx context.Context) error {
	return blame(s.section.String(), s.checkAt(ctx, s.points(), 0))
}

func (s *powers[F, P]) checkStart() error {
	if s.points()[0] != s.start {
		return fmt.Errorf("%s: its first point is not the one that the contributions lead to", s.section)
	}
	return nil
}

var errNoPowers = errors.New("its points are not successive powers of the τ that the contributions lead to")

// checkRatios tests a random combination of all pairs of neighbours.
func (s *powers[F, P]) checkRatios(ctx context.Context, points []P) error {
	if len(points) == 1 {
		return nil
	}
	sums, err := s.Combine(ctx, points[:len(points)-1], points[1:])
	if err != nil {
		return err
	}
	return s.requireFollows(sums[0], sums[1])
}

func (s *powers[F, P]) requireFollows(point, next P) error {
	if follows, err := s.follows(point, next); err != nil || follows {
		return err
	}
	return errNoPowers
}

// A step counts its progress in passes over each point.
const (
	// contributePasses are the check of the input, the product, the check of that, and two sums.
	contributePasses = 5
	// checkBasisPasses are the subgroup check of a new basis, and the sums over it and over the powers.
	checkBasisPasses = 3
)

func (s *powers[F, P]) contribute(ctx context.Context, after section[F], begin, end int, first, tau *F) ([]byte, error) {
	link := max(begin-1, 0)
	chunk, factor := s.points()[link:end], make([]F, 1)
	defer clear(factor)
	s.field.Mul(&factor[0], s.field.Pow(&factor[0], tau, link), first)

	if err := s.checkAt(ctx, chunk, link); err != nil {
		return nil, blame(s.section.String(), err)
	}
	result, err := s.scaled(ctx, chunk, &factor[0], tau)
	if err != nil {
		return nil, err
	}
	// The host computes the first point again, and the ratios tie all the others to that.
	if result[0] != s.host.MulSecret(chunk[0], &factor[0]) {
		return nil, ErrFault
	}
	if err = after.(*powers[F, P]).checkRatios(ctx, result); errors.Is(err, errNoPowers) {
		if err := s.checkRatios(ctx, chunk); err != nil {
			return nil, blame(s.section.String(), err)
		}
		return nil, ErrFault
	}
	return curve.Bytes(result[begin-link:]), err
}

func (s *powers[F, P]) lagrange(ctx context.Context, n int) ([]byte, error) {
	domain, err := snarkjs.NewDomain(s.field, n)
	if err != nil {
		return nil, err
	}
	// The largest domain of tauG1 lacks its last power, for which infinity stands.
	known := min(n, len(s.points()))
	basis := parallel.Concat(s.points()[:known], make([]P, n-known))
	if err := s.ToLagrange(ctx, basis); err != nil {
		return nil, err
	}
	if domain.Place(1) > 1 {
		basis = parallel.Gather(basis, n, domain.Place)
	}
	if err := s.checkResult(ctx, basis); err != nil {
		return nil, err
	}
	var rho F
	if err := s.field.SetRandomUnit(&rho); err != nil {
		return nil, err
	}
	byPowers, err := s.sumOverPowers(ctx, rho, 0, known, s.between)
	if err != nil {
		return nil, err
	}
	if err = s.checkBasis(ctx, basis, rho, byPowers); errors.Is(err, errNoBasis) {
		return nil, ErrFault
	}
	return curve.Bytes(basis), err
}

var errNoBasis = errors.New("does not match the powers")

// checkBasis takes a random ρ, and Σ ρⁱ·Pᵢ over as many powers as the basis has points, or over all if there are fewer.
func (s *powers[F, P]) checkBasis(ctx context.Context, basis []P, rho F, byPowers P) error {
	f, n, known := s.field, len(basis), min(len(basis), len(s.points()))
	var numerator F
	root, err := snarkjs.Root(f, n)
	if err != nil {
		return err
	}
	f.Sub(&numerator, f.Pow(&numerator, &rho, n), &f.One)
	byBasis, err := s.sumOverBasis(ctx, basis, series[F]{rho, root}, numerator)
	if err != nil || byBasis == byPowers {
		return err
	}
	if known < n {
		// A file that was truncated after it was prepared has the true last power in this basis, and nowhere else.
		lastButOne := s.host.Mul(s.points()[known-1], *f.Pow(new(F), &rho, known))
		if follows, err := s.follows(lastButOne, s.host.Add(byBasis, s.host.Neg(byPowers))); err != nil || follows {
			return err
		}
	}
	return fmt.Errorf("its basis of %d points %w", n, errNoBasis)
}
