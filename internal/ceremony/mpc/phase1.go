package mpc

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/gnarktypes"
	"github.com/gnitro/gnitro/internal/support/stages"
)

// phase1BeaconTag is the domain separation tag with which gnark hashes the beacon.
const phase1BeaconTag = "Groth16 MPC Setup - Phase 1"

var (
	tau   = secret{"τ", 0}
	alpha = secret{"α", 1}
	beta  = secret{"β", 2}
)

func (c *ceremony[F, G1, G2]) AppendPhase1(ctx context.Context, f *format.File) error {
	file, err := f.GnarkPhase1()
	if err != nil {
		return err
	}
	return f.Blame(c.appendPhase1(ctx, file))
}

func (c *ceremony[F, G1, G2]) appendPhase1(ctx context.Context, file *gnarkfile.CeremonyFile) error {
	if err := c.checkCurve(file); err != nil {
		return err
	}
	previous := c.phase1
	if previous == nil {
		previous = c.initialPhase1(max(file.Domain, leastDomain))
	}
	if file.Domain != previous.Domain() {
		return fmt.Errorf("its domain has %d points, and expected %d", file.Domain, previous.Domain())
	}
	next := &gnarktypes.Phase1[G1, G2]{Commons: *newCommons(c.curve, file.Domain), Challenge: slices.Clone(file.Challenge)}
	layout := gnarkfile.Phase1Layout(next)
	ctx = stages.Count(ctx, layout.Points()+powersWork(file.Domain))
	return c.with(func(s session[F, G1, G2]) error {
		var challenge []byte
		if err := together(
			func() error { return s.decode(ctx, layout, file) },
			func() error { challenge = hashOf(c.curve, gnarkfile.Phase1Layout(previous)); return nil },
		); err != nil {
			return err
		}
		if err := s.verifyPhase1(ctx, previous, next, challenge); err != nil {
			return err
		}
		c.phase1 = next
		return nil
	})
}

// initialPhase1 has τ = α = β = 1.
func (c *ceremony[F, G1, G2]) initialPhase1(domain int) *gnarktypes.Phase1[G1, G2] {
	p := &gnarktypes.Phase1[G1, G2]{}
	p.G1.Tau, p.G2.Tau = slices.Repeat([]G1{c.curve.G1.Generator}, 2*domain-1), slices.Repeat([]G2{c.curve.G2.Generator}, domain)
	p.G1.AlphaTau, p.G1.BetaTau, p.G2.Beta = p.G1.Tau[:domain], p.G1.Tau[:domain], c.curve.G2.Generator
	return p
}

// verifyPhase1 ties the first point of each list to the previous contribution, and the others to those.
func (s session[F, G1, G2]) verifyPhase1(ctx context.Context, previous, next *gnarktypes.Phase1[G1, G2], challenge []byte) error {
	if err := checkChallenge(next.Challenge, challenge); err != nil {
		return err
	}
	for _, update := range []struct {
		secret
		proof          gnarktypes.UpdateProof[G1, G2]
		part           string
		point, product G1
	}{
		{tau, next.Tau, "G1.Tau[1]", previous.G1.Tau[1], next.G1.Tau[1]},
		{alpha, next.Alpha, "G1.AlphaTau[0]", previous.G1.AlphaTau[0], next.G1.AlphaTau[0]},
		{beta, next.Beta, "G1.BetaTau[0]", previous.G1.BetaTau[0], next.G1.BetaTau[0]},
	} {
		by, err := s.verifyProof(update.secret, update.proof, challenge)
		if err != nil {
			return err
		}
		if err := by.checkG1(update.part, update.point, update.product); err != nil {
			return err
		}
	}
	return s.checkPowers(ctx, &next.Commons)
}

func (c *ceremony[F, G1, G2]) SealPhase1(ctx context.Context, beacon []byte, size Size) error {
	if c.phase1 == nil {
		return errors.New("phase 1 has no contribution, so anyone could compute its secrets from the beacon")
	}
	domain, err := size.of(c.phase1.Domain())
	if err != nil {
		return err
	}
	factors, err := beaconFactors(c.curve.Fr, phase1BeaconTag, hashOf(c.curve, gnarkfile.Phase1Layout(c.phase1)), beacon, 3)
	if err != nil {
		return err
	}
	last := &c.phase1.Commons
	sealed := copyCommons(domain, last.G1.Tau, last.G1.AlphaTau, last.G1.BetaTau, last.G2.Tau, last.G2.Beta)
	ctx = stages.Count(ctx, 2*gnarkfile.CommonsLayout(sealed).Points()+powersWork(domain))
	return c.with(func(s session[F, G1, G2]) error {
		if err := s.updatePowers(ctx, sealed, factors[0], factors[1], factors[2]); err != nil {
			return err
		}
		c.phase1, c.commons = nil, sealed
		return nil
	})
}

// updatePowers multiplies τ, α and β by public factors, in place, and checks the back end's work.
func (s session[F, G1, G2]) updatePowers(ctx context.Context, c *gnarktypes.Commons[G1, G2], tau, alpha, beta F) error {
	one, mul := &s.Curve.Fr.One, s.Curve.G1.Mul
	wantTau, wantAlpha := mul(c.G1.Tau[1], tau), mul(c.G1.AlphaTau[0], alpha)
	c.G2.Beta = s.Curve.G2.Mul(c.G2.Beta, beta)
	if err := together(
		func() error { return s.G1.Scale(ctx, c.G1.Tau, one, &tau) },
		func() error { return s.G2.Scale(ctx, c.G2.Tau, one, &tau) },
		func() error { return s.G1.Scale(ctx, c.G1.AlphaTau, &alpha, &tau) },
		func() error { return s.G1.Scale(ctx, c.G1.BetaTau, &beta, &tau) },
	); err != nil {
		return err
	}
	if c.G1.Tau[1] != wantTau || c.G1.AlphaTau[0] != wantAlpha {
		return miscalculated(ctx, errors.New("τ or α is not the one that the beacon gives"))
	}
	return miscalculated(ctx, s.checkCommons(ctx, c))
}
