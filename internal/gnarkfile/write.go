package gnarkfile

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
)

// Output is a file to write.
type Output struct {
	Path    string
	Content io.WriterTo
}

// unfinished has the drafts that exist. Its lock is held to create or rename one.
var unfinished = struct {
	sync.Mutex
	drafts map[string]bool
}{drafts: map[string]bool{}}

// Abandon is for a process that is about to end. It removes all drafts, and blocks every Write for good.
func Abandon() {
	unfinished.Lock()
	for draft := range unfinished.drafts {
		_ = os.Remove(draft)
	}
}

func createDraft(draft string) (*os.File, error) {
	unfinished.Lock()
	defer unfinished.Unlock()
	unfinished.drafts[draft] = true
	return os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

func removeDraft(draft string) {
	unfinished.Lock()
	defer unfinished.Unlock()
	delete(unfinished.drafts, draft)
	_ = os.Remove(draft) // It is gone if all went well.
}

// Write puts the outputs in place, each atomically, once all of them are written in full. It does
// without renameio, which would keep the library from building on Windows.
func Write(outputs ...Output) error {
	drafts := make([]string, len(outputs))
	for i, output := range outputs {
		drafts[i] = filepath.Join(filepath.Dir(output.Path), ".gnitro-"+rand.Text())
		defer removeDraft(drafts[i])
		if err := output.writeAs(drafts[i]); err != nil {
			return fmt.Errorf("write %s: %w", output.Path, err)
		}
	}
	unfinished.Lock()
	defer unfinished.Unlock()
	for i, output := range outputs {
		if err := os.Rename(drafts[i], output.Path); err != nil {
			return fmt.Errorf("write %s: %w", output.Path, err)
		}
	}
	return nil
}

// writeAs gives the draft the permissions of the file that it will replace.
func (o Output) writeAs(draft string) error {
	file, err := createDraft(draft)
	if err != nil {
		return err
	}
	if existing, missing := os.Stat(o.Path); missing == nil {
		err = file.Chmod(existing.Mode().Perm())
	}
	buffer := bufio.NewWriterSize(file, 1<<20)
	if err == nil {
		_, err = o.Content.WriteTo(buffer)
	}
	return cmp.Or(err, buffer.Flush(), file.Sync(), file.Close())
}
