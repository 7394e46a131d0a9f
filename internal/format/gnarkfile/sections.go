package gnarkfile

import (
	"encoding/binary"
	"math"

	"github.com/consensys/gnark/constraint"
	"github.com/ronanh/intcomp"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

// The decoders of a circuit's long sections panic on damage.

func decodeLevels(section []byte) (levels [][]uint32) {
	c := &cursor{rest: section}
	c.repeat(c.little64("the levels"), func() { levels = append(levels, c.packed32("the levels")) })
	c.mustHold()
	return levels
}

func decodeInstructions(section []byte) []constraint.PackedInstruction {
	const what = "the instructions"
	c := &cursor{rest: section}
	blueprints, rows, wires, starts := c.packed32(what), c.packed32(what), c.packed32(what), c.packed64(what)
	c.mustHold()
	instructions := make([]constraint.PackedInstruction, len(blueprints))
	for i := range instructions {
		instructions[i] = constraint.PackedInstruction{
			BlueprintID: constraint.BlueprintID(blueprints[i]), ConstraintOffset: rows[i], WireOffset: wires[i], StartCallData: starts[i],
		}
	}
	return instructions
}

// decodeCallData reads varints on all cores. A byte below 0x80 ends one, so each piece of the section
// owns those that end in it.
func decodeCallData(section []byte) []uint32 {
	const piece = 1 << 20
	c := &cursor{rest: section}
	count := c.little64("the call data")
	c.mustHold()
	encoded, before := c.rest, make([]int, len(c.rest)/piece+2)
	parallel.Ranges(len(encoded), piece, func(begin, end int) {
		ends := 0
		for _, b := range encoded[begin:end] {
			ends += int(^b >> 7)
		}
		before[begin/piece+1] = ends
	})
	for i := range len(before) - 1 {
		before[i+1] += before[i]
	}
	if uint64(before[len(before)-1]) != count {
		panic("the call data does not have the length that it claims")
	}
	values := make([]uint32, count)
	parallel.Ranges(len(encoded), piece, func(begin, end int) {
		own := values[before[begin/piece]:]
		for first := begin; begin > max(first-binary.MaxVarintLen32, 0) && encoded[begin-1] >= 0x80; {
			begin--
		}
		var value, shift uint32
		for _, b := range encoded[begin:end] {
			if value, shift = value|uint32(b&0x7f)<<shift, shift+7; b < 0x80 {
				own[0], own, value, shift = value, own[1:], 0, 0
			}
		}
	})
	return values
}

func (c *cursor) packed32(what string) []uint32 {
	return unpack(words[uint32](c, what), intcomp.BitPackingBlockSize32,
		func(block []uint32) (uint64, uint64) { return uint64(block[0]), uint64(block[1]) },
		intcomp.UncompressDeltaBinPackUint32, intcomp.UncompressDeltaVarByteUint32)
}

func (c *cursor) packed64(what string) []uint64 {
	return unpack(words[uint64](c, what), intcomp.BitPackingBlockSize64,
		func(block []uint64) (uint64, uint64) { return block[0] & math.MaxUint32, block[0] >> 32 },
		intcomp.UncompressDeltaBinPackUint64, intcomp.UncompressDeltaVarByteUint64)
}

func words[W uint32 | uint64](c *cursor, what string) []W {
	encoded := c.take(c.little64(what), curve.SizeOf[W](), what)
	aligned := make([]W, len(encoded)/curve.SizeOf[W]())
	copy(curve.Bytes(aligned), encoded)
	return aligned
}

// unpack takes intcomp's blocks one at a time, since intcomp allocates whatever a block's header
// says. A word holds at most one full group of values, and the last word is no part of a block.
func unpack[W uint32 | uint64](
	list []W, group uint64, header func([]W) (values, words uint64), full, short func(in, out []W) ([]W, []W),
) (values []W) {
	for len(list) > 1 {
		count, length := header(list)
		if length == 0 || length >= uint64(len(list)) || count > length*group {
			panic("a block of integers does not have the length that it claims")
		}
		decode := full
		if count < group {
			decode = short
		}
		_, values = decode(list[:length:length], values)
		list = list[length:]
	}
	return values
}
