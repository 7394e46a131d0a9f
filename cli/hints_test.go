package cli_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/testing/testcircuits"
)

func TestInspectAndTheReportCountNativeCalls(t *testing.T) {
	workspace(t, testcircuits.Lookups)
	succeed(t, "prepare --circuit circuit --key pk --out file --backend cpu")
	proved := object(t, succeed(t, proveLine+" --json --backend cpu"))
	require.Positive(t, proved["native_hint_calls"])
	require.Equal(t, proved["hint_calls"], proved["native_hint_calls"].(float64)+1, "all but the commitment's mask")
	require.Contains(t, proved["hint_time"].([]any)[0], "ms")
	for _, name := range []string{"circuit", "file"} {
		require.Subset(t, object(t, succeed(t, "inspect --json "+name)),
			map[string]any{"hint_calls": proved["hint_calls"], "native_hint_calls": proved["native_hint_calls"]})
		require.Regexp(t, `(?s)hint time estimate +\d+% .*logderivarg.countHint: (\d+) of \d+ calls native`, succeed(t, "inspect "+name).stdout)
	}
	require.Regexp(t, `hint calls +\d+ of \d+ native\nhint time +\d+% gnark/.* ms\n`, succeed(t, proveLine+" --backend cpu").stderr)
	require.NotContains(t, succeed(t, proveLine+" --backend cpu --solver gnark").stderr, "hint calls")
}
