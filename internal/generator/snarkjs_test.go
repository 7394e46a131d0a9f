package generator_test

import (
	"bytes"
	"crypto"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"math/big"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	cryptorand "crypto/rand"

	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/generator"
	"github.com/gnitro/gnitro/internal/generator/field"
)

// circuit returns the source of one in test/circom/circuits.
func circuit(t testing.TB, name string) string {
	return string(read(t, filepath.Join(modules(t), "..", "circuits", name+".circom")))
}

// requireAsInSnarkjs compares every method's wires with the bytes of snarkjs's file.
func requireAsInSnarkjs(t *testing.T, wasm []byte, s subject, input []byte) {
	t.Helper()
	wtns, _, err := snarkjs(t, wasm, input)
	require.NoError(t, err)
	requireSameWires(t, wiresOf(wtns), s.witness(t, input), "snarkjs")
}

func randomBits(random *rand.Rand, bits uint) *big.Int {
	x := new(big.Int)
	for range bits/64 + 1 {
		x.Lsh(x, 64).Add(x, new(big.Int).SetUint64(random.Uint64()))
	}
	return x.Rsh(x, 64-bits%64)
}

// limbs splits a number as zk-email does.
func limbs(x *big.Int, count int) (parts []*big.Int) {
	const bits = 121
	for i := range uint(count) {
		high := new(big.Int).Rsh(x, bits*(i+1))
		parts = append(parts, high.Sub(new(big.Int).Rsh(x, bits*i), high.Lsh(high, bits)))
	}
	return parts
}

func numbers[T byte | int](values ...T) (integers []*big.Int) {
	for _, value := range values {
		integers = append(integers, big.NewInt(int64(value)))
	}
	return integers
}

func libraryInput(_ *testing.T, random *rand.Rand) signals {
	return signals{"value": randomValues(random, field.BN254, 1), "scalar": {randomBits(random, 64)}, "index": numbers(random.IntN(3))}
}

func bigintInput(_ *testing.T, random *rand.Rand) signals {
	modulus := randomBits(random, 470+random.UintN(14))
	below := func() []*big.Int {
		return limbs(new(big.Int).Mod(randomBits(random, pick(random, []uint{0, 1, 121, 242, 500, 500, 500})), modulus), 4)
	}
	text := base64.StdEncoding.EncodeToString(randomBits(random, 96).FillBytes(make([]byte, 12)))
	return signals{"a": below(), "b": below(), "modulus": limbs(modulus, 4), "base64": numbers([]byte(text)...), "shift": numbers(random.IntN(12))}
}

func signaturesInput(_ *testing.T, random *rand.Rand) signals {
	return signals{
		"secret": {randomBits(random, 250)}, "nonce": {randomBits(random, 250)},
		"message": randomValues(random, field.BN254, 1), "siblings": append(randomValues(random, field.BN254, 7), new(big.Int)),
	}
}

func emailInput(t *testing.T, random *rand.Rand) signals {
	// pad is SHA-256's padding, and then zeros.
	pad := func(text string, size int) (padded, length []*big.Int) {
		data := append([]byte(text), 0x80)
		data = binary.BigEndian.AppendUint64(append(data, make([]byte, -(len(data)+8)&63)...), uint64(8*len(text)))
		return numbers(append(data, make([]byte, size-len(data))...)...), numbers(len(data))
	}
	body := fmt.Sprintf("The number is %d.\r\n", random.Uint32())
	bodyHash := sha256.Sum256([]byte(body))
	header := "from:a@example.com\r\ndkim-signature:v=1; a=rsa-sha256; bh=" + base64.StdEncoding.EncodeToString(bodyHash[:]) + "; b="
	headerHash := sha256.Sum256([]byte(header))
	key, err := rsa.GenerateKey(cryptorand.Reader, 2048)
	require.NoError(t, err)
	signature, err := rsa.SignPKCS1v15(nil, key, crypto.SHA256, headerHash[:])
	require.NoError(t, err)

	// The state of a hash that has had no data follows a prefix of four bytes.
	initial, err := sha256.New().(interface{ MarshalBinary() ([]byte, error) }).MarshalBinary()
	require.NoError(t, err)
	s := signals{
		"pubkey": limbs(key.N, 17), "signature": limbs(new(big.Int).SetBytes(signature), 17),
		"bodyHashIndex": numbers(strings.Index(header, "bh=") + len("bh=")), "precomputedSHA": numbers(initial[4:36]...),
	}
	s["emailHeader"], s["emailHeaderLength"] = pad(header, 192)
	s["emailBody"], s["emailBodyLength"] = pad(body, 128) // The circuit refuses a length that is all of its capacity.
	return s
}

func TestRealCircuits(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name          string
		field         *field.Field
		level, inputs int
		large         bool
		input         func(*testing.T, *rand.Rand) signals
	}{
		{"library", field.BN254, 1, 10, false, libraryInput},
		{"bigint", field.BN254, 2, 20, false, bigintInput},
		{"bigint", field.BLS12381, 0, 20, true, bigintInput},
		{"signatures", field.BN254, 2, 5, true, signaturesInput},
		{"email", field.BN254, 1, 2, true, emailInput},
	} {
		to := latestCircom(t).target(c.field, c.level)
		t.Run(c.name+","+to.String(), func(t *testing.T) {
			if c.large && !largeCircuits() {
				t.Skip("circom takes minutes for these: set GNITRO_TEST_LARGE_CIRCUITS=1")
			}
			t.Parallel()
			wasm, random := to.build(t, circuit(t, c.name)), rand.New(rand.NewPCG(3, 4))
			s := compile(t, wasm)
			requireAsInSnarkjs(t, wasm, s, encode(t, c.input(t, random)))
			for range c.inputs - 1 {
				s.witness(t, encode(t, c.input(t, random)))
			}
		})
	}
}

func TestFailures(t *testing.T) {
	t.Parallel()
	const secret = "31337"
	for _, c := range allCircoms(t) {
		t.Run(c.version, func(t *testing.T) {
			t.Parallel()
			wasm := c.target(field.BN254, 1).build(t, circuit(t, "asserts"))
			s := compile(t, wasm)
			input := func(which int) []byte { return fmt.Appendf(nil, `{"which":%d,"secret":%s}`, which, secret) }
			requireAsInSnarkjs(t, wasm, s, input(6))

			for which, place := range map[int]string{1: `checked\S* line: 9`, 2: `Inner\S* line: 17`, 3: `Inner\S* line: 17`, 4: `Asserts\S* line: 38`} {
				_, err := s.agree(t, input(which))
				require.ErrorAs(t, err, new(*generator.AssertError))
				require.Regexp(t, `^Assert Failed\. Error in \w+ `+place, err.Error())
				require.NotContains(t, err.Error(), secret)
				if which > 1 { // An assert in a template needs no second run.
					_, method, _ := calculate(t.Context(), s.compiled, input(which), generator.Options{})
					require.True(t, method.Compiled, method.Reason)
				}
				// snarkjs does not fetch the place from files older than 2.0.7.
				if which == 3 && c.version >= "2.0.7" || c.version >= "2.2.3" {
					_, _, printed := snarkjs(t, wasm, input(which))
					require.ErrorContains(t, printed, "Error: "+err.Error()+"\n\n")
				}
			}
			_, err := s.agree(t, input(5))
			require.EqualError(t, err, "the witness generator failed: integer divide by zero")
		})
	}
}

const logCircuit = `pragma circom 2.0.0;
template Logs() {
    signal input x;
    log(x);
    log(-1);
    log("twice", x, "is", 2 * x);
    log();
    if (x == 0) { log("zero"); }
}
component main = Logs();
`

func TestLog(t *testing.T) {
	t.Parallel()
	for _, c := range allCircoms(t) {
		t.Run(c.version, func(t *testing.T) {
			t.Parallel()
			source, input := logCircuit, []byte(`{"x":21}`)
			if c.version < "2.0.8" { // It logs one number at a time.
				source = regexp.MustCompile(`.*log\([")].*`).ReplaceAllString(source, "")
			}
			wasm := c.target(field.BN254, 0).build(t, source)
			_, want, err := snarkjs(t, wasm, input)
			require.NoError(t, err)
			require.True(t, strings.HasPrefix(want, "21"), want)

			var log bytes.Buffer
			s := compile(t, wasm)
			_, method, err := calculate(t.Context(), s.compiled, input, generator.Options{Log: &log})
			require.NoError(t, err)
			require.Equal(t, generator.Method{Reason: "the circuit's log is asked for"}, method)
			// For old files snarkjs prints JavaScript's suffix for a big integer.
			require.Equal(t, regexp.MustCompile(`(\d)n`).ReplaceAllString(want, "$1"), log.String())
			s.witness(t, input)
		})
	}
}

const busCircuit = `pragma circom 2.2.0;
bus Point() { signal x; signal y[2]; }
bus Line() { Point ends[2]; signal width; }
template Buses() {
    signal input n[2][2];
    input Line line[2];
    signal input none[0];
    signal output out <== line[1].ends[0].y[1] * n[1][0];
}
component main { public [line] } = Buses();
`

func TestInputsOfBuses(t *testing.T) {
	t.Parallel()
	wasm := latestCircom(t).target(field.BN254, 0).build(t, busCircuit)
	s := compile(t, wasm)
	flat := []byte(`{"n":[["-1","0x10"],[" 0b11",true]],"line":[1,2,3,4,5,6,7,8,9,10,11,12,13,""]}`)
	requireAsInSnarkjs(t, wasm, s, flat)

	const n, first = `"n":[-1,16,3,1]`, `{"ends":[{"x":1,"y":[2,3]},{"x":4,"y":[5,6]}],"width":7}`
	objects := `{` + n + `,"line":[` + first + `,{"width":0,"ends":[{"x":8,"y":[9,10]},{"x":11,"y":[12,13]}]}]}`
	require.Equal(t, s.witness(t, flat), s.witness(t, []byte(objects)))

	_, _, err := calculate(t.Context(), s.compiled, []byte(strings.Replace(objects, `"width":0,`, "", 1)), generator.Options{})
	require.EqualError(t, err, `invalid input: missing signal "line[1].width" (1 value)`)
	_, _, err = calculate(t.Context(), s.compiled, []byte(`{`+n+`}`), generator.Options{})
	require.EqualError(t, err, `invalid input: missing signal "line" (14 values)`)
}
