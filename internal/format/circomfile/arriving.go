package circomfile

import (
	"bytes"
	"encoding/binary"

	"github.com/gnitro/gnitro/internal/curve"
)

// witnessHeaderBytes is the length of a .wtns file's first section: the size of a scalar, the modulus and the count.
const witnessHeaderBytes = 4 + scalarBytes + 4

// valuesOffset is where the values start in a .wtns file as circom and snarkjs write it. The file and each of its two
// sections start with 12 bytes.
const valuesOffset = 3*12 + witnessHeaderBytes

// WitnessBytes is the size of such a file.
func WitnessBytes(wires int) int { return valuesOffset + wires*scalarBytes }

// ValuesComeLast reports whether a file starts as such a one. SplitWitness and Fit then read nothing beyond its first value.
func ValuesComeLast(head []byte) bool {
	const sections, headerSection = 2, 1
	order := binary.LittleEndian
	return len(head) >= WitnessBytes(1) && bytes.HasPrefix(head, []byte("wtns")) &&
		order.Uint32(head[8:]) == sections && order.Uint32(head[12:]) == headerSection && order.Uint64(head[16:]) == witnessHeaderBytes
}

// arrivalPieces is the most parts in which an arriving file is decoded. With many, little is left after its last byte.
const arrivalPieces = 64

// DecodeArrivingWires is DecodeWires for a file whose values come last, and are still arriving. await returns how many
// of the file's bytes are there, once they are at least so many. decoded hears how many of the first wires are final.
func DecodeArrivingWires[F comparable](wires []F, f *curve.Field[F], v Values, await func(bytes int) (int, error), decoded func(count int)) error {
	piece := len(wires)/arrivalPieces + 1
	for done := 0; done < len(wires); {
		arrived, err := await(WitnessBytes(min(done+piece, len(wires))))
		if err != nil {
			return err
		}
		end := min((arrived-valuesOffset)/scalarBytes, len(wires))
		if err := convert(f, wires[done:end], v, done); err != nil {
			return err
		}
		done = end
		decoded(done)
	}
	return nil
}
