package gnarkfile

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/consensys/gnark/backend/groth16"

	"github.com/gnitro/gnitro/internal/curve"
)

// Proof is a proof from a file.
type Proof struct {
	groth16.Proof
	Encoding    curve.Encoding
	Commitments int
}

// DecodeProof reads a compressed or a raw proof, and checks its points.
func DecodeProof(data []byte, on curve.Info) (p Proof, err error) {
	defer recoverDamage(&err)
	c := cursor{rest: data, curve: on}
	p.Encoding = c.points(1, g1, "A").encoding
	c.points(1, g2, "B")
	c.points(1, g1, "C")
	p.Commitments = c.pointList(g1, "the commitments").count
	c.points(1, g1, "the proof of knowledge")
	if c.err != nil {
		return p, c.err
	}
	p.Proof = groth16.NewProof(on.ID)
	_, err = p.ReadFrom(bytes.NewReader(data))
	return p, err
}

// VerifyingKey is a verifying key from a file.
type VerifyingKey struct {
	groth16.VerifyingKey
	Curve               curve.Info
	Encoding            curve.Encoding
	Public, Commitments int
	// Old is set for the layout of gnark v0.10 and earlier.
	Old bool
}

// DecodeVerifyingKey takes the curve on which the points lie, since the key names none.
func DecodeVerifyingKey(data []byte) (VerifyingKey, error) {
	var failures []error
	for _, on := range curve.All {
		vk, err := DecodeVerifyingKeyOn(data, on)
		if err == nil || errors.Is(err, ErrTooOld) {
			return vk, err
		}
		failures = append(failures, fmt.Errorf("on %s, %w", on.ID, err))
	}
	return VerifyingKey{}, fmt.Errorf("it is no key of a supported curve: %w", errors.Join(failures...))
}

// DecodeVerifyingKeyOn ignores what follows the key.
func DecodeVerifyingKeyOn(data []byte, on curve.Info) (vk VerifyingKey, err error) {
	defer recoverDamage(&err)
	file, err := splitVerifyingKey(data, on)
	if err != nil {
		return vk, err
	}
	if vk = file.VerifyingKey; vk.Old {
		data = slices.Concat(file.upToK, make([]byte, 8))
	}
	vk.VerifyingKey = groth16.NewVerifyingKey(on.ID)
	if _, err = vk.ReadFrom(bytes.NewReader(data)); err == nil && vk.Old && vk.Commitments > 0 {
		return vk, errOldCommitments
	}
	return vk, err
}

// verifyingKeyFile is a key whose lengths fit its file, and whose points have yet to be decoded.
type verifyingKeyFile struct {
	VerifyingKey
	// upToK is the key's bytes to the end of the list K.
	upToK []byte
	// rest is what follows the key.
	rest []byte
}

// splitVerifyingKey also knows the layout of v0.9 and v0.10, where the list of hashed inputs is
// followed by one commitment key, with no count, even where none is used.
func splitVerifyingKey(data []byte, on curve.Info) (vk verifyingKeyFile, err error) {
	c := cursor{rest: data, curve: on}
	for _, group := range []int{g1, g1, g2, g2, g1, g2} {
		vk.Encoding = c.points(1, group, "α, β, γ and δ").encoding
	}
	wires := uint64(c.pointList(g1, "K").count)
	vk.upToK = data[:len(data)-len(c.rest)]

	const hashed = "the commitments' public inputs"
	if c.err == nil && len(c.rest) == 0 && wires > 0 {
		// Taking it for whole would drop the commitments of a key that is cut just here.
		return vk, fmt.Errorf("it ends after K, so it is cut short, or %w: gnark v0.8 or earlier wrote it. "+
			"If so, and the circuit has no commitment, append 8 zero bytes", ErrTooOld)
	}
	commitments := c.big32(hashed)
	c.repeat(commitments, func() {
		c.repeat(c.big32(hashed), func() {
			if wire := c.big64(hashed); c.err == nil && (wire == 0 || wire >= wires) {
				c.err = fmt.Errorf("a commitment names public input %d of %d", wire, wires)
			}
		})
	})
	uncounted, oldBytes := c.rest, 2*on.PointBytes(g2, vk.Encoding)
	switch keys := c.big32("the commitment keys"); {
	case keys == commitments:
		c.points(2*keys, g2, "the commitment keys")
	case c.err != nil:
	case len(uncounted) == oldBytes || len(uncounted) > oldBytes && startsOn(uncounted, "22", on):
		vk.Old, c.rest = true, uncounted[oldBytes:]
	default:
		c.err = fmt.Errorf("it has %d commitment keys for %d commitments", keys, commitments)
	}
	if c.err == nil && wires <= commitments {
		c.err = fmt.Errorf("it has %d points in K for %d commitments", wires, commitments)
	}
	if c.err != nil {
		return vk, c.err
	}
	vk.Curve, vk.Public, vk.Commitments, vk.rest = on, int(wires-commitments-1), int(commitments), c.rest
	return vk, nil
}
