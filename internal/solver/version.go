package solver

import (
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	gnarksolver "github.com/consensys/gnark/constraint/solver"
)

// testedVersions are the versions of gnark that native_test.go has passed with. A hint can change
// its layout and keep its name, so with any other, every hint goes through gnark's own function.
var testedVersions = []string{"v0.16.1"}

var testedGnark = sync.OnceValue(func() bool {
	if build, ok := debug.ReadBuildInfo(); ok && len(build.Deps) > 0 {
		return hasTestedGnark(build)
	}
	// A test binary lists no modules, but gnark's files lie in a folder named for its version.
	hint := reflect.ValueOf(gnarksolver.InvZeroHint).Pointer()
	file, _ := runtime.FuncForPC(hint).FileLine(hint)
	return slices.ContainsFunc(testedVersions, func(v string) bool { return strings.Contains(file, gnarkPath+"@"+v+"/") })
})

const gnarkPath = "github.com/consensys/gnark"

func hasTestedGnark(build *debug.BuildInfo) bool {
	return slices.ContainsFunc(build.Deps, func(m *debug.Module) bool {
		linked := m
		if m.Replace != nil {
			linked = m.Replace
		}
		return m.Path == gnarkPath && linked.Path == gnarkPath && slices.Contains(testedVersions, linked.Version)
	})
}
