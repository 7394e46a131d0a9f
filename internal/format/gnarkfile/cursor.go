package gnarkfile

import (
	"encoding/binary"
	"fmt"
	"math/big"

	"github.com/gnitro/gnitro/internal/curve"
)

// cursor walks a file's layout without decoding it. gnark's readers allocate whatever a length field
// says, and running out of memory cannot be recovered, so every length is first held to the file's.
type cursor struct {
	rest  []byte
	curve curve.Info
	err   error
}

// take returns count items of the given size, or nothing if they are not there.
func (c *cursor) take(count uint64, size int, what string) []byte {
	if c.err == nil && count > uint64(len(c.rest)/size) {
		c.err = fmt.Errorf("it ends within %s, so it is cut short or of another kind", what)
	}
	if c.err != nil {
		return nil
	}
	taken := c.rest[:int(count)*size]
	c.rest = c.rest[len(taken):]
	return taken
}

func (c *cursor) number(size int, decode func([]byte) uint64, what string) uint64 {
	if b := c.take(1, size, what); b != nil {
		return decode(b)
	}
	return 0
}

func (c *cursor) big32(what string) uint64 {
	return c.number(4, func(b []byte) uint64 { return uint64(binary.BigEndian.Uint32(b)) }, what)
}

func (c *cursor) big64(what string) uint64 { return c.number(8, binary.BigEndian.Uint64, what) }

func (c *cursor) little64(what string) uint64 { return c.number(8, binary.LittleEndian.Uint64, what) }

func (c *cursor) scalar() *big.Int {
	return new(big.Int).SetBytes(c.take(1, c.curve.Scalar.Bytes(), "a scalar"))
}

// repeat calls item, which must take some bytes, until count is reached or the walk has failed.
func (c *cursor) repeat(count uint64, item func()) {
	for ; count > 0 && c.err == nil; count-- {
		item()
	}
}

// The index of a group in curve.Info.
const (
	g1 = iota
	g2
)

// encodedPoints is a list of points, not yet decoded.
type encodedPoints struct {
	bytes    []byte
	count    int
	encoding curve.Encoding
}

// points goes by the first one's flags: gnark never mixes encodings in a list.
func (c *cursor) points(count uint64, group int, what string) encodedPoints {
	encoding := curve.Raw
	if len(c.rest) > 0 {
		encoding = curve.EncodingOf(c.rest[0], c.curve.Base)
	}
	return c.pointsAs(encoding, count, group, what)
}

func (c *cursor) pointsAs(e curve.Encoding, count uint64, group int, what string) encodedPoints {
	size := c.curve.PointBytes(group, e)
	taken := c.take(count, size, what)
	return encodedPoints{taken, len(taken) / size, e}
}

func (c *cursor) pointList(group int, what string) encodedPoints {
	return c.points(c.big32(what), group, what)
}

func (c *cursor) dumpedList(group int, what string) encodedPoints {
	return c.pointsAs(curve.InMemory, c.little64(what), group, what)
}

func (c *cursor) mustHold() {
	if c.err != nil {
		panic(c.err)
	}
}
