package format

import (
	"errors"
	"fmt"
	"slices"

	"github.com/consensys/gnark/backend/witness"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/format/jsonwitness"
)

// A witness file may have witnessSlack bytes, and bytesPerValue more for each value that the circuit
// takes. That is a dozen times what a number and its name need, which leaves room for UTF-16 and indentation.
const (
	witnessSlack  = 64 << 20
	bytesPerValue = 1 << 10
)

func witnessLimit(values int) int64 { return witnessSlack + int64(values)*bytesPerValue }

const jsonEncodings = "in UTF-8, or in UTF-16 with a byte-order mark"

// The members that mark snarkjs's files may also be the names of a circuit's inputs.
var jsonObjects = []Kind{JSONObject, SnarkjsKey, SnarkjsProof, EthereumJSON}

// IsJSONObject holds where a file would give its values by name.
func (f *File) IsJSONObject() bool { return slices.Contains(jsonObjects, f.Kind) }

// Toolchain is where a circuit comes from, which decides the forms of its witnesses and its proofs.
type Toolchain struct {
	Name string
	// SnarkjsProofs holds where a proof's usual form is snarkjs's JSON, and not gnark's binary.
	SnarkjsProofs bool
	// Witness reads a full witness. Its errors wrap witness.ErrInvalidWitness, and hold no value.
	Witness func(*File, *circuit.Summary) (witness.Witness, error)
}

// The toolchains.
var (
	Gnark  = &Toolchain{Name: "gnark", Witness: gnarkWitness}
	Circom = &Toolchain{Name: "circom", SnarkjsProofs: true, Witness: func(f *File, of *circuit.Summary) (witness.Witness, error) {
		return circomWitness(f, of, circomfile.Values.Witness)
	}}
)

// DecodeWitness is Witness for bytes.
func (t *Toolchain) DecodeWitness(data []byte, of *circuit.Summary) (witness.Witness, error) {
	return Read(Bytes(data), "witness", func(f *File) (witness.Witness, error) { return t.Witness(f, of) })
}

// ReadCircomWires is Circom.Witness into the caller's wires.
func ReadCircomWires[F comparable](f *File, of *circuit.Summary, field *curve.Field[F], wires []F) error {
	_, err := circomWitness(f, of, func(v circomfile.Values) (witness.Witness, error) {
		return nil, circomfile.DecodeWires(wires, field, v)
	})
	return err
}

func gnarkWitness(f *File, of *circuit.Summary) (witness.Witness, error) {
	expected := gnarkfile.ErrNoWitness.Error() + ", nor as a JSON object " + jsonEncodings
	as := role{"gnark witness", append([]Kind{GnarkWitness, Empty}, jsonObjects...), expected, witnessLimit(of.Public + of.Secret)}
	w, err := decode(f, as, func(data []byte) (witness.Witness, error) {
		switch f.Kind {
		case Empty:
			return nil, errors.New("it is empty, and lacks even its header")
		case Unknown:
			return nil, errors.New(expected)
		case GnarkWitness:
			return gnarkfile.DecodeFullWitness(data, of)
		}
		names, err := of.Names()
		if err != nil {
			return nil, err
		}
		binary, err := jsonwitness.ToBinary(data, of.Curve.Scalar, names, of.Public-1)
		if f.keep(binary); err != nil {
			return nil, fmt.Errorf("%w: %w", witness.ErrInvalidWitness, err)
		}
		return gnarkfile.DecodeFullWitness(binary, of)
	})
	return w, invalidWitness(err)
}

// circomWitness reads a .wtns file or a JSON array of all wires, and returns what use makes of the values.
func circomWitness(f *File, of *circuit.Summary, use func(circomfile.Values) (witness.Witness, error)) (witness.Witness, error) {
	const expected = "it starts neither as a .wtns file nor as a JSON array " + jsonEncodings
	as := role{"circom witness", []Kind{Wtns, JSONArray, JSONObject, Empty}, expected, witnessLimit(of.Wires)}
	w, err := decode(f, as, func(data []byte) (_ witness.Witness, err error) {
		var values circomfile.Values
		switch f.Kind {
		case Wtns:
			values, err = circomfile.SplitWitness(data)
		case JSONArray:
			values, err = circomfile.ParseArray(data, of)
			defer values.Wipe()
		case JSONObject:
			err = errors.New("it is a JSON object, like a circuit's input.json, and there is no witness generator to calculate the wires from that")
		default:
			err = errors.New(expected)
		}
		if err == nil {
			err = values.Fit(of)
		}
		if err != nil {
			return nil, fmt.Errorf("%w: %w", witness.ErrInvalidWitness, err)
		}
		return use(values)
	})
	return w, invalidWitness(err)
}

// witnessError wraps witness.ErrInvalidWitness, and leaves the message as it is.
type witnessError struct{ error }

func (e witnessError) Unwrap() []error { return []error{e.error, witness.ErrInvalidWitness} }

func invalidWitness(err error) error {
	if err == nil {
		return nil
	}
	return witnessError{err}
}
