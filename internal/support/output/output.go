// Package output is the one place that writes files. A regular file appears whole or not at all.
package output

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// File is something to write.
type File struct {
	Path    string
	Content io.WriterTo
	// Stream, unless it is nil, takes the content. Path then only names it.
	Stream io.Writer
	// Private keeps other users from reading a new file.
	Private bool
}

// Func is content that is made as it is written.
type Func func(io.Writer) (int64, error)

// WriteTo calls f.
func (f Func) WriteTo(w io.Writer) (int64, error) { return f(w) }

// drafts are the temporary files that exist. The lock is held to create or rename one.
var drafts = struct {
	sync.Mutex
	paths map[string]bool
}{paths: map[string]bool{}}

// Abandon is for a process that is about to end. It removes all drafts, and blocks every Write for good.
func Abandon() {
	drafts.Lock()
	for draft := range drafts.paths {
		_ = os.Remove(draft)
	}
}

// Write writes each regular file as a draft beside its place, and renames the drafts once all the
// files are written in full. It follows symbolic links. Devices, pipes and open descriptors cannot be
// renamed over, and are written directly. It does without renameio, which does not build on Windows.
func Write(files ...File) error {
	var regular []File
	for _, f := range files {
		place, err := f.Place()
		if err == nil && place == "" {
			// These come first since a closed pipe ends the process, which would leave drafts behind.
			err = f.writeDirectly()
		}
		if err != nil {
			return fmt.Errorf("write %s: %w", f.Path, err)
		}
		if place != "" {
			f.Path = place
			regular = append(regular, f)
		}
	}
	paths := make([]string, len(regular))
	for i, f := range regular {
		paths[i] = filepath.Join(filepath.Dir(f.Path), ".gnitro-"+rand.Text())
		defer removeDraft(paths[i])
		if err := f.writeDraft(paths[i]); err != nil {
			return fmt.Errorf("write %s: %w", f.Path, err)
		}
	}
	drafts.Lock()
	defer drafts.Unlock()
	for i, f := range regular {
		if err := os.Rename(paths[i], f.Path); err != nil {
			return fmt.Errorf("write %s: %w", f.Path, err)
		}
	}
	return nil
}

// maxLinks is how many symbolic links Linux follows before it gives up.
const maxLinks = 40

// Place returns the path, free of symbolic links, of the regular file that Write would create or
// replace. It is empty for what is written directly.
func (f File) Place() (string, error) {
	if f.Stream != nil {
		return "", nil
	}
	path := f.Path
	for range maxLinks {
		folder, name := filepath.Split(path)
		folder, err := filepath.EvalSymlinks(folder + ".")
		if err != nil {
			return "", err
		}
		// What a shell has opened, perhaps for appending, must stay the same file.
		if isLinuxDescriptor, _ := filepath.Match("/proc/*/fd", folder); isLinuxDescriptor || folder == "/dev/fd" {
			return "", nil
		}
		path = filepath.Join(folder, name)
		info, err := os.Lstat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist), err == nil && info.Mode().IsRegular():
			return path, nil
		case err != nil:
			return "", err
		case info.IsDir():
			return "", errors.New("it is a directory")
		case info.Mode()&fs.ModeSymlink == 0:
			return "", nil
		}
		if path, err = os.Readlink(path); err != nil {
			return "", err
		}
		if !filepath.IsAbs(path) {
			path = folder + string(filepath.Separator) + path // Join would cancel a link against a ".." after it.
		}
	}
	return "", errors.New("it is a loop of symbolic links")
}

func (f File) writeDirectly() error {
	if f.Stream != nil {
		return f.writeTo(f.Stream, nil)
	}
	file, err := os.OpenFile(f.Path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	return errors.Join(f.writeTo(file, nil), file.Close())
}

// writeDraft gives the draft the permissions of the file that it will replace.
func (f File) writeDraft(draft string) (err error) {
	file, err := f.createDraft(draft)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if existing, missing := os.Stat(f.Path); missing == nil {
		if err := file.Chmod(existing.Mode().Perm()); err != nil {
			return err
		}
	}
	return writeSynced(file, func(w io.Writer) error { return f.writeTo(w, file) })
}

// bufferBytes gathers gnark's writes of one point each.
const bufferBytes = 1 << 20

// buffers spares a batch of small proofs from allocating a buffer for each file.
var buffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, bufferBytes) }}

// writeTo takes a draft as its own reader, and nil for anything else.
func (f File) writeTo(w io.Writer, written io.ReaderAt) error {
	buffer := buffers.Get().(*bufio.Writer)
	defer buffers.Put(buffer)
	buffer.Reset(w)
	defer buffer.Reset(nil)
	var to io.Writer = buffer
	if written != nil {
		to = draftWriter{buffer, written}
	}
	if _, err := f.Content.WriteTo(to); err != nil {
		return err
	}
	return buffer.Flush()
}

func (f File) createDraft(draft string) (*os.File, error) {
	permissions := fs.FileMode(0o666)
	if f.Private {
		permissions = 0o600
	}
	drafts.Lock()
	defer drafts.Unlock()
	drafts.paths[draft] = true
	return os.OpenFile(draft, os.O_RDWR|os.O_CREATE|os.O_EXCL, permissions)
}

func removeDraft(draft string) {
	drafts.Lock()
	defer drafts.Unlock()
	delete(drafts.paths, draft)
	_ = os.Remove(draft) // It is gone if all went well.
}
