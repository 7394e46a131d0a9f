package gnarkfile

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Output is a file to write.
type Output struct {
	Path    string
	Content io.WriterTo
}

// Write puts the outputs in place, each atomically, once all of them are written in full.
func Write(outputs ...Output) error {
	pending := make([]*renameio.PendingFile, len(outputs))
	for i, output := range outputs {
		file, err := renameio.NewPendingFile(output.Path, renameio.WithTempDir(filepath.Dir(output.Path)),
			renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
		if err == nil {
			defer func() { _ = file.Cleanup() }()
			buffer := bufio.NewWriterSize(file, 1<<20)
			_, err = output.Content.WriteTo(buffer)
			err = cmp.Or(err, buffer.Flush(), file.Sync())
		}
		if err != nil {
			return fmt.Errorf("write %s: %w", output.Path, err)
		}
		pending[i] = file
	}
	for i, file := range pending {
		if err := file.CloseAtomicallyReplace(); err != nil {
			return fmt.Errorf("write %s: %w", outputs[i].Path, err)
		}
	}
	return nil
}
