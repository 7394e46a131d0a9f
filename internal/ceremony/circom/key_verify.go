package circom

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync/atomic"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/groth16/snarkjs"
	"github.com/gnitro/gnitro/internal/support/parallel"
	"github.com/gnitro/gnitro/internal/support/stages"
)

func (c *ceremony[F, G1, G2]) VerifyKey(
	ctx context.Context, k *circomfile.Key, r1cs *circomfile.Circuit, p *circomfile.PowersOfTau, limits Limits,
) (KeyReport, error) {
	if err := checkSizes(k, r1cs.Curve, r1cs.Wires, r1cs.Public, snarkjs.DomainSize(r1cs.Rows+r1cs.Public)); err != nil {
		return KeyReport{}, err
	}
	initial, domain, err := c.startKey(ctx, r1cs, p)
	if err != nil {
		return KeyReport{}, err
	}
	report, err := c.verifyHistory(ctx, k, initial, p, limits)
	if err != nil {
		return report, err
	}
	ctx = stages.Count(ctx, c.finishKeyWork(initial, domain)+verifyListsWork(k))
	if err := runAll(ctx,
		stage("matrices", func(context.Context) error {
			return checkSame(k, circomfile.MatricesSection, circomfile.EncodeMatrices(c.Curve.Fr, initial.Matrices))
		}),
		func(ctx context.Context) error { return c.finishKey(ctx, initial, r1cs.Public, domain, p) },
	); err != nil {
		return report, err
	}
	report.OldHash, err = c.verifyLists(ctx, k, initial, p, report.CircuitHash)
	return report, err
}

func (c *ceremony[F, G1, G2]) VerifyKeyFrom(ctx context.Context, k, first *circomfile.Key, p *circomfile.PowersOfTau, limits Limits) (KeyReport, error) {
	if err := checkSizes(k, first.Circuit.Curve, first.Circuit.Wires, first.Circuit.Public, first.Domain); err != nil {
		return KeyReport{}, err
	}
	if err := p.Serves(k.Circuit.Curve, k.Domain); err != nil {
		return KeyReport{}, err
	}
	initial := circomfile.KeyPoints[F, G1, G2](first)
	firstHash, err := c.checkInitialHeader(first, p)
	if err != nil {
		return KeyReport{}, blame("the initial key", err)
	}
	report, err := c.verifyHistory(ctx, k, initial, p, limits)
	if err != nil {
		return report, err
	}
	ctx = stages.Count(ctx, 4*k.Circuit.Wires+2*k.Domain+verifyListsWork(k))
	if err := stages.Run(ctx, "check points", func() error {
		return runAll(ctx,
			c.g2.initialChecker(first, circomfile.B2Section), c.g1.initialChecker(first, circomfile.InputsSection),
			c.g1.initialChecker(first, circomfile.ASection), c.g1.initialChecker(first, circomfile.B1Section),
			c.g1.initialChecker(first, circomfile.CSection), c.g1.checker(circomfile.TauG1, hashedPowers[G1](p, k.Domain), 0),
			func(context.Context) error {
				return checkSame(k, circomfile.MatricesSection, whole(first.Section(circomfile.MatricesSection)))
			})
	}); err != nil {
		return report, err
	}
	if report.OldHash, err = c.verifyLists(ctx, k, initial, p, report.CircuitHash); err != nil || firstHash == report.CircuitHash {
		return report, err
	}
	// The initial key may have been made again, by a program that hashes infinity in the other way.
	_, err = c.matchHash(ctx, initial, p, firstHash)
	return report, blame("the initial key", err)
}

func checkSizes(k *circomfile.Key, on curve.Info, wires, public, domain int) error {
	const shape = "%d wires, %d public inputs and a domain of %d points on %s"
	if s := &k.Circuit; s.Curve.ID != on.ID || s.Wires != wires || s.Public != public || k.Domain != domain {
		return fmt.Errorf("%s: the key has "+shape+", and the circuit "+shape, circomfile.KeySectionName(circomfile.HeaderSection),
			s.Wires, s.Public-1, k.Domain, s.Curve.ID, wires, public-1, domain, on.ID)
	}
	return nil
}

// checkInitialHeader requires a key to start a ceremony on these powers, and returns the circuit's hash that it claims.
func (c *ceremony[F, G1, G2]) checkInitialHeader(k *circomfile.Key, p *circomfile.PowersOfTau) (Hash, error) {
	hash, list, err := k.Ceremony()
	if err != nil {
		return hash, err
	} else if len(list) > 0 {
		return hash, errors.New("it has contributions: give the key that 'groth16 setup' wrote")
	}
	want, err := c.initialHeader(p)
	if err != nil {
		return hash, err
	}
	return hash, c.checkHeader(circomfile.KeyPoints[F, G1, G2](k), want, nil)
}

func (g *group[F, P]) initialChecker(k *circomfile.Key, id int) func(context.Context) error {
	return func(ctx context.Context) error {
		return blame("the initial key: "+circomfile.KeySectionName(id), g.checkAt(ctx, curve.View[P](k.Section(id)), 0))
	}
}

func (c *ceremony[F, G1, G2]) checkHeader(key, initial *snarkjs.Key[F, G1, G2], list []circomfile.Contribution) error {
	header := circomfile.KeySectionName(circomfile.HeaderSection)
	switch {
	case key.Alpha1 != initial.Alpha1 || key.Beta1 != initial.Beta1 || key.Beta2 != initial.Beta2:
		return fmt.Errorf("%s: α or β is not that of this .ptau", header)
	case key.Gamma2 != initial.Gamma2:
		return fmt.Errorf("%s: γ is not 1", header)
	}
	return c.checkDelta(key, list)
}

// verifyHistory checks the contributions and the header. It reads none of the long lists of points.
func (c *ceremony[F, G1, G2]) verifyHistory(
	ctx context.Context, k *circomfile.Key, initial *snarkjs.Key[F, G1, G2], p *circomfile.PowersOfTau, limits Limits,
) (report KeyReport, err error) {
	if len(p.Contributions) == 0 {
		return report, errNoContribution
	}
	var list []circomfile.Contribution
	if report.CircuitHash, list, err = k.Ceremony(); err != nil {
		return report, err
	}
	transcripts := c.keyTranscripts(report.CircuitHash, list)
	if report.Contributions, err = verifyContributions(ctx, list, func(ctx context.Context, i int) (Receipt, error) {
		return c.keyReceipt(list, i), c.verifyKeyContribution(ctx, list[:i+1], transcripts[i], limits)
	}); err != nil {
		return report, err
	}
	return report, c.checkHeader(circomfile.KeyPoints[F, G1, G2](k), initial, list)
}

// verifyKeyContribution checks the list's last contribution against the one before it.
func (c *ceremony[F, G1, G2]) verifyKeyContribution(ctx context.Context, list []circomfile.Contribution, transcript Hash, limits Limits) error {
	last := list[len(list)-1]
	r := keyRecord[G1, G2](last)
	if err := c.checkKeyRecord(c.deltaAfter(list[:len(list)-1]), r, transcript); err != nil || last.Beacon == nil {
		return err
	}
	from, err := limits.replay(ctx, last.Beacon)
	if err == nil && c.drawDelta(from, new(F)) != r.KeyG1 {
		return errOtherBeacon
	}
	return err
}

// verifyListsWork is the progress that verifyLists makes: a check and two sums over C and over H.
func verifyListsWork(k *circomfile.Key) int { return 3 * (k.Circuit.Secret + k.Domain) }

// verifyLists compares the key's lists of points and its circuit's hash with the initial key's, which must have been checked.
func (c *ceremony[F, G1, G2]) verifyLists(
	ctx context.Context, k *circomfile.Key, initial *snarkjs.Key[F, G1, G2], p *circomfile.PowersOfTau, hash Hash,
) (oldHash bool, err error) {
	key := circomfile.KeyPoints[F, G1, G2](k)
	same := func(id int, want []byte) func(context.Context) error {
		return func(context.Context) error { return checkSame(k, id, whole(want)) }
	}
	err = runAll(ctx,
		same(circomfile.InputsSection, curve.Bytes(initial.Inputs)),
		same(circomfile.ASection, curve.Bytes(initial.A)),
		same(circomfile.B1Section, curve.Bytes(initial.B1)),
		same(circomfile.B2Section, curve.Bytes(initial.B2)),
		stage("verify C", func(ctx context.Context) error {
			return blame(circomfile.KeySectionName(circomfile.CSection), c.checkC(ctx, key, initial))
		}),
		stage("verify H", func(ctx context.Context) error {
			return blame(circomfile.KeySectionName(circomfile.HSection), c.checkH(ctx, key, p))
		}),
		stage("circuit hash", func(ctx context.Context) (err error) {
			oldHash, err = c.matchHash(ctx, initial, p, hash)
			return err
		}))
	return oldHash, err
}

func whole(data []byte) iter.Seq[[]byte] { return slices.Values([][]byte{data}) }

// compareGrain is about 100 µs of work.
const compareGrain = 1 << 20

// checkSame compares a section that no contribution changes with its expected parts.
func checkSame(k *circomfile.Key, id int, want iter.Seq[[]byte]) error {
	rest := k.Section(id)
	var differs atomic.Bool
	for part := range want {
		if len(part) > len(rest) {
			differs.Store(true)
			break
		}
		parallel.Ranges(len(part), compareGrain, func(begin, end int) {
			if !bytes.Equal(part[begin:end], rest[begin:end]) {
				differs.Store(true)
			}
		})
		rest = rest[len(part):]
	}
	if differs.Load() || len(rest) > 0 {
		return fmt.Errorf("%s is not that of this circuit and this .ptau", circomfile.KeySectionName(id))
	}
	return nil
}

func (c *ceremony[F, G1, G2]) checkC(ctx context.Context, key, initial *snarkjs.Key[F, G1, G2]) error {
	if err := c.g1.checkAt(ctx, key.C, 0); err != nil {
		return err
	}
	return c.checkDivided(ctx, initial.C, key.C, [2]G2{initial.Delta2, key.Delta2})
}

// checkH evaluates (Xⁿ - 1)·Σ (ρX)ⁱ at τ, with the key's H and with the powers. That polynomial is zero on the
// domain, and 2(ρⁿ + 1)/(ρx - 1) at each x of the coset that H is the basis of.
func (c *ceremony[F, G1, G2]) checkH(ctx context.Context, key *snarkjs.Key[F, G1, G2], p *circomfile.PowersOfTau) error {
	f, g1, n := c.Curve.Fr, c.g1.host, len(key.H)
	powers, tauG2 := circomfile.TauPoints[G1](p, circomfile.TauG1), circomfile.TauPoints[G2](p, circomfile.TauG2)[1]
	if err := c.g2.checkFinite(tauG2); err != nil {
		return blame(inPtau(circomfile.TauG2), err)
	}
	if powers[n] == powers[0] {
		return errors.New("the .ptau's τ is a point of the domain")
	}
	if err := c.g1.checkAt(ctx, key.H, 0); err != nil {
		return err
	}
	var rho, numerator F
	if err := f.SetRandomUnit(&rho); err != nil {
		return err
	}
	shift, err := snarkjs.Root(f, 2*n)
	if err != nil {
		return err
	}
	f.Add(&numerator, f.Pow(&numerator, &rho, n), &f.One)
	coset := series[F]{*f.Mul(new(F), &rho, &shift), *f.Mul(new(F), &shift, &shift)}
	byH, err := c.g1.sumOverBasis(ctx, key.H, coset, *f.Add(&numerator, &numerator, &numerator))
	if err != nil {
		return err
	}
	byPowers, err := c.g1.sumOverPowers(ctx, rho, 0, n-1, func(begin, end int) []G1 { return c.g1.Differences(powers[n+begin:n+end], powers[begin:end]) })
	if err != nil {
		return err
	}

	// That sum lacks its last term, ρⁿ⁻¹·(τ²ⁿ⁻¹ - τⁿ⁻¹). No proof needs it, so keys differ in it. But any point could
	// hide there, divided by δ, so it must have one of the three forms that snarkjs gives it. The high power is
	// paired as τ²ⁿ⁻²·τ, since the file may end before it.
	weight := *f.Pow(new(F), &rho, n-1)
	low, high, none := g1.Neg(g1.Mul(powers[n-1], weight)), g1.Mul(powers[2*n-2], weight), *new(G1)
	for _, last := range [][2]G1{
		{low, high},  // The .ptau was prepared at a power above the domain's.
		{low, none},  // It was prepared at just that power.
		{none, none}, // The key has been through Bellman's format.
	} {
		holds, err := c.Curve.PairsToOne([]G1{g1.Neg(byH), g1.Add(byPowers, last[0]), last[1]}, []G2{key.Delta2, c.g2.host.Generator, tauG2})
		if err != nil || holds {
			return err
		}
	}
	return errors.New("its points are not those of this .ptau divided by δ")
}

// matchHash requires want to be the circuit's hash, and reports whether an old version of snarkjs computed it.
func (c *ceremony[F, G1, G2]) matchHash(ctx context.Context, initial *snarkjs.Key[F, G1, G2], p *circomfile.PowersOfTau, want Hash) (isOld bool, err error) {
	for _, infinity := range []byte{0, infinityFlag} {
		if found, err := c.circuitHash(ctx, initial, p, infinity); err != nil || found == want {
			return infinity == infinityFlag, err
		}
	}
	hint := ""
	if len(initial.H) >= overrunDomain {
		hint = ", which must have the same power as the one that the key was made from"
	}
	return false, fmt.Errorf("%s: the circuit hash is not that of this circuit and this .ptau%s", circomfile.KeySectionName(circomfile.CeremonySection), hint)
}
