package circom

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/gnitro/gnitro/internal/ceremony/random"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/groth16/snarkjs"
	"github.com/gnitro/gnitro/internal/support/stages"
)

// The secrets of a contribution to a key.
const (
	delta = iota
	deltaInverse
	keySecrets
)

func (c *ceremony[F, G1, G2]) ContributeToKey(ctx context.Context, to io.Writer, k *circomfile.Key, by Contributor) (Receipt, error) {
	circuitHash, list, err := k.Ceremony()
	if err != nil {
		return Receipt{}, err
	}
	before := circomfile.KeyPoints[F, G1, G2](k)
	if err := c.checkDelta(before, list); err != nil {
		return Receipt{}, err
	}
	from, err := by.generator(ctx)
	if err != nil {
		return Receipt{}, err
	}
	secrets := make([]F, keySecrets)
	defer clear(secrets)
	var r circomfile.KeyRecord[G1, G2]
	r.KeyG1 = c.drawDelta(from, &secrets[delta])
	from.Wipe()
	c.Curve.Fr.Inverse(&secrets[deltaInverse], &secrets[delta])

	after := *before
	after.Delta1, after.Delta2 = c.g1.host.MulSecret(before.Delta1, &secrets[delta]), c.g2.host.MulSecret(before.Delta2, &secrets[delta])
	r.Delta = after.Delta1
	r.Transcript = c.keyTranscripts(circuitHash, append(slices.Clip(list), entry(&by, r)))[len(list)]
	r.KeyG2 = c.g2.host.MulSecret(c.challengePoint(r.Transcript), &secrets[delta])

	list = append(slices.Clip(list), entry(&by, r))
	if err := c.checkKeyRecord(before.Delta1, r, r.Transcript); err != nil {
		return Receipt{}, blame("the new contribution", err)
	}
	if err := c.checkDelta(&after, list); err != nil {
		return Receipt{}, blame("the new contribution", err)
	}
	w := circomfile.NewKeyWriter(to, c.Curve, &after, k.Circuit.Wires, k.Circuit.Public, k.Domain)
	if err := c.writeDivided(ctx, w, k, [2]G2{before.Delta2, after.Delta2}, &secrets[deltaInverse]); err != nil {
		return Receipt{}, err
	}
	return c.keyReceipt(list, len(list)-1), w.KeyContributions(circuitHash, list)
}

// drawDelta sets x to a contribution's factor, and returns the pair of its proof.
func (c *ceremony[F, G1, G2]) drawDelta(from *random.Generator, x *F) [2]G1 {
	random.Scalar(from, c.Curve.Fr, x)
	return c.drawPair(from, x)
}

// writeDivided writes sections 3 to 9. It divides C and H by a factor while it copies the others. deltas are δ
// before and after that.
func (c *ceremony[F, G1, G2]) writeDivided(ctx context.Context, w *circomfile.Writer, k *circomfile.Key, deltas [2]G2, inverse *F) error {
	divided := []int{circomfile.CSection, circomfile.HSection}
	jobs, counts := []job(nil), map[int]int{}
	for _, id := range divided {
		points := curve.View[G1](k.Section(id))
		for begin, end := range chunks(len(points), chunkPoints) {
			counts[id]++
			jobs = append(jobs, func(ctx context.Context) ([]byte, error) {
				if err := c.g1.checkAt(ctx, points[begin:end], begin); err != nil {
					return nil, blame(circomfile.KeySectionName(id), err)
				}
				return c.divide(ctx, points[begin:end], deltas, inverse)
			})
		}
	}
	results := startQueue(stages.Count(ctx, contributePasses*(k.Circuit.Secret+k.Domain)), jobs...)
	defer results.stop()

	if err := stages.Run(ctx, "copy", func() error {
		for id := circomfile.InputsSection; id < circomfile.CSection; id++ {
			if err := copySection(ctx, w, k, id); err != nil {
				return err
			}
		}
		return nil
	}); err != nil {
		return err
	}
	return stages.Run(ctx, "C and H", func() error {
		for _, id := range divided {
			w.StartSection(id, len(k.Section(id)))
			if err := results.take(counts[id], w.Append); err != nil {
				return err
			}
		}
		return nil
	})
}

// copyBytes take a disk about 0.1 s to write, which a cancellation waits for.
const copyBytes = 64 << 20

func copySection(ctx context.Context, w *circomfile.Writer, k *circomfile.Key, id int) error {
	w.StartSection(id, len(k.Section(id)))
	for part := range slices.Chunk(k.Section(id), copyBytes) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := w.Append(part); err != nil {
			return err
		}
	}
	return w.Err()
}

// divide multiplies a chunk by the inverse of the contribution's factor, and verifies the result.
func (c *ceremony[F, G1, G2]) divide(ctx context.Context, points []G1, deltas [2]G2, inverse *F) ([]byte, error) {
	result, err := c.g1.scaled(ctx, points, inverse, &c.Curve.Fr.One)
	if err != nil {
		return nil, err
	}
	if err = c.checkDivided(ctx, points, result, deltas); errors.Is(err, errNotDivided) {
		return nil, ErrFault
	}
	return curve.Bytes(result), err
}

var errNotDivided = errors.New("its points are not those of the initial key divided by δ")

// checkDivided tests a random combination of before[i]·deltas[0] = after[i]·deltas[1].
func (c *ceremony[F, G1, G2]) checkDivided(ctx context.Context, before, after []G1, deltas [2]G2) error {
	sums, err := c.g1.Combine(ctx, before, after)
	if err != nil {
		return err
	}
	// The sums are at infinity where no constraint has any of these wires, and the equation holds for that too.
	if holds, err := c.Curve.PairsToOne([]G1{sums[0], c.g1.host.Neg(sums[1])}, deltas[:]); err != nil || holds {
		return err
	}
	return errNotDivided
}

func keyRecord[G1, G2 comparable](c circomfile.Contribution) circomfile.KeyRecord[G1, G2] {
	return curve.View[circomfile.KeyRecord[G1, G2]](c.Record)[0]
}

// deltaAfter returns δ in G1 after some contributions.
func (c *ceremony[F, G1, G2]) deltaAfter(list []circomfile.Contribution) G1 {
	if len(list) == 0 {
		return c.g1.host.Generator
	}
	return keyRecord[G1, G2](list[len(list)-1]).Delta
}

// checkDelta requires the header to have the δ that the contributions lead to, in both groups.
func (c *ceremony[F, G1, G2]) checkDelta(key *snarkjs.Key[F, G1, G2], list []circomfile.Contribution) error {
	header := circomfile.KeySectionName(circomfile.HeaderSection)
	if err := c.checkFinite([]G1{key.Delta1}, []G2{key.Delta2}); err != nil {
		return blame(header+": δ", err)
	}
	if key.Delta1 != c.deltaAfter(list) {
		if len(list) == 0 {
			return fmt.Errorf("%s: δ is not 1, and there is no contribution: the key does not come from a ceremony", header)
		}
		return fmt.Errorf("%s: δ is not that of %s, which is the last", header, list[len(list)-1].Title(len(list)-1))
	}
	return c.requireRatio([2]G1{c.g1.host.Generator, key.Delta1}, [2]G2{c.g2.host.Generator, key.Delta2}, "%s: δ differs between G1 and G2", header)
}

func (c *ceremony[F, G1, G2]) encodeKeyRecord(r circomfile.KeyRecord[G1, G2]) []byte {
	return slices.Concat(c.g1.encode(r.Delta, r.KeyG1[0], r.KeyG1[1]), c.g2.encode(r.KeyG2), r.Transcript[:])
}

// keyTranscripts returns the transcript that each contribution must have. It hashes the circuit's hash, the earlier
// records, and the contribution's own pair of points in G1.
func (c *ceremony[F, G1, G2]) keyTranscripts(circuitHash Hash, list []circomfile.Contribution) (transcripts []Hash) {
	h := newHasher(circuitHash[:])
	for _, contribution := range list {
		r := keyRecord[G1, G2](contribution)
		transcripts = append(transcripts, sumWith(h, c.g1.encode(r.KeyG1[:]...)))
		h.Write(c.encodeKeyRecord(r))
	}
	return transcripts
}

func (c *ceremony[F, G1, G2]) keyReceipt(list []circomfile.Contribution, i int) Receipt {
	return Receipt{list[i], i, sumWith(newHasher(c.encodeKeyRecord(keyRecord[G1, G2](list[i]))))}
}

// checkKeyRecord requires r to multiply the previous δ by a factor that its author knew.
func (c *ceremony[F, G1, G2]) checkKeyRecord(before G1, r circomfile.KeyRecord[G1, G2], transcript Hash) error {
	if err := c.checkFinite([]G1{r.Delta, r.KeyG1[0], r.KeyG1[1]}, []G2{r.KeyG2}); err != nil {
		return err
	}
	if r.Transcript != transcript {
		return errors.New("its transcript is not the hash of the circuit and the contributions before it")
	}
	x, err := c.checkKnowledge("δ", r.KeyG1, r.KeyG2, transcript)
	if err != nil {
		return err
	}
	return c.checkStepG1(x, before, r.Delta)
}
