// Package gnarkfile reads and writes gnark's binary files. Its errors name the file and the cause,
// where gnark's readers would panic or exhaust memory on a file of the wrong kind.
package gnarkfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"reflect"

	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"

	"github.com/gnitro/gnitro/internal/curve"
)

// read hands a file's content to decode, and turns its panics into errors.
func read[T any](path, kind string, decode func([]byte) (T, error)) (result T, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return result, fmt.Errorf("read the %s: %w", kind, err)
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("it is damaged: %v", cause)
		}
		if err != nil {
			err = fmt.Errorf("read %s as a gnark %s: %w", path, kind, err)
		}
	}()
	if len(data) == 0 {
		return result, errors.New("it is empty")
	}
	return decode(data)
}

// ReadWitness reads a full or a public witness in binary form.
func ReadWitness(path string, on curve.Info) (witness.Witness, error) {
	return read(path, "witness", func(data []byte) (witness.Witness, error) {
		c := cursor{rest: data}
		public, secret, values := c.big32("its header"), c.big32("its header"), c.big32("its header")
		if c.err == nil && public+secret != values {
			return nil, errors.New("it does not start as a binary witness does, with public, secret and total counts")
		}
		c.take(values, on.Scalar.Bytes(), "its values")
		if c.err == nil && len(c.rest) > 0 {
			return nil, fmt.Errorf("%d bytes follow its %d values on %s", len(c.rest), values, on.ID)
		}
		w, err := witness.New(on.Scalar.Modulus)
		if err := cmp.Or(c.err, err); err != nil {
			return nil, err
		}
		return w, w.UnmarshalBinary(data)
	})
}

// Length is the number of values in a witness.
func Length(w witness.Witness) int { return reflect.ValueOf(w.Vector()).Len() }

// ReadProof reads a compressed or a raw proof.
func ReadProof(path string, on curve.Info) (groth16.Proof, error) {
	return read(path, "proof", func(data []byte) (groth16.Proof, error) {
		c := cursor{rest: data, curve: on}
		c.points(1, g1, "A")
		c.points(1, g2, "B")
		c.points(1, g1, "C")
		c.pointList(g1, "the commitments")
		c.points(1, g1, "the proof of knowledge")
		if c.err != nil {
			return nil, c.err
		}
		proof := groth16.NewProof(on.ID)
		_, err := proof.ReadFrom(bytes.NewReader(data))
		return proof, err
	})
}

// ReadVerifyingKey reads a compressed or a raw key. Such a file names no curve, so the curve is the
// one on which its points lie.
func ReadVerifyingKey(path string) (vk groth16.VerifyingKey, on curve.Info, err error) {
	vk, err = read(path, "verifying key", func(data []byte) (groth16.VerifyingKey, error) {
		var failures []error
		for _, on = range curve.All {
			vk, err := decodeVerifyingKey(data, on)
			if err == nil {
				return vk, nil
			}
			failures = append(failures, fmt.Errorf("on %s, %w", on.ID, err))
		}
		return nil, fmt.Errorf("it is no key of a supported curve: %w", errors.Join(failures...))
	})
	return vk, on, err
}

func decodeVerifyingKey(data []byte, on curve.Info) (groth16.VerifyingKey, error) {
	c := cursor{rest: data, curve: on}
	for _, group := range []int{g1, g1, g2, g2, g1, g2} {
		c.points(1, group, "α, β, γ and δ")
	}
	wires := c.pointList(g1, "K")
	const hashed = "the commitments' public inputs"
	commitments := c.big32(hashed)
	c.repeat(commitments, func() {
		c.repeat(c.big32(hashed), func() {
			if wire := c.big64(hashed); c.err == nil && (wire == 0 || wire >= wires) {
				c.err = fmt.Errorf("a commitment names public input %d of %d", wire, wires)
			}
		})
	})
	c.points(2*c.big32("the commitment keys"), g2, "the commitment keys")
	if c.err == nil && wires <= commitments {
		c.err = fmt.Errorf("it has %d points in K for %d commitments", wires, commitments)
	}
	if c.err != nil {
		return nil, c.err
	}
	vk := groth16.NewVerifyingKey(on.ID)
	_, err := vk.ReadFrom(bytes.NewReader(data))
	return vk, err
}
