package r1cs

import (
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/format"
)

// Read reads a circuit that gnark v0.11 or later wrote, on the curve that the file names. Unlike
// gnark's ReadFrom, it takes the files of v0.11 and v0.12, and a damaged file is only an error. The file
// may also hold a header and the circuit's keys, one after another.
func Read(path string) (constraint.ConstraintSystem, error) { return read(format.Path(path)) }

// Decode is Read for a file's content, such as an embedded one. It keeps no reference to data.
func Decode(data []byte) (constraint.ConstraintSystem, error) { return read(format.Bytes(data)) }

func read(from format.Source) (constraint.ConstraintSystem, error) {
	c, err := format.Read(from, "circuit", (*format.File).GnarkCircuit)
	if err != nil {
		return nil, err
	}
	return c.System, nil
}

// ParseWitness reads a circuit's full witness in gnark's binary form, or as JSON with no Go type:
// nested as gnark writes it, or flat by the names that the circuit stores. No error holds a value.
func ParseWitness(ccs constraint.ConstraintSystem, data []byte) (witness.Witness, error) {
	summary, err := circuit.Summarize(ccs)
	if err != nil {
		return nil, err
	}
	return format.Gnark.DecodeWitness(data, &summary)
}
