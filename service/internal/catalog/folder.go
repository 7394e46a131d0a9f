package catalog

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var (
	// keyExtensions are in order of preference: a prepared file loads faster.
	keyExtensions = []string{".gnitro", ".zkey"}
	// generatorExtensions are those of a .wasm, and the two that are usual for a circom-witnesscalc graph.
	generatorExtensions = []string{".wasm", ".graph", ".wcd"}
	allExtensions       = slices.Concat(keyExtensions, generatorExtensions, []string{r1csExtension})
)

const r1csExtension = ".r1cs"

// entry is the files of one circuit, as they were at one moment. The zero value is that of a circuit with no key.
type entry struct {
	// stem is the files' path without an extension.
	stem string
	// stamp changes whenever one of the files is added, removed, replaced or written to.
	stamp string
}

// scan returns the entry of every NAME.gnitro and NAME.zkey but hidden ones, by name.
func scan(folder string) (map[string]entry, error) {
	files, err := os.ReadDir(folder)
	if err != nil {
		return nil, fmt.Errorf("read the folder of circuits: %w", err)
	}
	entries := map[string]entry{}
	for _, file := range files {
		if extension := filepath.Ext(file.Name()); slices.Contains(keyExtensions, extension) && !strings.HasPrefix(file.Name(), ".") {
			name := strings.TrimSuffix(file.Name(), extension)
			entries[name] = entryAt(filepath.Join(folder, name))
		}
	}
	return entries, nil
}

// entryAt follows symbolic links, so it sees one that has been pointed at another file.
func entryAt(stem string) entry {
	e := entry{stem: stem}
	for _, extension := range allExtensions {
		if stamp, err := stampOf(stem + extension); err != nil {
			e.stamp += fmt.Sprintln(err)
		} else {
			e.stamp += fmt.Sprintln(stamp)
		}
	}
	return e
}

// has holds for a link whose target is missing too, which is a file that cannot be read and not one that was removed.
func (e entry) has(extension string) bool {
	_, err := os.Lstat(e.stem + extension)
	return err == nil
}
