package format

import (
	"context"

	"github.com/consensys/gnark/backend/witness"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format/circomfile"
)

// Arrival waits until at least so many of a file's first bytes may be read, and returns how many may.
type Arrival func(bytes int) (arrived int, err error)

type arrivalKey struct{}

// WithArrival returns a context for the proof of a circom witness whose bytes are still being written.
func WithArrival(ctx context.Context, await Arrival) context.Context {
	return context.WithValue(ctx, arrivalKey{}, await)
}

// ReadArrivingWires is ReadCircomWires for a .wtns file that arrives as WithArrival says. It calls decoded with
// growing counts of final wires. For any other data it reads nothing, and returns false once all of that is there.
func ReadArrivingWires[F comparable](
	ctx context.Context, data []byte, of *circuit.Summary, field *curve.Field[F], wires []F, decoded func(count int),
) (isRead bool, err error) {
	await, isArriving := ctx.Value(arrivalKey{}).(Arrival)
	if !isArriving {
		return false, nil
	}
	head := data[:min(len(data), headBytes)]
	if _, err := await(len(head)); err != nil {
		return false, err
	}
	if len(data) != circomfile.WitnessBytes(len(wires)) || !circomfile.ValuesComeLast(head) {
		_, err := await(len(data))
		return false, err
	}
	_, err = Read(Bytes(data), "witness", func(f *File) (witness.Witness, error) {
		return circomWitness(f, of, func(v circomfile.Values) (witness.Witness, error) {
			return nil, circomfile.DecodeArrivingWires(wires, field, v, await, decoded)
		})
	})
	if ctx.Err() != nil { // The witness is not to blame for a wait that was cancelled.
		return true, ctx.Err()
	}
	return true, err
}
