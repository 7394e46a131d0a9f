package circom_test

import (
	"bytes"
	"encoding/binary"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/frontend"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/circom"
	"github.com/gnitro/gnitro/internal/testing/testcircom"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/prover"
	"github.com/gnitro/gnitro/setup"
)

// powers has enough rows for the two orders of BLS12-381's domain to differ.
func powers(api frontend.API, x, y frontend.Variable) error {
	power := x
	for i := range 50 {
		power = api.Mul(api.Add(power, i), api.Sub(x, api.Mul(power, 7)))
	}
	return testcircuits.Cubic(api, x, y)
}

func save(t testing.TB, data []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return path
}

func load(t testing.TB, path ...string) []byte {
	data, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return data
}

func open(t *testing.T, path string, opts ...prover.Option) *prover.Prover {
	t.Helper()
	p, err := prover.Open(path, append([]prover.Option{prover.WithBackend(cpu.New())}, opts...)...)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, p.Close()) })
	return p
}

// prove takes the proof through its JSON to gnark's verifier, and returns public.json.
func prove(t *testing.T, p *prover.Prover, wtns []byte) string {
	t.Helper()
	proofJSON, publicJSON, err := circom.Prove(t.Context(), p, wtns)
	require.NoError(t, err)
	vk := p.VerifyingKey()
	proof, err := circom.UnmarshalProof(proofJSON, vk.CurveID())
	require.NoError(t, err)
	public, err := circom.UnmarshalPublic(publicJSON, vk.CurveID())
	require.NoError(t, err)
	require.NoError(t, groth16.Verify(proof, vk, public))
	return string(publicJSON)
}

func TestEverySourceAndBackEndGivesOneProof(t *testing.T) {
	for _, id := range testcircom.Curves {
		files := testcircom.New(t, id, powers)
		zkey, prepared := save(t, files.Zkey), filepath.Join(t.TempDir(), "prepared")
		require.NoError(t, setup.PrepareCircom(t.Context(), prepared, zkey, "", setup.WithBackend(cpu.New())))
		onCPU, gpu := open(t, zkey), prover.WithBackend(testenv.GPU(t))
		require.JSONEq(t, `["35"]`, prove(t, onCPU, files.Witness))
		w, err := onCPU.ParseWitness(files.Witness)
		require.NoError(t, err)

		var short *prover.MemoryError
		_, err = prover.Open(zkey, gpu, prover.WithDeviceMemory(0))
		require.ErrorAs(t, err, &short)
		for _, other := range []*prover.Prover{open(t, zkey, gpu), open(t, prepared, gpu, prover.WithDeviceMemory(short.Needed))} {
			require.NoError(t, prover.CrossCheck(t.Context(), onCPU, other, other.VerifyingKey(), w))
		}
	}
}

func TestFilesOfOtherProjects(t *testing.T) {
	for set, wtns := range map[string]string{
		"circom-arkworks-mycircuit": "witness.json", "circom-taceo-bn254-multiplier2": "witness.wtns",
		"circom-taceo-bn254-poseidon": "witness.wtns", "circom-taceo-bls12_381-poseidon": "witness.wtns",
	} {
		folder := testenv.Data(t, set)
		vk := load(t, folder, "verification_key.json")
		testenv.EachBackend(t, func(t *testing.T, b backend.Backend) {
			p := open(t, filepath.Join(folder, "circuit.zkey"), prover.WithBackend(b), prover.WithR1CS(filepath.Join(folder, "circuit.r1cs")))
			proof, public, err := circom.Prove(t.Context(), p, load(t, folder, wtns))
			require.NoError(t, err, set)
			require.NoError(t, circom.Verify(vk, public, proof), set)
			require.Error(t, circom.Verify(vk, []byte(`["1"]`), proof), set)
		})
		if wtns == "witness.wtns" {
			require.NoError(t, circom.Verify(vk, load(t, folder, "public.json"), load(t, folder, "proof.json")), set)
		}
	}
}

func TestAWrongWitnessIsAnError(t *testing.T) {
	for _, id := range testcircom.Curves {
		files := testcircom.New(t, id, powers)
		zkey, r1cs, prepared := save(t, files.Zkey), save(t, files.R1CS), filepath.Join(t.TempDir(), "prepared")
		require.NoError(t, setup.PrepareCircom(t.Context(), prepared, zkey, r1cs, setup.WithBackend(cpu.New())))
		row := "constraint #" + strconv.Itoa(files.Broken) + " is not satisfied: "
		for p, message := range map[*prover.Prover]string{
			open(t, zkey):                                  "invalid witness: it does not satisfy the circuit",
			open(t, zkey, prover.WithR1CS(r1cs)):           row + "its values are hidden",
			open(t, prepared):                              row + "its values are hidden",
			open(t, prepared, prover.WithValuesInErrors()): row + "1 ⋅ 36 != 35",
		} {
			proof, _, err := circom.Prove(t.Context(), p, files.Wrong)
			require.ErrorContains(t, err, message)
			require.NotErrorIs(t, err, prover.ErrInvalidProof)
			require.Nil(t, proof)
			prove(t, p, files.Witness)
		}
	}
}

func TestSectionsAndEntriesInAnyOrder(t *testing.T) {
	files := testcircom.New(t, ecc.BLS12_381, powers)
	sections := testcircom.Sections(files.Zkey)
	entries := slices.Collect(slices.Chunk(sections[4][4:], 44))
	rand.Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
	sections[4], sections[99] = slices.Concat(sections[4][:4], bytes.Join(entries, nil)), []byte("odd")
	zkey := testcircom.Join(files.Zkey, sections, 99, 9, 8, 7, 6, 5, 4, 3, 2, 1)
	prove(t, open(t, save(t, zkey)), testcircom.Join(files.Witness, testcircom.Sections(files.Witness), 2, 1))
}

// The file is sparse: all but a few kilobytes are a hole in a section that nothing reads.
func TestAKeyOfOver4GiB(t *testing.T) {
	const hole = 5 << 30
	files := testcircom.New(t, ecc.BN254, testcircuits.Cubic)
	head := slices.Concat(files.Zkey[:8], testcircom.Words(11, 99))
	file, err := os.OpenFile(save(t, binary.LittleEndian.AppendUint64(head, hole)), os.O_WRONLY, 0)
	require.NoError(t, err)
	_, err = file.WriteAt(files.Zkey[12:], int64(len(head))+8+hole)
	require.NoError(t, err)
	require.NoError(t, file.Close())
	prove(t, open(t, file.Name()), files.Witness)
}

// The fixture was made once, from the cubic circuit on BLS12-381, and must open for good. Never make it again.
func TestPreparedVersion2OpensWhole(t *testing.T) {
	p := open(t, "testdata/version2.gnitro")
	require.JSONEq(t, `["35"]`, prove(t, p, []byte(`[1, 35, 3, 9, 27]`)))
	_, _, err := circom.Prove(t.Context(), p, []byte(`["1", "35", "3", "9", "0x1c"]`))
	require.ErrorContains(t, err, "constraint #1 is not satisfied")
}

func TestTheProofOfAGnarkCircuitInJSON(t *testing.T) {
	for message, on := range map[string]ecc.ID{"have no commitments": ecc.BN254, "supported on bn254 and bls12_381": ecc.BLS12_377} {
		ccs := testcircuits.Statement(testcircuits.OneCommitment).CompileOn(t, on)
		pk, _, err := groth16.Setup(ccs)
		require.NoError(t, err)
		full, _ := testcircuits.AssignOn(t, on, 3, 35)
		proof, err := groth16.Prove(ccs, pk, full)
		require.NoError(t, err)
		_, err = circom.MarshalProof(proof)
		require.ErrorContains(t, err, message)
	}
}

func TestInfinityInJSON(t *testing.T) {
	for _, id := range testcircom.Curves {
		text, err := circom.MarshalProof(groth16.NewProof(id))
		require.NoError(t, err)
		require.Contains(t, string(bytes.Join(bytes.Fields(text), nil)), `"pi_a":["0","1","0"],"pi_b":[["0","0"],["1","0"],["0","0"]]`)
		proof, err := circom.UnmarshalProof(text, id)
		require.NoError(t, err)
		again, err := circom.MarshalProof(proof)
		require.NoError(t, err)
		require.Equal(t, text, again)
	}
}

// edit returns a file with its sections changed.
func edit(file []byte, change func(sections map[int][]byte)) []byte {
	sections := testcircom.Sections(file)
	change(sections)
	return testcircom.Join(file, sections, slices.Sorted(maps.Keys(sections))...)
}
