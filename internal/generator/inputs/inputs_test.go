package inputs_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/gnitro/gnitro/internal/generator/field"
	"github.com/gnitro/gnitro/internal/generator/inputs"
)

// signal has only its hash, as those of a .wasm do.
func signal(name string, offset, size int) inputs.Signal {
	return inputs.Signal{Hash: inputs.Hash(name), Offset: offset, Size: size}
}

func newTable(t testing.TB, f *field.Field, signals ...inputs.Signal) *inputs.Table {
	count := 0
	for _, s := range signals {
		count = max(count, s.Offset+s.Size)
	}
	table, err := inputs.NewTable(f, signals, count)
	require.NoError(t, err)
	return table
}

// busTable is for `signal input a, grid[2][2], none[0]; input Point p[2];`, where a Point has x and y[2].
func busTable(t testing.TB) *inputs.Table {
	return newTable(t, field.BN254,
		signal("a", 0, 1), signal("grid", 1, 4), signal("none", 5, 0), signal("p", 5, 6),
		signal("p[0].x", 5, 1), signal("p[0].y", 6, 2), signal("p[1].x", 8, 1), signal("p[1].y", 9, 2))
}

func TestHashIsFNV(t *testing.T) {
	for _, name := range []string{"", "a", "line[1].start.x"} {
		want := fnv.New64a()
		want.Write([]byte(name))
		require.Equal(t, want.Sum64(), inputs.Hash(name))
	}
}

func TestValues(t *testing.T) {
	for _, f := range []*field.Field{field.BN254, field.BLS12381} {
		table, p := newTable(t, f, signal("a", 0, 1)), f.Curve.Scalar.Modulus
		cases := map[string]string{
			`0`: "0", `-0`: "0", `7`: "7", `-1`: "-1", `true`: "1", `false`: "0", `[[3]]`: "3",
			`""`: "0", `" "`: "0", `"007"`: "7", `"+5"`: "5", `"-1"`: "-1", `" 12\n"`: "12", `"\u0031\u00a0"`: "1",
			`"0xfF"`: "255", `"0X10"`: "16", `"0b101"`: "5", `"0o17"`: "15",
			`2.0`: "2", `2.50e1`: "25", `1E18`: "1000000000000000000", `1e+21`: "1000000000000000000000", `0e999999999`: "0",
			`9007199254740993`: "9007199254740993", `9007199254740993.00`: "9007199254740993",
		}
		random := rand.New(rand.NewPCG(1, 2))
		for digits := 1; digits < 90; digits++ {
			number := fmt.Sprint(1 + random.IntN(9))
			for len(number) < digits {
				number += fmt.Sprint(random.IntN(10))
			}
			for _, text := range []string{number, "-" + number, strings.Repeat("9", digits)} {
				cases[text], cases[`"`+text+`"`] = text, text
			}
		}
		for _, delta := range []int64{-1, 0, 1} {
			text := new(big.Int).Add(p, big.NewInt(delta)).String()
			cases[text] = text
		}
		for text, decimal := range cases {
			want, _ := new(big.Int).SetString(decimal, 10)
			got, err := table.Read([]byte(`{"a": ` + text + `}`))
			require.NoError(t, err, text)
			require.Equal(t, []field.Element{field.FromBig(want.Mod(want, p))}, got, text)
		}
	}
}

func TestSpellingsOfOneFile(t *testing.T) {
	const flat = `{"a":1,"grid":[2,3,4,5],"p":[6,7,8,9,10,11]}`
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(flat)
	require.NoError(t, err)
	var want []field.Element
	for i := range uint64(11) {
		want = append(want, field.Element{i + 1})
	}
	for _, text := range []string{
		flat, utf16, "\ufeff" + flat,
		"\r\n{\t\"p\" : [ [6, [7,8]], [9,10,11] ],\r\n\"grid\":[[2,3],[4,5]], \"\\u0061\":[\"1\"] }\r\n",
		`{"a":1,"grid":[2,"3",4,5],"none":[],"extra":[[]],"other":{},"p":[{"x":6,"y":[7,8]},{"y":[10,11],"x":9}]}`,
		`{"a":1,"grid":[2,3,4,5],"p[0].x":6,"p[0].y":[7,8],"p[1]":{"x":9,"y":[10,11]}}`,
	} {
		got, err := busTable(t).Read([]byte(text))
		require.NoError(t, err, text)
		require.Equal(t, want, got, text)
	}
}

func TestErrorsNameTheCauseAndNoValue(t *testing.T) {
	const secret, rest = "31337", `"grid":[2,3,4,5],"p":[6,7,8,9,10,11]}`
	value := func(text string) string { return `{"a":` + text + "," + rest }
	for text, want := range map[string]string{
		``:                                        "line 1, column 1: expected an object that maps the names of signals to values, found the end",
		`[31337]`:                                 "expected an object",
		"{\x00\"\x00a\x00":                        "save the file as UTF-8",
		`{"a":31337`:                              "expected a comma or }, found the end of the file",
		`{"a":"31337`:                             "not closed",
		`{"a":"31337\q"}`:                         "invalid escape",
		`{"a" 31337}`:                             "expected a colon",
		`{a:31337}`:                               "in double quotes",
		`{'a':31337}`:                             "only straight double quotes",
		`{“a”:31337}`:                             "only straight double quotes",
		"{\"a\":\u00a031337}":                     "no-break space",
		"{\n  // note\n\"a\":31337}":              "line 2, column 3: expected the name of a signal in double quotes: JSON allows no comments",
		`{"a":31337,}`:                            "no comma before }",
		`{"a":[31337,]}`:                          "no comma before ]",
		value("31337") + "{}":                     "nothing after the object",
		value("null"):                             `column 6: signal "a" is null`,
		value("31337.5"):                          "is not an integer",
		value("31337e-400"):                       "is not an integer",
		value("3.1337e40"):                        "write all its digits",
		value("31337e999999999"):                  "write all its digits",
		value("0x31337"):                          "put hexadecimal numbers and leading zeros in quotes",
		value("031337"):                           "leading zeros",
		value("31337n"):                           "not a JSON number",
		value(`"31337.0"`):                        "is not an integer",
		value(`"-0x31337"`):                       "is not an integer",
		value(`"0x-31337"`):                       "is not an integer",
		value(`"0x"`):                             "is not an integer",
		value(`"31_337"`):                         "is not an integer",
		value(`[31337,31337]`):                    `signal "a" takes 1 value, found 2`,
		value(`[]`):                               `signal "a" takes 1 value, found 0`,
		value(`[31337,{}]`):                       "mixes objects with other values",
		value(`31337,"a":31337`):                  `signal "a" is given twice`,
		value(`1,"p[1].x":31337`):                 `signal "p" is given twice`,
		`{"grid":[1,2,"x31337",4]}`:               `the value at index 2 of signal "grid" is not an integer`,
		`{"grid":[[1,2],[31337]]}`:                `signal "grid" takes 4 values, found 3`,
		`{"p":[{"x":1},31337]}`:                   `expected an object for "p[1]"`,
		`{"zebra":31337}`:                         `no input signal "zebra"`,
		`{"gird":31337}`:                          `no input signal "gird": did you mean "grid"?`,
		`{"GRID":31337}`:                          `did you mean "grid"?`,
		`{"main.grid":31337}`:                     `did you mean "grid"?`,
		`{"grid[0]":31337}`:                       `though it has "grid", of 4 values`,
		`{"p":[{"zebra":31337}]}`:                 `no input signal "p[0].zebra", though it has "p", of 6 values`,
		`{}`:                                      `missing signal "a" (1 value), signal "grid" (4 values), signal "p" (6 values)`,
		`{"a":1,"p[0].y":[7,31337]}`:              `missing signal "grid" (4 values), signal "p[0].x" (1 value), signal "p[1].x" (1 value), signal "p[1].y" (2 values)`,
		value(strings.Repeat("[", 99)):            "nested more than 64 deep",
		value(strings.Repeat(secret, 300)):        "more than 1024 characters",
		`{"` + strings.Repeat("n", 2000) + `":1}`: "name has more than 1024 characters",
	} {
		_, err := busTable(t).Read([]byte(text))
		require.ErrorIs(t, err, inputs.ErrInput, text)
		require.ErrorContains(t, err, want, text)
		require.NotContains(t, err.Error(), "337", text)
	}
}

func TestMissingSignalsAreNamed(t *testing.T) {
	for _, name := range []string{"x", "Qz7_kpW", "pathElements", "identity_nullifier", "merkleProofSiblings", "walrusRoot", "walrusTuskY", "nullifierHash2"} {
		table := newTable(t, field.BN254, signal("walrusTuskX", 0, 1), signal(name, 1, 3))
		_, err := table.Read([]byte(`{"walrusTuskX":1}`))
		require.EqualError(t, err, fmt.Sprintf("invalid input: missing signal %q (3 values)", name))
	}

	const obscure = "qzjxvkwpfgh"
	table := newTable(t, field.BN254, signal(obscure, 0, 2), signal("a", 2, 1), signal(obscure+"2", 3, 1))
	_, err := table.Read([]byte(`{"a":1}`))
	require.ErrorContains(t, err, `missing a signal of 2 values at position 1 of the 4 input values, a signal of 1 value that follows "a". A .wasm holds only hashes`)

	var named []inputs.Signal
	for i := range 7 {
		named = append(named, inputs.Signal{Name: fmt.Sprint(obscure, i), Hash: uint64(i), Offset: i, Size: 1})
	}
	_, err = newTable(t, field.BN254, named...).Read([]byte(`{}`))
	require.ErrorContains(t, err, `signal "qzjxvkwpfgh3" (1 value), and 3 more`)
}

func TestTablesAreChecked(t *testing.T) {
	_, err := inputs.NewTable(field.BN254, []inputs.Signal{signal("a", 1, 2)}, 2)
	require.ErrorContains(t, err, "2 values from position 1, of 2")
	_, err = inputs.NewTable(field.BN254, []inputs.Signal{signal("a", 0, 1), signal("a", 1, 1)}, 2)
	require.ErrorContains(t, err, "the same name")
	_, err = inputs.NewTable(field.BN254, nil, inputs.MaxValues+1)
	require.ErrorContains(t, err, "the limit is")
	require.Equal(t, []inputs.Signal{signal("a", 0, 1), signal("grid", 1, 4), signal("p", 5, 6)}, busTable(t).Outermost())
}

// FuzzRead checks that what is accepted is JSON, and means the same once encoding/json has respaced it.
func FuzzRead(f *testing.F) {
	f.Add([]byte(`{"a":"0x1f","grid":[[2,-3],[4e1,true]],"p":[{"x":6,"y":["7"," 8"]},{"x":9.0,"y":[10,"\u0031"]}]}`))
	f.Add([]byte(`{"a":1,"grid":[2,3,4,5],"p":[6,7,8,9,10,11],"none":[]}`))
	table := busTable(f)
	f.Fuzz(func(t *testing.T, text []byte) {
		values, err := table.Read(text)
		if err != nil {
			require.ErrorIs(t, err, inputs.ErrInput)
			return
		}
		for _, value := range values {
			require.True(t, value.Less(&field.BN254.Modulus))
		}
		if text[0] < 0x80 { // It has no byte-order mark.
			var respaced bytes.Buffer
			require.NoError(t, json.Indent(&respaced, text, "", "\t"))
			again, err := table.Read(respaced.Bytes())
			require.NoError(t, err)
			require.Equal(t, values, again)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	element := `"` + new(big.Int).Rsh(field.BN254.Modulus.Big(), 1).String() + `"`
	for _, c := range []struct {
		name, value string
		count       int
	}{{"bits", "1", 8120}, {"elements", element, 2000}, {"million", element, 1 << 20}} {
		b.Run(c.name, func(b *testing.B) {
			table := newTable(b, field.BN254, signal("in", 0, c.count))
			text := []byte(`{"in":[` + strings.Repeat(c.value+",", c.count-1) + c.value + "]}")
			for b.Loop() {
				_, err := table.Read(text)
				require.NoError(b, err)
			}
		})
	}
}
