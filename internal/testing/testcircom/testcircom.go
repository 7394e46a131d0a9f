// Package testcircom writes circom's files for a gnark circuit, and holds those of one circom circuit, so that
// tests have some with no Node.
package testcircom

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/gnarktypes"
	"github.com/gnitro/gnitro/internal/groth16/keygen"
	"github.com/gnitro/gnitro/internal/solver"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
)

// Files are for x = 3 and y = 35. Wrong has 36 for y, which breaks constraint number Broken.
type Files struct {
	Zkey, R1CS, Witness, Wrong []byte
	Broken                     int
}

// Curves are those that circom has.
var Curves = []ecc.ID{ecc.BN254, ecc.BLS12_381}

// New takes a statement with no commitments.
func New(t testing.TB, id ecc.ID, statement testcircuits.Statement) Files {
	if id == ecc.BN254 {
		return newFiles(t, curve.BN254, statement)
	}
	return newFiles(t, curve.BLS12381, statement)
}

func newFiles[F, G1, G2 comparable](t testing.TB, on *curve.Curve[F, G1, G2], statement testcircuits.Statement) Files {
	system, err := circuit.Open[F](statement.CompileOn(t, on.ID))
	require.NoError(t, err)
	matrices, err := system.Matrices()
	require.NoError(t, err)
	var r1cs, zkey bytes.Buffer
	_, err = circomfile.EncodeCircuit(on.Fr, matrices, system.Public).WriteTo(&r1cs)
	require.NoError(t, err)
	key, err := keygen.Circom(t.Context(), cpu.New(), on, &system.Summary, matrices)
	require.NoError(t, err)
	_, err = circomfile.EncodeKey(on, key).WriteTo(&zkey)
	require.NoError(t, err)

	s, err := solver.New(system, solver.Config{})
	require.NoError(t, err)
	full, _ := testcircuits.AssignOn(t, on.ID, 3, 35)
	wires := make([]F, system.Wires)
	require.NoError(t, s.Solve(t.Context(), wires, full, solver.Callbacks[F]{}))
	f := Files{Zkey: zkey.Bytes(), Witness: circomfile.EncodeWitness(on.Fr, wires)}
	on.Fr.SetUint64(&wires[1], 36)
	f.Wrong = circomfile.EncodeWitness(on.Fr, wires)
	broken, _ := gnarktypes.AsUnsatisfied(on.Info, s.Check(wires))
	f.Broken, f.R1CS = broken.CID, r1cs.Bytes()
	return f
}

// Words are little-endian.
func Words(values ...int) (data []byte) {
	for _, value := range values {
		data = binary.LittleEndian.AppendUint32(data, uint32(value))
	}
	return data
}

// Sections returns copies of a sound file's.
func Sections(file []byte) map[int][]byte {
	sections := map[int][]byte{}
	for rest := file[12:]; len(rest) > 0; {
		end := 12 + binary.LittleEndian.Uint64(rest[4:])
		sections[int(binary.LittleEndian.Uint32(rest))], rest = slices.Clone(rest[12:end]), rest[end:]
	}
	return sections
}

// Join returns a file with the kind and version of another, and with some sections in the given order.
func Join(like []byte, sections map[int][]byte, order ...int) []byte {
	file := slices.Concat(like[:8], Words(len(order)))
	for _, id := range order {
		file = slices.Concat(file, Words(id, len(sections[id]), 0), sections[id])
	}
	return file
}

// Save writes circuit.zkey, circuit.r1cs, witness.wtns and wrong.wtns.
func (f Files) Save(t testing.TB, folder string) {
	saveAll(t, folder, map[string][]byte{"circuit.zkey": f.Zkey, "circuit.r1cs": f.R1CS, "witness.wtns": f.Witness, "wrong.wtns": f.Wrong})
}
