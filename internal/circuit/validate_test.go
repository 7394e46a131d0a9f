package circuit_test

import (
	"slices"
	"testing"

	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/consensys/gnark/constraint"
	cs "github.com/consensys/gnark/constraint/bn254"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/std/lookup/logderivlookup"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
)

// statement starts with the rows x·x = w3 and w3·x = w4, and x is wire 2.
func statement(api frontend.API, x, y frontend.Variable) error {
	cube := api.Mul(x, x, x)
	table := logderivlookup.New(api)
	table.Insert(cube)
	api.Println(table.Lookup(x)[0])
	return testcircuits.OneCommitment(api, x, y)
}

// first returns the call data of the first instruction of a kind.
func first(s *cs.R1CS, kind circuit.Kind) []uint32 {
	return circuit.CallData(&s.System, uint32(slices.IndexFunc(s.Instructions, func(i constraint.PackedInstruction) bool {
		return circuit.KindOf(s.Blueprints[i.BlueprintID]) == kind
	})))
}

func commitments(s *cs.R1CS) constraint.Groth16Commitments {
	return s.CommitmentInfo.(constraint.Groth16Commitments)
}

func entries(s *cs.R1CS) []uint32 {
	id := slices.IndexFunc(s.Blueprints, func(b constraint.Blueprint) bool { return circuit.KindOf(b) == circuit.Lookup })
	return s.Blueprints[id].(*circuit.LookupTable).EntriesCalldata
}

func TestEachKindOfDamageIsNamed(t *testing.T) {
	for message, damage := range map[string]func(s *cs.R1CS){
		"internal wires, and has only":         func(s *cs.R1CS) { s.NbInternalVariables = 1 << 29 },
		"no instruction defines wire":          func(s *cs.R1CS) { s.NbInternalVariables++ },
		"are claimed after it":                 func(s *cs.R1CS) { s.NbConstraints-- },
		"numbers its constraints from 1":       func(s *cs.R1CS) { s.Instructions[0].ConstraintOffset = 1 },
		"instruction 1 names blueprint 99":     func(s *cs.R1CS) { s.Instructions[1].BlueprintID = 99 },
		"which is not for an R1CS":             func(s *cs.R1CS) { s.Blueprints[0] = &constraint.BlueprintSparseR1CAdd[constraint.U64]{} },
		"does not end at word 0":               func(s *cs.R1CS) { s.Instructions[1].StartCallData = 0 },
		"lengths do not add up":                func(s *cs.R1CS) { first(s, circuit.Row)[1] = 1 << 31 },
		"constraint #0 has wire 4294967295":    func(s *cs.R1CS) { first(s, circuit.Row)[5] = 1<<32 - 1 },
		"constraint #0 has a second unknown":   func(s *cs.R1CS) { first(s, circuit.Row)[5] = 4 },
		"the coefficient 0 for its unknown":    func(s *cs.R1CS) { first(s, circuit.Row)[8] = constraint.CoeffIdZero },
		"coefficient 4 is not below":           func(s *cs.R1CS) { s.Coefficients[4][3] |= 1 << 63 },
		"which the circuit does not list":      func(s *cs.R1CS) { first(s, circuit.Hint)[1]++ },
		"up to 1073741824, and the internal":   func(s *cs.R1CS) { call := first(s, circuit.Hint); call[len(call)-1] = 1 << 30 },
		"reads 2 entries of a table of 1":      func(s *cs.R1CS) { first(s, circuit.Lookup)[1]++ },
		"of a table before they are all":       func(s *cs.R1CS) { entries(s)[2] = 5 },
		"its levels name instruction 0 twice":  func(s *cs.R1CS) { s.Levels[1] = append(s.Levels[1], 0) },
		"instruction 0 is in no level":         func(s *cs.R1CS) { s.Levels[0] = s.Levels[0][1:] },
		"constraint #1 reads wire 3 before":    func(s *cs.R1CS) { s.Levels[0], s.Levels[1] = s.Levels[1], s.Levels[0] },
		"a log line has wire 1000":             func(s *cs.R1CS) { s.Logs[0].ToResolve[0][0].VID = 1000 },
		"a log line names source location -1":  func(s *cs.R1CS) { s.Logs[0].Stack = []int{-1} },
		"constraint #0 names debug entry -1":   func(s *cs.R1CS) { s.MDebug[0] = -1 },
		"claims 9 public inputs":               func(s *cs.R1CS) { commitments(s)[0].NbPublicCommitted = 9 },
		"is no earlier commitment's challenge": func(s *cs.R1CS) { commitments(s)[0].NbPublicCommitted = 0 },
		"its commitments name wire 2 twice":    func(s *cs.R1CS) { commitments(s)[1].PrivateCommitted[0] = 2 },
		"from other wires than that lists":     func(s *cs.R1CS) { commitments(s)[0].PrivateCommitted[0] = 3 },
		"no commitment names its output":       func(s *cs.R1CS) { s.CommitmentInfo = commitments(s)[:1] },
	} {
		system := testcircuits.Statement(statement).Compile(t).(*cs.R1CS)
		_, err := circuit.Open[fr.Element](system)
		require.NoError(t, err)
		damage(system)
		_, err = circuit.Open[fr.Element](system)
		require.ErrorIs(t, err, circuit.ErrMalformed, message)
		require.ErrorContains(t, err, message)
	}
}

func TestHashedInputsAreGnarks(t *testing.T) {
	s, err := circuit.Summarize(testcircuits.All["many commitments"].Compile(t))
	require.NoError(t, err)
	require.Equal(t, s.Commitments.GetPublicAndCommitmentCommitted(s.Commitments.CommitmentIndexes(), s.Public), s.HashedInputs())
}
