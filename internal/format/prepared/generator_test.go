package prepared_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/circom"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/format/prepared"
	"github.com/gnitro/gnitro/internal/testing/testcircom"
	"github.com/gnitro/gnitro/internal/tools/inspect"
	"github.com/gnitro/gnitro/prover"
)

func TestAGeneratorInEachState(t *testing.T) {
	zkey, err := circomfile.ParseKey(testcircom.ProductKey(t))
	require.NoError(t, err)
	source, err := format.Read(format.Bytes(testcircom.ProductWasm), "generator", (*format.File).Generator)
	require.NoError(t, err)
	current, err := source.Prepare(t.Context())
	require.NoError(t, err)
	otherVersion := bytes.Repeat([]byte{0x7f}, 64)

	for _, c := range []struct {
		stored prepared.Generator
		// inspected is what inspect says of the file, and method how a prover calculates with it.
		inspected, method string
	}{
		{*current, "compiled", "compiled"},
		{prepared.Generator{Source: current.Source, Program: otherVersion}, "compiled by another release: prepare the file again", "compiled"},
		{prepared.Generator{Source: current.Source, Declined: "of a reason"}, "interpreted, because of a reason", "interpreted, because of a reason"},
	} {
		var file bytes.Buffer
		content, err := prepared.EncodeCircom(zkey, nil, &c.stored, true)
		require.NoError(t, err)
		_, err = content.WriteTo(&file)
		require.NoError(t, err)

		facts, err := format.Read(format.Bytes(file.Bytes()), "file", inspect.File)
		require.NoError(t, err)
		require.Contains(t, facts, inspect.Fact{Name: "generator", Value: c.inspected})

		p, err := prover.OpenBytes(t.Context(), file.Bytes(), prover.WithBackend(cpu.New()))
		require.NoError(t, err)
		var method string
		_, public, err := circom.Prove(format.ReportMethod(t.Context(), func(m string) { method = m }), p, []byte(testcircom.GoodInput))
		require.NoError(t, err)
		require.JSONEq(t, `["72"]`, string(public))
		require.Equal(t, c.method, method)
		require.NoError(t, p.Close())

		g, err := circom.NewGenerator(t.Context(), file.Bytes())
		require.NoError(t, err)
		if c.stored.Declined == "" {
			require.NoError(t, g.WhyNotCompiled())
		} else {
			require.ErrorContains(t, g.WhyNotCompiled(), c.stored.Declined)
		}
	}
}

// The fixture was made once, from testcircom's product, and must open for good. Never make it again.
// Its program is of a version that no release has, so the generator comes from its source.
func TestVersion2WithAGeneratorOpensWhole(t *testing.T) {
	file, err := os.ReadFile("testdata/version2-generator.gnitro")
	require.NoError(t, err)
	require.NoError(t, prove(t, cpu.New(), file, testcircom.GoodInput))
	require.ErrorContains(t, prove(t, cpu.New(), file, testcircom.AssertingInput), testcircom.AssertText)
}
