package circom

import (
	"context"
	"errors"
	"fmt"

	"github.com/gnitro/gnitro/internal/ceremony/random"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/support/stages"
)

// A contributor proves knowledge of a factor x with a pair (S, x·S) in G1 and a point x·R in G2. S is random, and R is
// drawn from a hash of the ceremony so far and of the pair, so the proof holds at no other place in any ceremony.

// generator returns the source of the contributor's secrets, which the caller wipes.
func (by *Contributor) generator(ctx context.Context) (g *random.Generator, err error) {
	if by.Beacon == nil {
		return random.New(by.Entropy), nil
	}
	err = stages.Run(ctx, "beacon", func() error {
		g, err = random.FromBeacon(ctx, by.Beacon.Value, by.Beacon.Exponent)
		return err
	})
	return g, err
}

// entry returns a record as the contributor's entry in a file's list.
func entry[R comparable](by *Contributor, record R) circomfile.Contribution {
	return circomfile.Contribution{Record: curve.Bytes([]R{record}), Name: circomfile.CutName(by.Name), Beacon: by.Beacon}
}

// replay returns the source of a beacon's secrets, which are public.
func (l Limits) replay(ctx context.Context, b *circomfile.Beacon) (*random.Generator, error) {
	if b.Exponent > l.BeaconExponent {
		return nil, fmt.Errorf("%w: 2^%d, and the limit is 2^%d", ErrLongBeacon, b.Exponent, l.BeaconExponent)
	}
	return random.FromBeacon(ctx, b.Value, b.Exponent)
}

var errOtherBeacon = errors.New("its secrets are not those of its beacon")

// drawPair returns S and x·S.
func (c *ceremony[F, G1, G2]) drawPair(from *random.Generator, x *F) [2]G1 {
	s := c.g1.draw(from)
	return [2]G1{s, c.g1.host.MulSecret(s, x)}
}

// challengePoint returns R.
func (c *ceremony[F, G1, G2]) challengePoint(transcript Hash) G2 {
	return c.g2.draw(random.FromSeed(transcript[:]))
}

// factor is a secret x, known by its effect on a point of each group.
type factor[G1, G2 comparable] struct {
	name string
	inG1 [2]G1
	inG2 [2]G2
}

// checkKnowledge returns the factor that a proof is for. The proof's points must have been checked.
func (c *ceremony[F, G1, G2]) checkKnowledge(name string, pair [2]G1, xR G2, transcript Hash) (factor[G1, G2], error) {
	x := factor[G1, G2]{name, pair, [2]G2{c.challengePoint(transcript), xR}}
	if pair[0] == pair[1] {
		return x, fmt.Errorf("it multiplies %s by 1", name)
	}
	return x, c.requireRatio(x.inG1, x.inG2, "its proof of knowledge of %s is invalid, or for another place in a ceremony", name)
}

// checkStepG1 requires after to be x·before.
func (c *ceremony[F, G1, G2]) checkStepG1(x factor[G1, G2], before, after G1) error {
	return c.requireRatio([2]G1{before, after}, x.inG2, "its %s in G1 does not follow from the previous one", x.name)
}

// checkStepG2 requires after to be x·before.
func (c *ceremony[F, G1, G2]) checkStepG2(x factor[G1, G2], before, after G2) error {
	return c.requireRatio(x.inG1, [2]G2{before, after}, "its %s in G2 does not follow from the previous one", x.name)
}

// requireRatio fails with the given message unless both pairs have the same ratio.
func (c *ceremony[F, G1, G2]) requireRatio(a [2]G1, b [2]G2, format string, args ...any) error {
	if same, err := c.SameRatio(a[0], a[1], b[0], b[1]); err != nil || same {
		return err
	}
	return fmt.Errorf(format, args...)
}
