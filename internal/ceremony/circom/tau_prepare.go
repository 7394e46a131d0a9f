package circom

import (
	"context"
	"fmt"
	"io"

	"github.com/gnitro/gnitro/internal/ceremony/vectors"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/support/stages"
)

// domains lists the sizes of the Lagrange bases that a prepared file has for a section.
func domains(s circomfile.TauSection, power int) (sizes []int) {
	for n := 1; s != circomfile.BetaG2 && 2*n-1 <= s.Lagrange().Points(power); n *= 2 {
		sizes = append(sizes, n)
	}
	return sizes
}

// checkDomainsExist fails at power 28 on BN254, where snarkjs's largest basis is on no subgroup of the field.
func checkDomainsExist(p *circomfile.PowersOfTau) error {
	if most := p.Curve.Scalar.TwoAdicity() - 1; p.Power > most {
		return fmt.Errorf("it has power %d, and Lagrange bases on %s are made and verified up to power %d", p.Power, p.Curve.ID, most)
	}
	return nil
}

func (c *ceremony[F, G1, G2]) Prepare(ctx context.Context, to io.Writer, p *circomfile.PowersOfTau) error {
	if err := checkDomainsExist(p); err != nil {
		return err
	}
	sections := c.sections(p, c.recordAfter(p.Contributions))
	var checks []func(context.Context) error
	var jobs []job
	work := countPowers(sections, p.Power)
	for _, s := range sections {
		checks = append(checks, s.checkPoints)
		for _, n := range domains(s.id(), p.Power) {
			jobs = append(jobs, func(ctx context.Context) ([]byte, error) { return s.lagrange(ctx, n) })
			work += vectors.LagrangeWork(n) + checkBasisPasses*n
		}
	}
	ctx = stages.Count(ctx, work)
	if err := stages.Run(ctx, "check points", func() error { return runAll(ctx, checks...) }); err != nil {
		return err
	}
	bases := startQueue(ctx, jobs...)
	defer bases.stop()

	w := circomfile.NewTauWriter(to, p.Curve, p.Power, true)
	if err := stages.Run(ctx, "copy", func() error {
		for _, s := range sections {
			w.Section(int(s.id()), circomfile.TauPoints[byte](p, s.id()))
		}
		return w.TauContributions(p.Contributions)
	}); err != nil {
		return err
	}
	for _, s := range sections[:len(sections)-1] { // The last is the single point β.
		c.startSection(w, s.id().Lagrange(), p.Power)
		if err := stages.Run(ctx, s.id().Name(), func() error { return bases.take(len(domains(s.id(), p.Power)), w.Append) }); err != nil {
			return err
		}
	}
	return nil
}
