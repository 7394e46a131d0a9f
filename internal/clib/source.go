package clib

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/support/parallel"
	"github.com/gnitro/gnitro/internal/support/snapshot"
)

// Source is a key that the caller gives: a buffer, or the path of a file.
type Source struct {
	buffer []byte
	path   string
	isPath bool
}

// Buffer is a key in the caller's memory.
func Buffer(data []byte) Source { return Source{buffer: data} }

// Path is a key in a regular file.
func Path(path string) Source { return Source{path: path, isPath: true} }

// fileVersion is what the file system says of a file. Any write changes ctime, which no program can set back.
type fileVersion struct {
	device, inode uint64
	size          int64
	mtime, ctime  unix.Timespec
}

func versionOf(file *os.File) (fileVersion, error) {
	var s unix.Stat_t
	if err := unix.Fstat(int(file.Fd()), &s); err != nil {
		return fileVersion{}, fmt.Errorf("stat %s: %w", file.Name(), err)
	}
	if s.Mode&unix.S_IFMT != unix.S_IFREG {
		return fileVersion{}, fmt.Errorf("%s is not a regular file", file.Name())
	}
	//nolint:unconvert // The type of Dev depends on the platform.
	return fileVersion{uint64(s.Dev), s.Ino, s.Size, s.Mtim, s.Ctim}, nil
}

// reader is an open Source. It never maps a file, since reading a mapping after the file was cut short raises SIGBUS.
type reader struct {
	Source
	size int

	// The rest is zero for a buffer.
	file    *os.File
	version fileVersion
	// age is the time from the file's last change to its opening.
	age time.Duration
}

func (s Source) open() (*reader, error) {
	r := &reader{Source: s, size: len(s.buffer)}
	if !s.isPath {
		return r, nil
	}
	now := time.Now()
	var err error
	// Without O_NONBLOCK, opening a named pipe would wait for a writer.
	if r.file, err = os.OpenFile(s.path, os.O_RDONLY|unix.O_NONBLOCK, 0); err != nil {
		return nil, err
	}
	if r.version, err = versionOf(r.file); err != nil {
		return nil, errors.Join(err, r.file.Close())
	}
	r.size, r.age = int(r.version.size), now.Sub(time.Unix(r.version.ctime.Unix()))
	return r, nil
}

func (r *reader) close() {
	if r.file != nil {
		r.file.Close()
	}
}

// changed reports whether a file has been written to since it was opened.
func (r *reader) changed() bool {
	if r.file == nil {
		return false
	}
	now, err := versionOf(r.file)
	return err != nil || now != r.version
}

// checkBundle reads only the start, so that a large file of another kind is refused before it is copied.
func (r *reader) checkBundle() error {
	from := format.Bytes(r.buffer)
	if r.file != nil {
		from = format.Stream(r.path, io.NewSectionReader(r.file, 0, int64(r.size)))
	}
	_, err := format.Read(from, "key", func(f *format.File) (*format.Bundle, error) {
		if f.IsBundle() {
			return nil, nil
		}
		return f.Bundle()
	})
	return err
}

// chunkBytes is what one core compares at a time. It fits that core's cache, and hides a system call.
const chunkBytes = 256 << 10

var chunks = sync.Pool{New: func() any { return new([chunkBytes]byte) }}

// equals compares the content with a snapshot on all cores. Unlike a hash this has no collisions, and it stops
// at the first difference.
func (r *reader) equals(s snapshot.Copy) bool {
	if r.size != len(s) {
		return false
	}
	var differs atomic.Bool
	parallel.Ranges(r.size, chunkBytes, func(begin, end int) {
		if !differs.Load() && !r.hasAt(s[begin:end], begin) {
			differs.Store(true)
		}
	})
	return !differs.Load()
}

func (r *reader) hasAt(want []byte, offset int) bool {
	if r.file == nil {
		return bytes.Equal(r.buffer[offset:][:len(want)], want)
	}
	chunk := chunks.Get().(*[chunkBytes]byte)
	defer chunks.Put(chunk)
	n, _ := r.file.ReadAt(chunk[:len(want)], int64(offset)) // A failure is a difference, and copy then reports it.
	return bytes.Equal(chunk[:n], want)
}

func (r *reader) copy() (snapshot.Copy, error) {
	if r.file == nil {
		return snapshot.Take(bytes.NewReader(r.buffer), r.size)
	}
	s, err := snapshot.Take(r.file, r.size)
	// Renaming another file over this one changes its ctime and not its content, so that is no reason to fail.
	if errors.Is(err, io.EOF) || err == nil && r.changed() && !r.equals(s) {
		return nil, errors.Join(fmt.Errorf("%s changed while it was read", r.path), s.Free())
	}
	return s, err
}
