package solver

import (
	"cmp"
	"fmt"
	"reflect"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/consensys/gnark"
	"github.com/consensys/gnark/constraint"
	gnarksolver "github.com/consensys/gnark/constraint/solver"
)

// LinkedGnark is the version of gnark's module in this program, such as "v0.16.1". A fork or a local
// copy has its path before that.
var LinkedGnark = sync.OnceValue(func() string {
	if build, ok := debug.ReadBuildInfo(); ok && len(build.Deps) > 0 {
		return gnarkIn(build)
	}
	// A test binary lists no modules, but gnark's files lie in a folder named for its version.
	hint := reflect.ValueOf(gnarksolver.InvZeroHint).Pointer()
	file, _ := runtime.FuncForPC(hint).FileLine(hint)
	_, rest, _ := strings.Cut(file, gnarkPath+"@")
	version, _, _ := strings.Cut(rest, "/")
	// With -trimpath the folder has the version that go.mod requires, even where another replaces it.
	if own := gnark.Version; version != "" && !strings.HasPrefix(version, fmt.Sprintf("v%d.%d.", own.Major, own.Minor)) {
		return "v" + own.String()
	}
	return version
})

// hasOldGKR reports whether a system has the GKR circuit that gnark kept beside the instructions up to v0.14. Only gnark's
// solver has its hints.
func hasOldGKR(core *constraint.System) bool {
	info := reflect.ValueOf(core).Elem().FieldByName("GkrInfo")
	return info.IsValid() && info.FieldByName("Circuit").Len() > 0
}

const gnarkPath = "github.com/consensys/gnark"

func gnarkIn(build *debug.BuildInfo) string {
	for _, m := range build.Deps {
		if m.Path != gnarkPath {
			continue
		}
		if m = cmp.Or(m.Replace, m); m.Path != gnarkPath {
			return m.Path + "@" + m.Version
		}
		return m.Version
	}
	return ""
}
