package format_test

import (
	"bytes"
	"encoding/binary"
	"os"
	"testing"

	"github.com/consensys/gnark"
	cs "github.com/consensys/gnark/constraint/bn254"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
)

// retag gives another CBOR tag to the one blueprint that has this one.
func retag(t *testing.T, file []byte, from, to uint32) []byte {
	t.Helper()
	tag := func(number uint32) []byte { return binary.BigEndian.AppendUint32([]byte{0xda}, number) }
	require.Equal(t, 1, bytes.Count(file, tag(from)))
	return bytes.Replace(file, tag(from), tag(to), 1)
}

func TestUnknownInstructionsNameTheWayOut(t *testing.T) {
	const rowTag, unknownTag = 5309736, 5399999
	ccs := testcircuits.Statement(testcircuits.Cubic).Compile(t).(*cs.R1CS)
	for version, wayOut := range map[string]string{
		"0.80.0":               "`make build` in a clone",
		gnark.Version.String(): "in the module that compiled the circuit",
	} {
		ccs.GnarkVersion = version
		_, err := gnarkfile.DecodeCircuit(retag(t, encode(t, ccs), rowTag, unknownTag))
		require.ErrorContains(t, err, "gnark v"+version+" wrote it, with a kind of instruction")
		require.ErrorContains(t, err, wayOut)
	}
}

// Both files list the blueprint for batch inversion, and the second uses it.
func TestBatchInversionStopsOldGnarkOnlyWhereItIsUsed(t *testing.T) {
	decode := func(name string) (gnarkfile.Circuit, error) {
		file, err := os.ReadFile("../../cli/testdata/v0.15.0/" + name)
		require.NoError(t, err)
		return gnarkfile.DecodeCircuit(file)
	}
	plain, err := decode("plain.r1cs")
	require.NoError(t, err)
	full, _ := testcircuits.Satisfy(t, 3)
	require.NoError(t, plain.System.IsSolved(full))

	if _, err = decode("lookups.r1cs"); gnark.Version.Minor < 15 {
		require.ErrorContains(t, err, "gnark v0.15.0 wrote it, with a kind of instruction that this program's gnark v0.14 cannot read")
	} else {
		require.NoError(t, err)
	}
}
