package gnarkfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/big"
	"slices"

	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/constraint"
	"github.com/fxamacker/cbor/v2"
	"golang.org/x/sync/errgroup"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/gnarktypes"
)

// Circuit is a constraint system from a file.
type Circuit struct {
	System constraint.ConstraintSystem
	circuit.Summary
}

// DecodeCircuit keeps no reference to data. With circuit.ErrPLONK, the summary is still there.
//
// gnark decodes the long sections in goroutines, where nobody could recover from a damaged one. So
// they are decoded here, and gnark gets the file without them.
func DecodeCircuit(data []byte) (c Circuit, err error) {
	defer recoverDamage(&err)
	file, err := splitCircuit(data)
	if err != nil {
		return c, err
	}
	var long constraint.System
	var decoders errgroup.Group
	for _, decode := range []func(){
		func() { long.Levels = decodeLevels(file.levels) },
		func() { long.Instructions = decodeInstructions(file.instructions) },
		func() { long.CallData = decodeCallData(file.callData) },
	} {
		decoders.Go(func() (err error) {
			defer recoverDamage(&err)
			decode()
			return nil
		})
	}
	defer func() { _ = decoders.Wait() }()

	on, description, err := currentDescription(file.description)
	if err != nil {
		return c, err
	}
	c.System, err = file.readShort(on, description)
	if err := decoders.Wait(); err != nil {
		return c, err
	}
	if isUnknownBlueprint(err) {
		c.System, err = file.readNewer(on, description, long.Instructions)
	}
	if err != nil {
		return c, err
	}
	core := gnarktypes.Core(on, c.System)
	core.Levels, core.Instructions, core.CallData = long.Levels, long.Instructions, long.CallData
	if c.Summary, err = circuit.Summarize(c.System); err != nil {
		return c, err
	}
	return c, circuit.Validate(c.System, &c.Summary)
}

type circuitFile struct {
	version                                     []byte
	levels, instructions, callData, description []byte
	coefficients                                []byte
}

// ErrNoCircuit is the error for a file of another kind.
var ErrNoCircuit = errors.New("it does not start with the header that gnark has written since v0.11")

func splitCircuit(data []byte) (f circuitFile, err error) {
	c := cursor{rest: data}
	const header = "its header"
	length := c.little64(header)
	f.version = c.take(3, 8, header)
	if c.err != nil || binary.LittleEndian.Uint64(f.version) != 0 || binary.LittleEndian.Uint64(f.version[8:])-10 >= 90 {
		return f, whyNoCircuit(data)
	}
	c.rest = c.take(length, 1, "the system")
	lengths := [4]uint64{c.little64(header), c.little64(header), c.little64(header), c.little64(header)}
	f.levels = c.take(lengths[0], 1, "the levels")
	f.instructions = c.take(lengths[1], 1, "the instructions")
	f.callData = c.take(lengths[2], 1, "the call data")
	f.description = c.take(lengths[3], 1, "the description")
	f.coefficients = c.rest
	c.take(c.little64("the coefficients"), 1, "the coefficients")
	return f, c.err
}

// readShort has gnark read all but the long sections.
func (f circuitFile) readShort(on curve.Info, description []byte) (constraint.ConstraintSystem, error) {
	system := groth16.NewCS(on.ID)
	_, err := system.ReadFrom(bytes.NewReader(f.without(description)))
	return system, err
}

// without returns the file with empty long sections, each of which is then nothing but zero counts.
func (f circuitFile) without(description []byte) []byte {
	const levels, instructions, callData = 8, 4 * 8, 8
	var lengths []byte
	for _, length := range []int{levels, instructions, callData, len(description)} {
		lengths = binary.LittleEndian.AppendUint64(lengths, uint64(length))
	}
	body := slices.Concat(lengths, make([]byte, levels+instructions+callData), description, f.coefficients)
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(body))), f.version, body)
}

// cborMode keeps the library's limit of 32 levels of nesting.
var cborMode, _ = cbor.DecOptions{MaxArrayElements: 1<<31 - 1, MaxMapPairs: 1<<31 - 1}.DecMode()

// currentDescription finds the curve, and brings the CBOR section to the form that gnark now reads.
func currentDescription(description []byte) (on curve.Info, current []byte, err error) {
	var known struct {
		ScalarField    string
		CommitmentInfo cbor.RawTag
	}
	if err := cborMode.Unmarshal(description, &known); err != nil {
		return on, nil, err
	}
	modulus, ok := new(big.Int).SetString(known.ScalarField[:min(len(known.ScalarField), 256)], 16)
	if !ok {
		return on, nil, errors.New("it names no scalar field")
	}
	if on, err = curve.ByScalarField(modulus); err != nil || !hasOldTags(known.CommitmentInfo) {
		return on, description, err
	}
	current, err = renumberTags(description)
	return on, current, err
}
