package poly

import (
	"errors"
	"testing"
	"time"

	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/ops"
)

// meetingDomain lets each forward transform but the last proceed only once an upload is under way.
type meetingDomain struct {
	ops.Domain[fr.Element]
	uploading chan struct{}
}

func (d meetingDomain) Transform(rows ops.Rows[fr.Element], t ops.Transform[fr.Element]) error {
	select {
	case <-d.uploading:
		return d.Domain.Transform(rows, t)
	case <-time.After(time.Minute):
		return errors.New("no upload runs beside the transform")
	}
}

func TestUploadsOverlapTransforms(t *testing.T) {
	d, err := Open(WithBackend(cpu.New()))
	require.NoError(t, err)
	defer d.Close()
	require.NoError(t, use(d, func(f *field[fr.Element]) error {
		domain, err := f.domain(8)
		require.NoError(t, err)
		uploading := make(chan struct{})
		f.domains[8] = meetingDomain{domain, uploading}

		operands := make([]operand[fr.Element], 5)
		for i := range operands {
			operands[i] = operand[fr.Element]{Coefficients, 2, func(to ops.Vector[fr.Element]) error {
				if i > 0 {
					uploading <- struct{}{}
				}
				if i == len(operands)-1 {
					close(uploading)
				}
				return to.Upload([]fr.Element{fr.One(), fr.One()})
			}}
		}
		product, err := newBatch(d, f, 1, 8)
		require.NoError(t, err)
		require.NoError(t, f.multiply(product.rows.Vector, operands))
		rows, err := product.Download()
		require.Equal(t, "[1,5,10,10,5,1,0,0]", fr.Vector(rows[0]).String())
		return err
	}))
}
