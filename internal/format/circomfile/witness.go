package circomfile

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/witness"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format/jsonwitness"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

// Values is the content of a .wtns file: little-endian integers, one for each wire.
type Values struct {
	Curve curve.Info
	data  []byte
	// public counts the constant one and the public inputs, once Fit has passed.
	public int
}

// Len is the number of values.
func (v Values) Len() int { return len(v.data) / scalarBytes }

// SplitWitness finds the values in a .wtns file.
func SplitWitness(data []byte) (v Values, err error) {
	file, err := split(data, "wtns", 2, "header", "values")
	if err != nil {
		return v, err
	}
	header, values := file.cursor(1), file.cursor(2)
	v.Curve = header.scalars()
	count := header.u32()
	if header.err != nil {
		return v, header.err
	}
	v.data = values.all(int(count), scalarBytes)
	return v, values.err
}

// ParseArray reads a JSON array of a circuit's wires, and stops once there are too many.
func ParseArray(data []byte, of *circuit.Summary) (v Values, err error) {
	// Each value takes a digit and a comma. With room for all, growing leaves no copy behind.
	v = Values{Curve: of.Curve, data: make([]byte, 0, min(of.Wires, len(data)/2)*scalarBytes)}
	err = jsonwitness.WalkArray(data, func(i int, text string) error {
		if i == of.Wires {
			return fmt.Errorf("it has over %d values", of.Wires)
		}
		value, err := jsonwitness.ParseInteger(text, of.Curve.Scalar.Modulus)
		if err != nil {
			return fmt.Errorf("value %d %w", i, err)
		}
		v.data = append(v.data, make([]byte, scalarBytes)...)
		slices.Reverse(value.FillBytes(v.data[i*scalarBytes:]))
		return nil
	})
	return v, err
}

// Wipe clears values from ParseArray.
func (v Values) Wipe() { clear(v.data) }

// Fit fails unless the values can be a circuit's wires. It comes before Witness and DecodeWires.
func (v *Values) Fit(of *circuit.Summary) error {
	switch {
	case v.Curve.ID != of.Curve.ID:
		return fmt.Errorf("it is in the field of %s, and the circuit is on %s", v.Curve.ID, of.Curve.ID)
	case v.Len() != of.Wires:
		return fmt.Errorf("it has %d values, and the circuit has %d wires", v.Len(), of.Wires)
	case !bytes.Equal(v.data[:scalarBytes], append([]byte{1}, make([]byte, scalarBytes-1)...)):
		return errors.New("its first value is not the constant 1")
	}
	v.public = of.Public
	return nil
}

// DecodeWires writes the values to wires.
func DecodeWires[F comparable](wires []F, f *curve.Field[F], v Values) error {
	return convert(f, wires, v, 0)
}

// Witness returns every wire but the constant one.
func (v Values) Witness() (witness.Witness, error) {
	if v.Curve.ID == ecc.BN254 {
		return decodeWitness(curve.BN254.Fr, v)
	}
	return decodeWitness(curve.BLS12381.Fr, v)
}

func decodeWitness[F comparable](f *curve.Field[F], v Values) (witness.Witness, error) {
	w, elements, err := newWitness(f, v.Len(), v.public)
	if err != nil {
		return nil, err
	}
	if err := convert(f, elements, v, 1); err != nil {
		return nil, err
	}
	return w, nil
}

// WitnessOf returns a copy of every wire but the constant one, which public counts.
func WitnessOf[F comparable](f *curve.Field[F], wires []F, public int) (witness.Witness, error) {
	w, elements, err := newWitness(f, len(wires), public)
	if err == nil {
		parallel.Copy(elements, wires[1:])
	}
	return w, err
}

// newWitness returns a witness of zeros, and its elements. Both counts include the constant one, and the witness does not.
func newWitness[F comparable](f *curve.Field[F], wires, public int) (witness.Witness, []F, error) {
	w, err := witness.New(f.Modulus)
	if err != nil {
		return nil, nil, err
	}
	// Fill would take a channel send for each value. Given none, it makes the vector and says that it is unfilled.
	none := make(chan any)
	close(none)
	_ = w.Fill(public-1, wires-public, none)
	elements, _ := f.Values(w.Vector())
	if len(elements) != wires-1 {
		return nil, nil, fmt.Errorf("this version of gnark made a witness of %d values in place of %d", len(elements), wires-1)
	}
	return w, elements, nil
}

// grain is the number of values or points that one goroutine takes at a time: enough to hide its start.
const grain = 1 << 14

func convert[F comparable](f *curve.Field[F], elements []F, v Values, first int) error {
	var unreduced atomic.Int64
	n := newNumbers(f)
	parallel.Ranges(len(elements), grain, func(begin, end int) {
		for i := begin; i < end; i++ {
			if !n.plain(&elements[i], v.data[(first+i)*scalarBytes:]) {
				unreduced.Store(int64(first + i + 1))
			}
		}
	})
	if i := unreduced.Load(); i > 0 {
		return fmt.Errorf("%w: value %d is not below the field's modulus", witness.ErrInvalidWitness, i-1)
	}
	return nil
}
