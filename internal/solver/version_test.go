package solver

import (
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAForkIsNamedByItsPath(t *testing.T) {
	for want, replacement := range map[string]*debug.Module{
		"v0.14.0":                  nil,
		"v0.16.1":                  {Path: gnarkPath, Version: "v0.16.1"},
		"example.com/fork@v0.15.0": {Path: "example.com/fork", Version: "v0.15.0"},
	} {
		require.Equal(t, want, gnarkIn(&debug.BuildInfo{Deps: []*debug.Module{{Path: gnarkPath, Version: "v0.14.0", Replace: replacement}}}))
	}
}
