package gnarkfile

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/consensys/gnark/backend/witness"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
)

// DecodeFullWitness reads the binary form. It trusts the circuit's count of public inputs over the
// data's, since a wrong one there would publish secrets.
func DecodeFullWitness(data []byte, of *circuit.Summary) (w witness.Witness, err error) {
	h, err := SplitWitness(data)
	if err != nil {
		return nil, err
	}
	if w, err = h.decode(data, of.Curve); err != nil {
		return nil, err
	}
	if err = of.CheckInputs(h.Public + h.Secret); err == nil && h.Public != of.Public-1 {
		err = fmt.Errorf("%w: it marks %d values as public, and the circuit has %d", witness.ErrInvalidWitness, h.Public, of.Public-1)
	}
	if err != nil {
		return nil, err
	}
	return w, nil
}

// DecodePublicWitness reads a public witness, or the public part of a full one, in binary form.
func DecodePublicWitness(data []byte, on curve.Info) (witness.Witness, error) {
	h, err := SplitWitness(data)
	if err != nil {
		return nil, err
	}
	w, err := h.decode(data, on)
	if err != nil {
		return nil, err
	}
	return w.Public()
}

// NewPublicWitness takes the inputs as big-endian numbers.
func NewPublicWitness(values []byte, on curve.Info) (witness.Witness, error) {
	count := uint32(len(values) / on.Scalar.Bytes())
	header := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(nil, uint64(count)<<32), count) // None is secret.
	return DecodePublicWitness(append(header, values...), on)
}

// ErrNoWitness is the error for a file of another kind.
var ErrNoWitness = errors.New("it does not start as a binary witness does, with public, secret and total counts")

// WitnessHeader is the counts in a binary witness, and the size of all its values.
type WitnessHeader struct{ Public, Secret, Bytes int }

// SplitWitness reads the header.
func SplitWitness(data []byte) (WitnessHeader, error) {
	c := cursor{rest: data}
	public, secret, values := c.big32("its header"), c.big32("its header"), c.big32("its header")
	if c.err == nil && public+secret != values {
		c.err = ErrNoWitness
	}
	return WitnessHeader{int(public), int(secret), len(c.rest)}, c.err
}

func (h WitnessHeader) decode(data []byte, on curve.Info) (witness.Witness, error) {
	if values := h.Public + h.Secret; h.Bytes != values*on.Scalar.Bytes() {
		return nil, fmt.Errorf("its %d values take %d bytes on %s, and it has %d: it is cut short or on another curve",
			values, values*on.Scalar.Bytes(), on.ID, h.Bytes)
	}
	w, err := witness.New(on.Scalar.Modulus)
	if err != nil {
		return nil, err
	}
	if err := w.UnmarshalBinary(data); err != nil {
		return nil, fmt.Errorf("a value is not below the modulus of %s, so it is damaged or on another curve", on.ID)
	}
	return w, nil
}
