package mpc

import (
	"context"
	"errors"
	"fmt"

	"github.com/consensys/gnark-crypto/ecc"

	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/gnarktypes"
	"github.com/gnitro/gnitro/internal/support/parallel"
	"github.com/gnitro/gnitro/internal/support/stages"
)

// leastDomain is the smallest domain whose powers include τ itself. gnark cannot verify a smaller phase 1 either.
const leastDomain = 2

// LeastDomain is the smallest domain with room for the constraints, which is the one that Cut keeps.
func (s Size) LeastDomain() int { return int(ecc.NextPowerOfTwo(uint64(max(s.Least, leastDomain)))) }

// of returns the domain to keep of a phase 1.
func (s Size) of(domain int) (int, error) {
	if domain < max(s.Least, leastDomain) {
		return 0, fmt.Errorf("phase 1 is too small: its domain has %d points, and %d are needed", domain, max(s.Least, leastDomain))
	}
	if s.Cut {
		return s.LeastDomain(), nil
	}
	return domain, nil
}

func (c *ceremony[F, G1, G2]) ReadPhase1(ctx context.Context, f *format.File, size Size) error {
	if f.Kind == format.Ptau {
		file, err := f.PowersOfTau()
		if err != nil {
			return err
		}
		return f.Blame(c.readPtau(ctx, file, size))
	}
	file, err := f.GnarkCommons()
	if err != nil {
		return err
	}
	return f.Blame(c.readCommons(ctx, file, size))
}

func (c *ceremony[F, G1, G2]) readCommons(ctx context.Context, file *gnarkfile.CeremonyFile, size Size) error {
	if err := c.checkCurve(file); err != nil {
		return err
	}
	domain, err := size.of(file.Domain)
	if err != nil {
		return err
	}
	commons := newCommons(c.curve, domain)
	layout := gnarkfile.CommonsLayout(commons)
	ctx = stages.Count(ctx, layout.Points()+powersWork(domain))
	return c.with(func(s session[F, G1, G2]) error {
		if err := s.decode(ctx, layout, file); err != nil {
			return err
		}
		if err := s.checkPowers(ctx, commons); err != nil {
			return err
		}
		c.commons = commons
		return nil
	})
}

// readPtau reads only the powers that it keeps. It looks neither at the file's contributions nor at its Lagrange bases.
func (c *ceremony[F, G1, G2]) readPtau(ctx context.Context, file *circomfile.PowersOfTau, size Size) error {
	if err := file.Serves(c.curve.Info, size.LeastDomain()); err != nil {
		return err
	}
	domain, err := size.of(1 << file.Power)
	if err != nil {
		return err
	}
	inG1, inG2 := circomfile.TauPoints[G1], circomfile.TauPoints[G2]
	return c.setCommons(ctx, copyCommons(domain,
		inG1(file, circomfile.TauG1), inG1(file, circomfile.AlphaTauG1), inG1(file, circomfile.BetaTauG1),
		inG2(file, circomfile.TauG2), inG2(file, circomfile.BetaG2)[0]))
}

// copyCommons copies as much of each list as a domain takes.
func copyCommons[G1, G2 comparable](domain int, tau, alphaTau, betaTau []G1, tauG2 []G2, betaG2 G2) *gnarktypes.Commons[G1, G2] {
	c := &gnarktypes.Commons[G1, G2]{}
	c.G1.Tau, c.G2.Tau = parallel.Concat(tau[:2*domain-1]), parallel.Concat(tauG2[:domain])
	c.G1.AlphaTau, c.G1.BetaTau, c.G2.Beta = parallel.Concat(alphaTau[:domain]), parallel.Concat(betaTau[:domain]), betaG2
	return c
}

func (c *ceremony[F, G1, G2]) setCommons(ctx context.Context, commons *gnarktypes.Commons[G1, G2]) error {
	ctx = stages.Count(ctx, gnarkfile.CommonsLayout(commons).Points()+powersWork(commons.Domain()))
	err := c.with(func(s session[F, G1, G2]) error { return s.checkCommons(ctx, commons) })
	if err == nil {
		c.commons = commons
	}
	return err
}

// checkCommons is checkPowers for points that may be outside their subgroups.
func (s session[F, G1, G2]) checkCommons(ctx context.Context, c *gnarktypes.Commons[G1, G2]) error {
	if err := s.checkPoints(ctx, gnarkfile.CommonsLayout(c)); err != nil {
		return err
	}
	return s.checkPowers(ctx, c)
}

// powersWork is the progress that checkPowers makes.
func powersWork(domain int) int { return 10 * domain }

// checkPowers requires the lists to be powers of one τ, and none of the secrets to be plain to see.
func (s session[F, G1, G2]) checkPowers(ctx context.Context, c *gnarktypes.Commons[G1, G2]) error {
	if err := s.checkConsistent(ctx, c); err != nil {
		return err
	}
	// With τⁿ = 1, the domain's vanishing polynomial is 0 at τ.
	if g := s.Curve.G1.Generator; c.G1.Tau[c.Domain()] == g || c.G1.AlphaTau[0] == g || c.G1.BetaTau[0] == g {
		return errors.New("τⁿ, α or β is 1, as in a phase 1 with no contribution: anyone could forge proofs")
	}
	return nil
}
