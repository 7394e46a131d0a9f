package cuda

import (
	"math"
	"math/big"
	"unsafe"

	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
)

// faultKinds is the number of values of curve.Fault. The kernel reports index·faultKinds + fault.
const faultKinds = 4

// decodeContext mirrors Context in kernels/curve/decode.cuh.
type decodeContext[P comparable] struct {
	generator  P
	order      [16]uint32
	firstFault uint32
}

func (g *group[F, P]) Decode(points []P, encoded []byte, e curve.Encoding, check bool) error {
	_, count, err := ops.CheckDecode(points, encoded, e)
	if err != nil || count == 0 {
		return err
	}
	context, orderBits := decodeContext[P]{generator: g.Generator, firstFault: math.MaxUint32}, 0
	for i := range context.order {
		context.order[i] = uint32(new(big.Int).Rsh(g.Order, uint(32*i)).Uint64())
	}
	if g.HasCofactor() {
		orderBits = g.Order.BitLen()
	}
	fault, shape := make([]uint32, 1), g.shape()
	if err := g.field.session.run(ops.Normal, func(q *queue) {
		input := store(q, encoded)
		output := input
		if e != curve.InMemory {
			output = q.allocate(count * curve.SizeOf[P]())
			defer q.free(output)
		}
		defer q.free(input)
		shared := constants(q, []decodeContext[P]{context})
		launch(q, shape.kernel("_decode"), count*shape.Lanes, struct {
			points, encoded, context driver.Pointer
			count                    uint32
			encoding                 curve.Encoding
			orderBits                uint32
			check                    bool
		}{output, input, shared, uint32(count), e, uint32(orderBits), check})
		q.download(shared.Add(int(unsafe.Offsetof(context.firstFault))), curve.Bytes(fault))
		q.copyInParallel((*queue).download, output, curve.Bytes(points))
	}); err != nil || fault[0] == math.MaxUint32 {
		return err
	}
	return &curve.BadPoint{Index: int(fault[0] / faultKinds), Fault: curve.Fault(fault[0] % faultKinds)}
}
