package circomfile

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/witness"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/jsonwitness"
	"github.com/gnitro/gnitro/internal/parallel"
)

// Values is the content of a .wtns file: little-endian integers, one for each wire.
type Values struct {
	Curve curve.Info
	data  []byte
}

// Len is the number of values.
func (v Values) Len() int { return len(v.data) / scalarBytes }

// SplitWitness finds the values in a .wtns file.
func SplitWitness(data []byte) (v Values, err error) {
	file, err := split(data, WitnessKind, 2, "header", "values")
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

// parseArray reads a JSON array of integers, and stops once there are more than most.
func parseArray(data []byte, on curve.Info, most int) (v Values, err error) {
	v.Curve = on
	err = jsonwitness.Walk(data, func(name, text string) error {
		if name != strconv.Itoa(v.Len()) {
			return fmt.Errorf("item %d of the array is no number", v.Len())
		}
		if v.Len() == most {
			return fmt.Errorf("it has over %d values", most)
		}
		value, err := jsonwitness.ParseInteger(text, on.Scalar.Modulus)
		if err != nil {
			return fmt.Errorf("value %d %w", v.Len(), err)
		}
		number := value.FillBytes(make([]byte, scalarBytes))
		slices.Reverse(number)
		v.data = append(v.data, number...)
		return nil
	})
	return v, err
}

// ReadWitness is DecodeWitness for a file.
func ReadWitness(path string, of *circuit.Summary) (witness.Witness, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the witness: %w", err)
	}
	w, err := DecodeWitness(data, of)
	if err != nil {
		return nil, fmt.Errorf("read %s as a circom witness: %w", path, err)
	}
	return w, nil
}

// DecodeWitness takes a .wtns file or a JSON array. The result has every wire but the constant one.
func DecodeWitness(data []byte, of *circuit.Summary) (witness.Witness, error) {
	return decode(data, of, func(v Values) (witness.Witness, error) { return v.witness(1, of.Public-1) })
}

// DecodeWires is DecodeWitness into memory of the caller's. It returns the public witness.
func DecodeWires[F comparable](wires []F, f *curve.Field[F], data []byte, of *circuit.Summary) (witness.Witness, error) {
	return decode(data, of, func(v Values) (witness.Witness, error) {
		if err := convert(f, wires, v, 0); err != nil {
			return nil, err
		}
		return Values{v.Curve, v.data[:of.Public*scalarBytes]}.witness(1, of.Public-1)
	})
}

func decode(data []byte, of *circuit.Summary, use func(Values) (witness.Witness, error)) (w witness.Witness, err error) {
	defer func() {
		if err != nil {
			w, err = nil, fmt.Errorf("%w: %w", witness.ErrInvalidWitness, err)
		}
	}()
	var v Values
	switch {
	case jsonwitness.IsArray(data):
		v, err = parseArray(data, of.Curve, of.Wires)
		defer func() { clear(v.data) }()
	case jsonwitness.Is(data):
		err = errors.New("it is a JSON object, like a circuit's inputs: compute the .wtns from those first")
	case KindOf(data) == "":
		err = errors.New("it starts neither as a .wtns file nor as a JSON array")
	default:
		v, err = SplitWitness(data)
	}
	switch {
	case err != nil:
		return nil, err
	case v.Curve.ID != of.Curve.ID:
		return nil, fmt.Errorf("it is in the field of %s, and the key is on %s", v.Curve.ID, of.Curve.ID)
	case v.Len() != of.Wires:
		return nil, fmt.Errorf("it has %d values, and the circuit has %d wires", v.Len(), of.Wires)
	case !bytes.Equal(v.data[:scalarBytes], append([]byte{1}, make([]byte, scalarBytes-1)...)):
		return nil, errors.New("its first value is not the constant 1")
	}
	return use(v)
}

// witness takes the values from first on.
func (v Values) witness(first, public int) (witness.Witness, error) {
	w, err := witness.New(v.Curve.Scalar.Modulus)
	if err != nil {
		return nil, err
	}
	// Fill would take a channel send for each value. Given none, it makes the vector and says that it is unfilled.
	none := make(chan any)
	close(none)
	_ = w.Fill(public, v.Len()-first-public, none)
	if v.Curve.ID == ecc.BN254 {
		return w, fill(curve.BN254.Fr, w, v, first)
	}
	return w, fill(curve.BLS12381.Fr, w, v, first)
}

func fill[F comparable](f *curve.Field[F], w witness.Witness, v Values, first int) error {
	elements, _ := f.Values(w.Vector())
	if len(elements) != v.Len()-first {
		return fmt.Errorf("this version of gnark made a witness of %d values in place of %d", len(elements), v.Len()-first)
	}
	return convert(f, elements, v, first)
}

func convert[F comparable](f *curve.Field[F], elements []F, v Values, first int) error {
	var unreduced atomic.Int64
	n := newNumbers(f)
	parallel.Ranges(len(elements), 1<<14, func(begin, end int) {
		for i := begin; i < end; i++ {
			if !n.plain(&elements[i], v.data[(first+i)*scalarBytes:]) {
				unreduced.Store(int64(first + i + 1))
			}
		}
	})
	if i := unreduced.Load(); i > 0 {
		return fmt.Errorf("value %d is not below the field's modulus", i-1)
	}
	return nil
}
