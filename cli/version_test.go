package cli

import (
	"encoding/json"
	"fmt"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/consensys/gnark"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend/auto"
	"github.com/gnitro/gnitro/internal/testing/testenv"
)

func TestVersionFlag(t *testing.T) {
	testenv.GPU(t)
	output := func(args ...string) string {
		var stdout, stderr strings.Builder
		require.Zero(t, Run(t.Context(), args, &stdout, &stderr), stderr.String())
		return stdout.String()
	}
	var v version
	require.NoError(t, json.Unmarshal([]byte(output("--version", "--json")), &v))
	require.True(t, v.OK)
	require.Contains(t, v.Gnark, fmt.Sprintf("v0.%d.", gnark.Version.Minor))
	_, err := auto.Cards()
	require.Equal(t, err == nil, v.CUDA)
	require.Regexp(t, `^gnitro +\S+\ncommit +\S+\ngnark +`+v.Gnark+`\ncuda +(not )?linked\ngo +go1.*\n$`, output("--version"))
}

func TestVersionOfEachKindOfBuild(t *testing.T) {
	const pseudo, hash = "v0.0.0-20260102030405-0123456789ab", "0123456789abcdef0123456789abcdef01234567"
	stamped := []debug.BuildSetting{{Key: "vcs.revision", Value: hash}, {Key: "-tags", Value: "oldgnark,cuda"}}
	ours := func(version string) debug.Module { return debug.Module{Path: ownModule, Version: version} }
	importing := func(replacement *debug.Module) debug.BuildInfo {
		return debug.BuildInfo{
			Main: debug.Module{Path: "example.com/yours", Version: "v9.0.0"}, Settings: stamped,
			Deps: []*debug.Module{{Path: ownModule, Version: pseudo, Replace: replacement}},
		}
	}
	for name, test := range map[string]struct {
		build           debug.BuildInfo
		version, commit string
		cuda            bool
	}{
		"clone at a tag":      {debug.BuildInfo{Main: ours("v1.2.0"), Settings: stamped}, "v1.2.0", hash, true},
		"clone with changes":  {debug.BuildInfo{Main: ours(pseudo + "+dirty"), Settings: stamped}, pseudo + "+dirty", hash, true},
		"installed from git":  {debug.BuildInfo{Main: ours(pseudo)}, pseudo, "0123456789ab", false},
		"imported":            {importing(nil), pseudo, "0123456789ab", true},
		"imported from clone": {importing(&debug.Module{Path: "../clone", Version: "(devel)"}), "(devel)", unknown, true},
		"no information":      {debug.BuildInfo{}, unknown, unknown, false},
	} {
		v := versionOf(&test.build)
		require.Equal(t, test.version, v.Version, name)
		require.Equal(t, test.commit, v.Commit, name)
		require.Equal(t, test.cuda, v.CUDA, name)
	}
}
