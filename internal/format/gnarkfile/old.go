package gnarkfile

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/fxamacker/cbor/v2"
)

// newTags gives gnark v0.13's number for each CBOR tag of v0.11 and v0.12 that it changed.
var newTags = map[uint64]uint64{
	5309737: 5309744, 5309738: 5309745, 5309739: 5309746, 5309740: 5309747, // PLONK's four blueprints.
	5309741: 5309748, // Lookups.
	5309742: 5309737, // Groth16 commitments.
	5309743: 5309738, // PLONK commitments.
}

// hasOldTags goes by the commitments' tag, since v0.13 stamps its files as v0.12.
func hasOldTags(commitments cbor.RawTag) bool {
	return commitments.Number == 5309742 || commitments.Number == 5309743
}

func renumberTags(description []byte) ([]byte, error) {
	return editTags(description, func(t *tagged) {
		for i, blueprint := range t.Blueprints {
			t.Blueprints[i].Number = cmp.Or(newTags[blueprint.Number], blueprint.Number)
		}
		t.CommitmentInfo.Number = newTags[t.CommitmentInfo.Number]
	})
}

// tagged has the members of a description whose types gnark tells by CBOR tags.
type tagged struct {
	Blueprints     []cbor.RawTag
	CommitmentInfo cbor.RawTag
}

// editTags returns the description with those members changed, and the others as they are.
func editTags(description []byte, edit func(*tagged)) ([]byte, error) {
	var members map[string]cbor.RawMessage
	var t tagged
	if err := cborMode.Unmarshal(description, &members); err != nil {
		return nil, err
	}
	if err := cborMode.Unmarshal(description, &t); err != nil {
		return nil, err
	}
	edit(&t)
	var errs [2]error
	members["Blueprints"], errs[0] = cbor.Marshal(t.Blueprints)
	members["CommitmentInfo"], errs[1] = cbor.Marshal(t.CommitmentInfo)
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	return cbor.Marshal(members)
}

// ErrTooOld is wrapped by the error for a file that is gnark's, but of a version that cannot be used.
var ErrTooOld = errors.New("it is too old")

const unsound = "commitments from before v0.11 are unsound or not zero-knowledge (CVE-2024-45039, CVE-2024-45040)"

// whyNoCircuit is for a file with no header. It recognises the pure CBOR of gnark v0.10 and earlier.
func whyNoCircuit(data []byte) error {
	var old struct{ GnarkVersion string }
	if _, err := cborMode.UnmarshalFirst(data, &old); err != nil || old.GnarkVersion == "" {
		return ErrNoCircuit
	}
	return fmt.Errorf("%w: gnark v%.20s wrote it. Compile the circuit with gnark v0.11 or later, and make new keys "+
		"unless its constraints come out the same; %s", ErrTooOld, old.GnarkVersion, unsound)
}

var (
	errOldCommitments = fmt.Errorf("%w: gnark v0.10 or earlier wrote it, and %s. Compile the circuit with gnark v0.11 "+
		"or later, and make new keys", ErrTooOld, unsound)
	errOldKey = fmt.Errorf("%w: gnark v0.9 or earlier wrote it. Make new keys with gnark v0.11 or later", ErrTooOld)
)
