package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gnitro/gnitro/internal/solver"
)

const (
	ownModule = "github.com/gnitro/gnitro"
	unknown   = "unknown"
)

// version is what --version prints.
type version struct {
	OK      bool   `json:"ok"`
	Version string `json:"version"`
	Commit  string `json:"commit"`
	Gnark   string `json:"gnark"`
	CUDA    bool   `json:"cuda"`
	Go      string `json:"go"`
}

// addVersionFlag uses cobra's own flag, which it answers before it asks for the required ones.
func addVersionFlag(root *cobra.Command) {
	build, _ := debug.ReadBuildInfo()
	v := versionOf(cmp.Or(build, new(debug.BuildInfo)))
	object, _ := json.Marshal(v) // Strings and booleans cannot fail.
	root.Version, root.Annotations = v.String(), map[string]string{jsonFlag: string(object)}
	root.SetVersionTemplate(`{{if .Flags.GetBool "json"}}{{.Annotations.json}}{{else}}{{.Version}}{{end}}` + "\n")
	root.Flags().Bool("version", false, "print the versions of gnitro and gnark, and whether CUDA is linked")
}

// pseudoVersion matches the end of the version that Go gives an untagged commit: a time, and the start of the hash.
var pseudoVersion = regexp.MustCompile(`\d{14}-([0-9a-f]{12})$`)

func versionOf(build *debug.BuildInfo) version {
	settings := map[string]string{}
	for _, setting := range build.Settings {
		settings[setting.Key] = setting.Value
	}
	v := version{
		OK: true, Gnark: cmp.Or(solver.LinkedGnark(), unknown), Go: runtime.Version(),
		CUDA: slices.Contains(strings.Split(settings["-tags"], ","), "cuda"),
	}
	// The commit that Go records is the main module's, which is not ours in a program that imports this package.
	if build.Main.Path == ownModule {
		v.Commit = settings["vcs.revision"]
	}
	for _, module := range append([]*debug.Module{&build.Main}, build.Deps...) {
		if module.Path == ownModule {
			v.Version = cmp.Or(module.Replace, module).Version
		}
	}
	if match := pseudoVersion.FindStringSubmatch(v.Version); match != nil {
		v.Commit = cmp.Or(v.Commit, match[1])
	}
	v.Version, v.Commit = cmp.Or(v.Version, unknown), cmp.Or(v.Commit, unknown)
	return v
}

func (v version) String() string {
	cuda := "not linked"
	if v.CUDA {
		cuda = "linked"
	}
	return fmt.Sprintf("gnitro  %s\ncommit  %s\ngnark   %s\ncuda    %s\ngo      %s", v.Version, v.Commit, v.Gnark, cuda, v.Go)
}
