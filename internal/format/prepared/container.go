// Package prepared reads and writes .gnitro files, which docs/prepared.md describes.
package prepared

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"slices"
	"unsafe"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

// newestVersion added circom's keys. gnark's are still written as version 1, for older programs to read.
const newestVersion = 2

func (d *directory) version() uint32 {
	if d.System == circomSystem {
		return 2
	}
	return 1
}

// Magic starts every file.
const Magic = "\x89gnitro\n"

const (
	headerBytes = 24
	alignment   = 64
	// blockBytes is what one checksum covers, so that all cores can check one section.
	blockBytes = 4 << 20
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// section lies at an offset from the first multiple of alignment after the directory.
type section struct {
	Offset    int      `json:"offset"`
	Bytes     int      `json:"bytes"`
	Checksums []uint32 `json:"crc32c"`
}

func align(n int) int { return (n + alignment - 1) / alignment * alignment }

func checksums(data []byte) []uint32 {
	sums := make([]uint32, (len(data)+blockBytes-1)/blockBytes)
	parallel.Ranges(len(data), blockBytes, func(begin, end int) {
		sums[begin/blockBytes] = crc32.Checksum(data[begin:end], castagnoli)
	})
	return sums
}

// draft is a file that has yet to be written.
type draft struct {
	directory directory
	sections  map[string][]byte
}

func (d *draft) WriteTo(w io.Writer) (written int64, err error) {
	names, offset := slices.Sorted(maps.Keys(d.sections)), 0
	d.directory.Sections = map[string]section{}
	for _, name := range names {
		data := d.sections[name]
		d.directory.Sections[name] = section{offset, len(data), checksums(data)}
		offset += align(len(data))
	}
	text, err := json.Marshal(d.directory)
	if err != nil {
		return 0, err
	}
	head := binary.LittleEndian.AppendUint32([]byte(Magic), d.directory.version())
	head = binary.LittleEndian.AppendUint32(head, crc32.Checksum(text, castagnoli))
	head = binary.LittleEndian.AppendUint64(head, uint64(len(text)))
	put := func(data []byte) {
		for _, part := range [][]byte{make([]byte, align(int(written))-int(written)), data} {
			if err == nil {
				var n int
				n, err = w.Write(part)
				written += int64(n)
			}
		}
	}
	put(append(head, text...))
	for _, name := range names {
		put(d.sections[name])
	}
	return written, err
}

var errCutShort = errors.New("it is cut short")

// split returns the directory and what its offsets refer to. Every section lies within that.
func split(data []byte) (d directory, body []byte, err error) {
	if !bytes.HasPrefix(data, []byte(Magic)) {
		return d, nil, errors.New("it does not start as one does")
	}
	if len(data) < headerBytes {
		return d, nil, errCutShort
	}
	version := binary.LittleEndian.Uint32(data[8:])
	if version > newestVersion {
		return d, nil, fmt.Errorf("its format is version %d, and this program reads up to version %d: upgrade gnitro", version, newestVersion)
	}
	length := binary.LittleEndian.Uint64(data[16:])
	if length > uint64(len(data)) || align(headerBytes+int(length)) > len(data) {
		return d, nil, errCutShort
	}
	text, body := data[headerBytes:][:length], data[align(headerBytes+int(length)):]
	if crc32.Checksum(text, castagnoli) != binary.LittleEndian.Uint32(data[12:]) {
		return d, nil, errors.New("its directory is damaged: the checksum differs")
	}
	if err := json.Unmarshal(text, &d); err != nil {
		return d, nil, fmt.Errorf("its directory is damaged: %w", err)
	}
	if version != d.version() {
		return d, nil, fmt.Errorf("its header is damaged: it says version %d", version)
	}
	total := 0
	for _, s := range d.Sections {
		if s.Offset < 0 || s.Offset%alignment != 0 || s.Bytes < 0 {
			return d, nil, errors.New("its directory is damaged: a section is misplaced")
		}
		if total += s.Bytes; s.Bytes > len(body) || s.Offset > len(body)-s.Bytes || total > len(body) {
			return d, nil, errCutShort
		}
	}
	return d, body, nil
}

// reader takes sections, and keeps the first failure.
type reader struct {
	*File
	err error
}

// view checks a section's checksums, and returns it in place as values that hold no pointer.
func view[T comparable](r *reader, name string) []T {
	s, present := r.directory.Sections[name]
	data := r.body[s.Offset:][:s.Bytes]
	switch {
	case r.err != nil:
	case !present || s.Bytes%curve.SizeOf[T]() != 0:
		r.err = fmt.Errorf("section %q is missing, or has the wrong size", name)
	case !slices.Equal(checksums(data), s.Checksums):
		r.err = fmt.Errorf("section %q is damaged: its checksum differs. Prepare the file again", name)
	case s.Bytes > 0:
		return unsafe.Slice((*T)(unsafe.Pointer(&data[0])), s.Bytes/curve.SizeOf[T]())
	}
	return []T{}
}
