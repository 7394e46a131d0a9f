package circom

import (
	"context"
	"errors"
	"fmt"

	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/support/stages"
)

var errNoContribution = errors.New("the .ptau has no contribution, so everyone knows its secrets")

func (c *ceremony[F, G1, G2]) VerifyPowers(ctx context.Context, p *circomfile.PowersOfTau, limits Limits) ([]Receipt, error) {
	if len(p.Contributions) == 0 {
		return nil, errNoContribution
	}
	if err := checkDomainsExist(p); err != nil && p.Prepared {
		return nil, err
	}
	receipts, err := verifyContributions(ctx, p.Contributions, func(ctx context.Context, i int) (Receipt, error) {
		return c.verifyTauContribution(ctx, p, i, limits)
	})
	if err != nil {
		return nil, err
	}

	last, record := receipts[len(receipts)-1], c.recordAfter(p.Contributions)
	sections := c.sections(p, record)
	verifiers, work := make([]sectionVerifier, len(sections)), (verifyPasses+1)*countPowers(sections, p.Power)
	for i, s := range sections {
		if verifiers[i], err = s.newVerifier(); err != nil {
			return nil, err
		}
		if p.Prepared && s.id() != circomfile.BetaG2 {
			work += verifyPasses * s.id().Lagrange().Points(p.Power)
		}
	}
	return receipts, runAll(stages.Count(ctx, work),
		func(ctx context.Context) error { return verifySections(ctx, p, verifiers) },
		func(ctx context.Context) error { return checkChallenge(ctx, p, sections, last, record.NextChallenge) })
}

func verifySections(ctx context.Context, p *circomfile.PowersOfTau, verifiers []sectionVerifier) error {
	var sums, ratios, points, bases []func(context.Context) error
	for _, v := range verifiers {
		for begin, end := range chunks(v.id().Points(p.Power), chunkPoints) {
			sums = append(sums, func(ctx context.Context) error { return v.addChunk(ctx, begin, end) })
		}
		ratios = append(ratios, func(context.Context) error { return v.checkPowers() })
		if !p.Prepared || v.id() == circomfile.BetaG2 {
			continue
		}
		for begin, end := range chunks(v.id().Lagrange().Points(p.Power), chunkPoints) {
			points = append(points, func(ctx context.Context) error { return v.checkLagrangePoints(ctx, begin, end) })
		}
		for _, n := range domains(v.id(), p.Power) {
			bases = append(bases, func(ctx context.Context) error { return v.checkLagrange(ctx, n) })
		}
	}
	if err := stages.Run(ctx, "powers", func() error { return runRounds(ctx, sums, ratios) }); err != nil {
		return err
	}
	return stages.Run(ctx, "Lagrange bases", func() error { return runRounds(ctx, points, bases) })
}

// verifyContributions runs verify on each contribution, side by side, and names the first that fails.
func verifyContributions(ctx context.Context, list []circomfile.Contribution, verify func(context.Context, int) (Receipt, error)) ([]Receipt, error) {
	receipts, checks := make([]Receipt, len(list)), make([]func(context.Context) error, len(list))
	for i := range list {
		checks[i] = func(ctx context.Context) (err error) {
			receipts[i], err = verify(ctx, i)
			return blame(list[i].Title(i), err)
		}
	}
	return receipts, stages.Run(ctx, "contributions", func() error { return runAll(ctx, checks...) })
}

// checkChallenge requires want to be the hash of the last response and the file's points. A truncated file has too few
// points for that, and passes.
func checkChallenge[F comparable](ctx context.Context, p *circomfile.PowersOfTau, sections []section[F], last Receipt, want Hash) error {
	if p.Power != p.CeremonyPower {
		return nil
	}
	found, err := nextChallenge(ctx, last.Hash, sections, p.Power, func(i, begin, end int) ([]byte, error) {
		return circomfile.TauPoints[byte](p, sections[i].id())[begin:end], nil
	})
	if err == nil && found != want {
		return fmt.Errorf("%s: its next challenge is not the hash of its response and the file's points", last.Title(last.Index))
	}
	return err
}
