package circom

import (
	"bytes"
	"context"
	"slices"

	"github.com/gnitro/gnitro/internal/ceremony/random"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/support/stages"
)

// The secrets of a contribution to the powers, in the order of a record's keys.
const (
	tau = iota
	alpha
	beta
	tauSecrets
)

var tauSecretNames = [tauSecrets]string{"τ", "α", "β"}

// recordAfter returns the record of the list's last contribution. For an empty list it returns one in which τ, α and β
// are 1. That one lacks its challenge, which takes long to hash.
func (c *ceremony[F, G1, G2]) recordAfter(list []circomfile.Contribution) circomfile.TauRecord[G1, G2] {
	if len(list) == 0 {
		one1, one2 := c.g1.host.Generator, c.g2.host.Generator
		return circomfile.TauRecord[G1, G2]{TauG1: one1, TauG2: one2, AlphaG1: one1, BetaG1: one1, BetaG2: one2}
	}
	return curve.View[circomfile.TauRecord[G1, G2]](list[len(list)-1].Record)[0]
}

// challengedRecord is recordAfter, and for an empty list also computes the first challenge of a ceremony of that power.
func (c *ceremony[F, G1, G2]) challengedRecord(ctx context.Context, list []circomfile.Contribution, power int) (r circomfile.TauRecord[G1, G2], err error) {
	if r = c.recordAfter(list); len(list) == 0 {
		r.NextChallenge, err = c.firstChallenge(ctx, power)
	}
	return r, err
}

// firstChallenge hashes the empty hash and the points of a file with no contribution. It reports its own progress.
func (c *ceremony[F, G1, G2]) firstChallenge(ctx context.Context, power int) (Hash, error) {
	blank := sumWith(newHasher())
	h, sections := newHasher(blank[:]), c.sections(nil, c.recordAfter(nil))
	ctx = stages.Count(ctx, countPowers(sections, power))
	err := stages.Run(ctx, "first challenge", func() error {
		for _, s := range sections {
			if err := repeat(ctx, s.encodeBytes(s.generator()), s.id().Points(power), func(data []byte) error {
				stages.Advance(ctx, len(data)/len(s.generator()))
				_, err := h.Write(data)
				return err
			}); err != nil {
				return err
			}
		}
		return nil
	})
	return sumWith(h), err
}

// repeat hands so many copies of a point to take, in chunks.
func repeat(ctx context.Context, point []byte, count int, take func([]byte) error) error {
	copies := bytes.Repeat(point, min(count, hashChunkPoints))
	for begin, end := range chunks(count, hashChunkPoints) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := take(copies[:(end-begin)*len(point)]); err != nil {
			return err
		}
	}
	return nil
}

func countPowers[F comparable](sections []section[F], power int) (points int) {
	for _, s := range sections {
		points += s.id().Points(power)
	}
	return points
}

// drawTauRecord draws the secrets, and returns the record of a contribution with them. Its hashes are left unset.
func (c *ceremony[F, G1, G2]) drawTauRecord(from *random.Generator, secrets []F, before circomfile.TauRecord[G1, G2]) (r circomfile.TauRecord[G1, G2]) {
	g1, g2 := c.g1.host, c.g2.host
	for i := range secrets {
		random.Scalar(from, c.Curve.Fr, &secrets[i])
	}
	for i := range secrets {
		r.KeysG1[i] = c.drawPair(from, &secrets[i])
		r.KeysG2[i] = g2.MulSecret(c.challengePoint(c.tauTranscript(i, before.NextChallenge, r.KeysG1[i])), &secrets[i])
	}
	r.TauG1, r.TauG2 = g1.MulSecret(before.TauG1, &secrets[tau]), g2.MulSecret(before.TauG2, &secrets[tau])
	r.AlphaG1 = g1.MulSecret(before.AlphaG1, &secrets[alpha])
	r.BetaG1, r.BetaG2 = g1.MulSecret(before.BetaG1, &secrets[beta]), g2.MulSecret(before.BetaG2, &secrets[beta])
	return r
}

func (c *ceremony[F, G1, G2]) tauTranscript(secret int, challenge Hash, pair [2]G1) Hash {
	return sumWith(newHasher([]byte{byte(secret)}, challenge[:], c.g1.encode(pair[:]...)))
}

// responseHash finishes the hash that a contributor publishes. Only the last record's saved state can be compared with
// the file. A change to an earlier one gives that contribution another hash, which its author will then miss.
func (c *ceremony[F, G1, G2]) responseHash(r circomfile.TauRecord[G1, G2]) (Hash, error) {
	h, err := restoreHasher(r.Response)
	if err != nil {
		return Hash{}, err
	}
	return sumWith(h, c.g1.encode(keysG1(r)...), c.g2.encode(r.KeysG2[:]...)), nil
}

func keysG1[G1, G2 comparable](r circomfile.TauRecord[G1, G2]) []G1 {
	return slices.Concat(r.KeysG1[tau][:], r.KeysG1[alpha][:], r.KeysG1[beta][:])
}

func (c *ceremony[F, G1, G2]) checkTauPoints(r circomfile.TauRecord[G1, G2]) error {
	return c.checkFinite(append([]G1{r.TauG1, r.AlphaG1, r.BetaG1}, keysG1(r)...), append([]G2{r.TauG2, r.BetaG2}, r.KeysG2[:]...))
}

// checkTauRecord requires r to multiply the previous record's points by factors that its author knew.
func (c *ceremony[F, G1, G2]) checkTauRecord(before, r circomfile.TauRecord[G1, G2]) (err error) {
	if err := c.checkTauPoints(r); err != nil {
		return err
	}
	var x [tauSecrets]factor[G1, G2]
	for i, step := range [tauSecrets][2]G1{{before.TauG1, r.TauG1}, {before.AlphaG1, r.AlphaG1}, {before.BetaG1, r.BetaG1}} {
		transcript := c.tauTranscript(i, before.NextChallenge, r.KeysG1[i])
		if x[i], err = c.checkKnowledge(tauSecretNames[i], r.KeysG1[i], r.KeysG2[i], transcript); err != nil {
			return err
		}
		if err := c.checkStepG1(x[i], step[0], step[1]); err != nil {
			return err
		}
	}
	if err := c.checkStepG2(x[tau], before.TauG2, r.TauG2); err != nil {
		return err
	}
	return c.checkStepG2(x[beta], before.BetaG2, r.BetaG2)
}

// verifyTauContribution checks the file's contribution i against the one before it.
func (c *ceremony[F, G1, G2]) verifyTauContribution(ctx context.Context, p *circomfile.PowersOfTau, i int, limits Limits) (Receipt, error) {
	receipt, r := Receipt{Contribution: p.Contributions[i], Index: i}, c.recordAfter(p.Contributions[:i+1])
	before, err := c.challengedRecord(ctx, p.Contributions[:i], p.CeremonyPower)
	if err != nil {
		return receipt, err
	}
	if err := c.checkTauRecord(before, r); err != nil {
		return receipt, err
	}
	if receipt.Beacon != nil {
		from, err := limits.replay(ctx, receipt.Beacon)
		if err != nil {
			return receipt, err
		}
		if want := c.drawTauRecord(from, make([]F, tauSecrets), before); want.KeysG1 != r.KeysG1 {
			return receipt, errOtherBeacon
		}
	}
	receipt.Hash, err = c.responseHash(r)
	return receipt, err
}
