package output

import (
	"io"
	"slices"

	"golang.org/x/sync/errgroup"
)

// syncBytes is how much is written between two background syncs: about 20 ms of a disk's time.
const syncBytes = 16 << 20

// syncer is the part of a file that a syncingWriter uses.
type syncer interface {
	io.Writer
	Sync() error
}

// syncingWriter syncs a large file in the background as it grows. The disk then works while the content is
// made, and the last sync has little left to do.
type syncingWriter struct {
	file     syncer
	unsynced int
	syncs    errgroup.Group
}

// writeSynced hands write a writer to the file, and returns once all is on the disk or has failed.
func writeSynced(file syncer, write func(io.Writer) error) error {
	w := &syncingWriter{file: file}
	w.syncs.SetLimit(1)
	err := write(w)
	// Linux reports a disk's failure to one sync only, so that of a background sync counts.
	if failure := w.syncs.Wait(); err == nil {
		err = failure
	}
	if err != nil {
		return err
	}
	return file.Sync()
}

func (w *syncingWriter) Write(data []byte) (written int, err error) {
	for part := range slices.Chunk(data, syncBytes) {
		n, err := w.file.Write(part)
		if written += n; err != nil {
			return written, err
		}
		if w.unsynced += n; w.unsynced >= syncBytes && w.syncs.TryGo(w.file.Sync) {
			w.unsynced = 0
		}
	}
	return written, nil
}
