package cli

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/proofform"
)

// batchEntry is one witness of a batch, and what became of it.
type batchEntry struct {
	Witness path   `json:"witness"`
	Wrote   []path `json:"wrote,omitempty"`
	Error   string `json:"error,omitempty"`

	proof, public path
}

// blame names the witness, unless err does so already or is nil.
func (e *batchEntry) blame(err error) error {
	if err == nil || strings.Contains(err.Error(), string(e.Witness)+":") {
		return err
	}
	return fmt.Errorf("%s: %w", e.Witness, err)
}

// findWitnesses expands folders and patterns, and lists each path once.
func findWitnesses(args []string) (witnesses []path, err error) {
	seen := map[string]bool{}
	for _, arg := range args {
		found, err := expand(arg)
		if err != nil {
			return nil, err
		}
		for _, name := range found {
			if !seen[filepath.Clean(name)] {
				seen[filepath.Clean(name)], witnesses = true, append(witnesses, path(name))
			}
		}
	}
	return witnesses, nil
}

// batchOutput matches the names that nameOutputs gives, so that proofs may lie beside their witnesses.
var batchOutput = regexp.MustCompile(`\.(proof|public)\.(bin|json|hex)$`)

// expand leaves out what is hidden, the outputs of an earlier batch, and folders within. A missing file fails in its turn.
func expand(arg string) (names []string, err error) {
	info, err := os.Stat(arg)
	switch {
	case arg == "":
		return nil, usagef("the name of a witness is empty")
	case path(arg).isStdin():
		return nil, usagef("a batch names each proof after its witness's file, so none can come from standard input")
	case err == nil && info.IsDir():
		entries, err := os.ReadDir(arg)
		if err != nil {
			return nil, fmt.Errorf("read the folder of witnesses: %w", err)
		}
		for _, entry := range entries {
			names = append(names, filepath.Join(arg, entry.Name()))
		}
	case err != nil && strings.ContainsAny(arg, "*?["):
		if names, err = filepath.Glob(arg); err != nil {
			return nil, usagef("%s: %w", arg, err)
		}
	default:
		return []string{arg}, nil
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		info, err := os.Stat(name)
		return strings.HasPrefix(filepath.Base(name), ".") || batchOutput.MatchString(name) || err == nil && !info.Mode().IsRegular()
	})
	if len(names) == 0 {
		return nil, fmt.Errorf("found no witness in %s", arg)
	}
	return names, nil
}

// nameOutputs names each output after its witness. If two would then have the same name, all names start at
// the folder that the witnesses have in common.
func nameOutputs(witnesses []path, folder path, f proofform.Form) ([]batchEntry, error) {
	if folder.isStdout() {
		return nil, usagef("--out must be a folder")
	}
	stems := make([]string, len(witnesses))
	for i, w := range witnesses {
		stems[i] = withoutExtension(filepath.Base(string(w)))
	}
	if _, _, collide := firstCollision(stems); collide {
		var err error
		if stems, err = stemsWithFolders(witnesses); err != nil {
			return nil, err
		}
	}
	if i, j, collide := firstCollision(stems); collide {
		return nil, usagef("the proofs of %s and %s would have the same name: rename one, or prove them apart", witnesses[i], witnesses[j])
	}
	entries := make([]batchEntry, len(witnesses))
	for i, w := range witnesses {
		stem := path(filepath.Join(string(folder), stems[i]))
		entries[i] = batchEntry{Witness: w, proof: stem + path(".proof"+f.Extension), public: stem + path(".public"+f.PublicExtension())}
	}
	return entries, nil
}

func withoutExtension(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }

func firstCollision(stems []string) (i, j int, found bool) {
	seen := make(map[string]int, len(stems))
	for j, stem := range stems {
		if runtime.GOOS == "darwin" || runtime.GOOS == "windows" { // Their usual file systems ignore case.
			stem = strings.ToLower(stem)
		}
		if i, found := seen[stem]; found {
			return i, j, true
		}
		seen[stem] = j
	}
	return 0, 0, false
}

// stemsWithFolders returns each path from the deepest folder that holds them all, with no extension.
func stemsWithFolders(witnesses []path) ([]string, error) {
	parts := make([][]string, len(witnesses))
	var common []string
	for i, w := range witnesses {
		absolute, err := filepath.Abs(string(w))
		if err != nil {
			return nil, err
		}
		parts[i] = strings.Split(absolute[len(filepath.VolumeName(absolute)):], string(filepath.Separator))
		folders := parts[i][:len(parts[i])-1]
		if i == 0 {
			common = folders
		}
		for len(common) > len(folders) || !slices.Equal(common, folders[:len(common)]) {
			common = common[:len(common)-1]
		}
	}
	stems := make([]string, len(witnesses))
	for i := range parts {
		stems[i] = withoutExtension(filepath.Join(parts[i][len(common):]...))
	}
	return stems, nil
}

// prepareOutputs makes the folders, and refuses any output that would replace an input or a key.
func (b *batch) prepareOutputs(c *console) error {
	inputs, outputs := b.paths(), make([]path, 0, 2*len(b.entries))
	for _, e := range b.entries {
		if err := os.MkdirAll(filepath.Dir(string(e.proof)), fs.ModePerm); err != nil {
			return fmt.Errorf("make the folder for the proofs: %w", err)
		}
		inputs, outputs = append(inputs, e.Witness), append(outputs, e.proof, e.public)
	}
	return c.checkOutputs(outputs, inputs, keepKeys(*b.force, format.GnarkProof))
}
