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
	var powers, bases []func(context.Context) error
	work := (checkChunkPasses + 1) * countPowers(sections, p.Power)
	for _, s := range sections {
		powers = append(powers, func(context.Context) error { return s.checkStart() })
		for begin, end := range chunks(s.id().Points(p.Power), chunkPoints) {
			powers = append(powers, func(ctx context.Context) error { return s.checkChunk(ctx, begin, end) })
		}
		for _, n := range domains(s.id(), p.Power) {
			if p.Prepared {
				bases = append(bases, func(ctx context.Context) error { return s.checkLagrange(ctx, n) })
				work += checkBasisPasses * n
			}
		}
	}
	return receipts, runAll(stages.Count(ctx, work),
		func(ctx context.Context) error {
			if err := stages.Run(ctx, "powers", func() error { return runAll(ctx, powers...) }); err != nil {
				return err
			}
			return stages.Run(ctx, "Lagrange bases", func() error { return runAll(ctx, bases...) })
		},
		func(ctx context.Context) error { return checkChallenge(ctx, p, sections, last, record.NextChallenge) })
}

// verifyContributions runs verify on each, side by side, and names the first that fails.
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

// checkChallenge hashes the points, unless the file is truncated and so has too few of them.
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
