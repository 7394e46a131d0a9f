// Package format opens any file that gnitro reads, from a path, a stream or bytes, and says what it is.
// A file's kind comes from its first bytes, so one of the wrong kind is refused before it is read. The
// packages below this one each decode one format, from bytes.
package format

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/edsrzf/mmap-go"

	"github.com/gnitro/gnitro/internal/support/text"
)

// Source is where a file comes from.
type Source struct {
	name   string
	isPath bool
	stream io.Reader
	data   []byte
	offset Offset
}

// Offset says where the parts of a combined file start.
type Offset struct {
	Bytes int64
	// Given tells an offset of 0 from none.
	Given bool
	// Flag is how the user gives one, for messages. It is empty where there is no way.
	Flag string
}

// At skips the start of a path or a stream. With an offset given, Open takes only gnark's keys and circuits.
func (s Source) At(offset Offset) Source {
	s.offset = offset
	return s
}

// Path is a regular file, a pipe or a device.
func Path(path string) Source { return Source{name: path, isPath: true} }

// Stream is read once, to its end. Errors call it by name.
func Stream(name string, r io.Reader) Source { return Source{name: name, stream: r} }

// Bytes are used in place, and never changed.
func Bytes(data []byte) Source { return Source{data: data} }

// headBytes is what Open reads. It holds any proof, and the members by which a JSON key is known.
const headBytes = 64 << 10

// File is an open file. It is not safe for concurrent use.
type File struct {
	// Name is empty for bytes.
	Name string
	Kind Kind

	offset  Offset    // The bytes before it count neither in data nor in size.
	data    []byte    // The head, and after load the whole.
	rest    io.Reader // Nil once data is whole.
	size    int64     // Of a regular file, and otherwise 0.
	handle  *os.File
	mapping mmap.MMap
	copies  [][]byte // What Close wipes.
	bundle  *Bundle  // Nil until it is parsed.
	parts   *Parts   // Nil until they are found.
}

// Open reads a file's head. noun, such as "witness", names a file that cannot be read at all.
func Open(from Source, noun string) (*File, error) {
	f := &File{Name: from.name, data: from.data, rest: from.stream, offset: from.offset}
	if err := f.readHead(from.isPath); err != nil {
		return nil, errors.Join(fmt.Errorf("read the %s: %w", noun, err), f.Close())
	}
	head := f.data[:min(len(f.data), headBytes)]
	switch {
	case f.offset.Given:
		if f.Kind = identifyParts(head); f.Kind == Unknown {
			return nil, errors.Join(fmt.Errorf("%s has no gnark key or circuit at byte %d", f.Name, f.offset.Bytes), f.Close())
		}
	case f.rest == nil:
		f.Kind = identify(head, int64(len(f.data)))
	default:
		f.Kind = identify(head, f.size)
	}
	return f, nil
}

// Read is Open, decode and Close, for a result that does not refer to the file's bytes.
func Read[T any](from Source, noun string, decode func(*File) (T, error)) (result T, err error) {
	f, err := Open(from, noun)
	if err != nil {
		return result, err
	}
	result, err = decode(f)
	if closing := f.Close(); err == nil {
		err = closing
	}
	return result, err
}

func (f *File) readHead(isPath bool) (err error) {
	if isPath {
		if f.handle, err = os.Open(f.Name); err != nil {
			return err
		}
		info, err := f.handle.Stat()
		if err != nil {
			return err
		}
		if f.rest = f.handle; info.Mode().IsRegular() {
			f.size = info.Size()
		}
	}
	if f.rest == nil {
		return nil
	}
	if err := f.skipToOffset(); err != nil {
		return err
	}
	head := f.keep(make([]byte, headBytes))
	n, err := io.ReadFull(f.rest, head)
	if f.data = head[:n]; errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		f.rest, err = nil, nil
	}
	return err
}

// skipToOffset leaves nothing to read where the file ends sooner.
func (f *File) skipToOffset() (err error) {
	if f.size > 0 {
		skipped := min(f.offset.Bytes, f.size)
		f.size -= skipped
		_, err = f.handle.Seek(skipped, io.SeekCurrent)
	} else if _, err = io.CopyN(io.Discard, f.rest, f.offset.Bytes); errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// load returns the whole file, unless it has more than limit bytes.
func (f *File) load(limit int64) (_ []byte, err error) {
	tooLarge := fmt.Errorf("it is over the limit of %d MiB", limit>>20)
	switch {
	case f.rest == nil:
		return f.data, nil
	case f.size > limit:
		return nil, tooLarge
	case f.size > 0 && f.Kind.has(mapped):
		protection := mmap.RDONLY
		if f.Kind == Prepared { // Private pages, so that damaged solver code could at worst spoil a copy.
			protection = mmap.COPY
		}
		if f.mapping, err = mmap.Map(f.handle, protection, 0); err == nil {
			f.data, f.rest = f.mapping[min(f.offset.Bytes, int64(len(f.mapping))):], nil
			return f.data, nil
		}
		// Some file systems cannot map, so the file is read instead.
	}
	// With its size known, a file is read in place, with no copy left behind.
	whole := bytes.NewBuffer(append(make([]byte, 0, f.size+bytes.MinRead), f.data...))
	_, err = whole.ReadFrom(io.LimitReader(f.rest, limit-int64(len(f.data))+1))
	if f.keep(whole.Bytes()); err != nil {
		return nil, err
	}
	if int64(whole.Len()) > limit {
		return nil, tooLarge
	}
	f.data, f.rest = whole.Bytes(), nil
	return f.data, nil
}

// noLimit is for keys and circuits, which are as large as their job.
const noLimit = math.MaxInt64

// content is load, with text in UTF-8.
func (f *File) content(limit int64) ([]byte, error) {
	data, err := f.load(limit)
	if err != nil || !f.Kind.has(isText) {
		return data, err
	}
	return f.keep(text.Decode(data)), nil
}

func (f *File) keep(buffer []byte) []byte {
	f.copies = append(f.copies, buffer)
	return buffer
}

// Size is the number of bytes of a file that has been decoded.
func (f *File) Size() int64 { return f.offset.Bytes + int64(len(f.data)) }

// Close unmaps the file, and wipes what was read of one that may hold secrets. Nothing that refers to
// its bytes may be used afterwards. A nil File is closed already.
func (f *File) Close() (err error) {
	if f == nil {
		return nil
	}
	if !f.Kind.has(irreplaceable) {
		for _, buffer := range f.copies {
			clear(buffer)
		}
	}
	if f.mapping != nil {
		err = f.mapping.Unmap()
	}
	if f.handle != nil {
		err = errors.Join(err, f.handle.Close())
	}
	*f = File{Name: f.Name, Kind: f.Kind}
	return err
}
