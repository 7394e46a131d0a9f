package output

import (
	"bufio"
	"bytes"
	"io"
)

// Rereader is a writer for content that needs a second pass over itself.
type Rereader interface {
	io.Writer
	// Written returns what has been written so far.
	Written() (io.ReaderAt, error)
}

// Rereadable takes the writer that a File's content is given, before any write. A regular file is read
// again from its draft. Of anything else, a copy is kept in memory.
func Rereadable(w io.Writer) Rereader {
	if draft, ok := w.(draftWriter); ok {
		return draft
	}
	kept := new(bytes.Buffer)
	return copyingWriter{io.MultiWriter(w, kept), kept}
}

type draftWriter struct {
	*bufio.Writer
	file io.ReaderAt
}

func (w draftWriter) Written() (io.ReaderAt, error) { return w.file, w.Flush() }

type copyingWriter struct {
	io.Writer
	kept *bytes.Buffer
}

func (w copyingWriter) Written() (io.ReaderAt, error) { return bytes.NewReader(w.kept.Bytes()), nil }
