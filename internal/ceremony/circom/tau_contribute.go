package circom

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/support/output"
	"github.com/gnitro/gnitro/internal/support/stages"
)

func (c *ceremony[F, G1, G2]) NewPowers(ctx context.Context, to io.Writer, power int) (Hash, error) {
	challenge := startQueue(ctx, func(ctx context.Context) ([]byte, error) {
		hash, err := c.firstChallenge(ctx, power)
		return hash[:], err
	})
	defer challenge.stop()

	w := circomfile.NewTauWriter(to, c.Curve.Info, power, false)
	for _, s := range c.sections(nil, c.recordAfter(nil)) {
		c.startSection(w, s.id(), power)
		if err := repeat(ctx, s.generator(), s.id().Points(power), w.Append); err != nil {
			return Hash{}, err
		}
	}
	hash, err := challenge.next()
	if err != nil {
		return Hash{}, err
	}
	return Hash(hash), w.TauContributions(nil)
}

func (c *ceremony[F, G1, G2]) startSection(w *circomfile.Writer, s circomfile.TauSection, power int) {
	w.StartSection(int(s), s.Points(power)*s.PointBytes(c.Curve.Info))
}

func (c *ceremony[F, G1, G2]) ContributeToPowers(ctx context.Context, to io.Writer, p *circomfile.PowersOfTau, by Contributor) (Receipt, error) {
	before, err := c.recordToExtend(ctx, p)
	if err != nil {
		return Receipt{}, err
	}
	from, err := by.generator(ctx)
	if err != nil {
		return Receipt{}, err
	}
	secrets := make([]F, tauSecrets)
	defer clear(secrets)
	r := c.drawTauRecord(from, secrets, before)
	from.Wipe()
	if err := c.checkTauRecord(before, r); err != nil {
		return Receipt{}, blame("the new contribution", err)
	}

	// The response hashes the new points compressed. The next challenge hashes the response, and then the points again.
	old, file := c.sections(p, before), output.Rereadable(to)
	ctx = stages.Count(ctx, (contributePasses+1)*countPowers(old, p.Power))
	w, response := circomfile.NewTauWriter(file, p.Curve, p.Power, false), newHasher(before.NextChallenge[:])
	offsets, err := c.writeContribution(ctx, w, response, p.Power, old, c.sections(p, r), secrets)
	if clear(secrets); err != nil {
		return Receipt{}, err
	}
	if r.Response, err = saveHasher(response); err != nil {
		return Receipt{}, err
	}
	receipt := Receipt{Index: len(p.Contributions)}
	if receipt.Hash, err = c.responseHash(r); err != nil {
		return Receipt{}, err
	}
	if r.NextChallenge, err = c.challengeOfWritten(ctx, receipt.Hash, old, p.Power, file, offsets); err != nil {
		return Receipt{}, err
	}
	receipt.Contribution = entry(&by, r)
	return receipt, w.TauContributions(append(slices.Clip(p.Contributions), receipt.Contribution))
}

// recordToExtend returns the file's last record, once it is safe to multiply its points by secrets.
func (c *ceremony[F, G1, G2]) recordToExtend(ctx context.Context, p *circomfile.PowersOfTau) (circomfile.TauRecord[G1, G2], error) {
	r := c.recordAfter(p.Contributions)
	if p.Power != p.CeremonyPower {
		return r, fmt.Errorf("it is truncated to power %d from a ceremony of power %d, and only a whole file takes contributions", p.Power, p.CeremonyPower)
	}
	if last := len(p.Contributions) - 1; last >= 0 {
		if err := c.checkTauPoints(r); err != nil {
			return r, blame(p.Contributions[last].Title(last), err)
		}
	}
	for _, s := range c.sections(p, r) {
		if err := s.checkStart(); err != nil {
			return r, err
		}
	}
	return c.challengedRecord(ctx, p.Contributions, p.Power)
}

// writeContribution writes the sections after a contribution, adds them to its response, and returns their offsets.
func (c *ceremony[F, G1, G2]) writeContribution(
	ctx context.Context, w *circomfile.Writer, response hasher, power int, before, after []section[F], secrets []F,
) (offsets []int64, err error) {
	var jobs []job
	for i, first := range []*F{&c.Curve.Fr.One, &c.Curve.Fr.One, &secrets[alpha], &secrets[beta], &secrets[beta]} {
		for begin, end := range chunks(before[i].id().Points(power), chunkPoints) {
			jobs = append(jobs, func(ctx context.Context) ([]byte, error) {
				return before[i].contribute(ctx, after[i], begin, end, first, &secrets[tau])
			})
		}
	}
	results := startQueue(ctx, jobs...)
	defer results.stop()
	for _, s := range after {
		c.startSection(w, s.id(), power)
		offsets = append(offsets, w.Offset())
		if err := stages.Run(ctx, s.id().Name(), func() error { return writePowers(w, response, s, power, results) }); err != nil {
			return nil, err
		}
	}
	return offsets, nil
}

// snarkjsPieceBytes bounds the points that snarkjs adds to a response at once. The saved state of that hash has stale
// bytes in its buffer, which depend on where the pieces end.
const snarkjsPieceBytes = 1 << 20

func writePowers[F comparable](w *circomfile.Writer, response hasher, s section[F], power int, results *queue) error {
	size := len(s.generator())
	piece := snarkjsPieceBytes / size * (size / 2)
	var compressed bytes.Buffer
	for range chunks(s.id().Points(power), chunkPoints) {
		points, err := results.next()
		if err != nil {
			return err
		}
		if err := w.Append(points); err != nil {
			return err
		}
		for compressed.Write(s.compressBytes(points)); compressed.Len() >= piece; {
			response.Write(compressed.Next(piece))
		}
	}
	_, err := compressed.WriteTo(response)
	return err
}

func (c *ceremony[F, G1, G2]) challengeOfWritten(
	ctx context.Context, response Hash, sections []section[F], power int, file output.Rereader, offsets []int64,
) (Hash, error) {
	written, err := file.Written()
	if err != nil {
		return Hash{}, err
	}
	return nextChallenge(ctx, response, sections, power, func(i, begin, end int) ([]byte, error) {
		points := make([]byte, end-begin)
		_, err := written.ReadAt(points, offsets[i]+int64(begin))
		return points, err
	})
}

// nextChallenge hashes a response and the sections. read returns a range of the bytes of sections[i].
func nextChallenge[F comparable](
	ctx context.Context, response Hash, sections []section[F], power int, read func(i, begin, end int) ([]byte, error),
) (challenge Hash, err error) {
	jobs := []job{ready(response[:])}
	for i, s := range sections {
		size := len(s.generator())
		for begin, end := range chunks(s.id().Points(power), hashChunkPoints) {
			jobs = append(jobs, func(ctx context.Context) ([]byte, error) {
				defer stages.Advance(ctx, end-begin)
				points, err := read(i, begin*size, end*size)
				return s.encodeBytes(points), err
			})
		}
	}
	err = stages.Run(ctx, "next challenge", func() (err error) {
		challenge, err = hashAll(ctx, jobs)
		return err
	})
	return challenge, err
}
