package gnarkfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/big"

	"github.com/consensys/gnark"
	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"

	"github.com/gnitro/gnitro/internal/curve"
)

// KeyFormats are gnark's three ways to write a proving key.
var KeyFormats = map[string]func(groth16.ProvingKey) io.WriterTo{
	"compressed": func(pk groth16.ProvingKey) io.WriterTo { return pk },
	"raw":        func(pk groth16.ProvingKey) io.WriterTo { return writerFunc(pk.WriteRawTo) },
	"dump": func(pk groth16.ProvingKey) io.WriterTo {
		return writerFunc(func(w io.Writer) (int64, error) { return 0, pk.WriteDump(w) })
	},
}

type writerFunc func(io.Writer) (int64, error)

func (f writerFunc) WriteTo(w io.Writer) (int64, error) { return f(w) }

// ReadProvingKey reads a key in any of the KeyFormats. As in gnark, a dump's points are not checked.
func ReadProvingKey(path string, on curve.Info) (groth16.ProvingKey, error) {
	return read(path, "proving key", func(data []byte) (groth16.ProvingKey, error) {
		body, dump := bytes.CutPrefix(data, binary.NativeEndian.AppendUint64(nil, 0xdeadbeef))
		switch id := domainCurve(body); id {
		case on.ID:
		case ecc.UNKNOWN:
			return nil, errors.New("it does not start with a domain, as a compressed, raw or dumped key does")
		default:
			return nil, fmt.Errorf("it is on %s, and the circuit on %s", id, on.ID)
		}
		if err := walkKey(&cursor{rest: body, curve: on}, dump); err != nil {
			return nil, err
		}
		pk := groth16.NewProvingKey(on.ID)
		if dump {
			return pk, pk.ReadDump(bytes.NewReader(data))
		}
		_, err := pk.ReadFrom(bytes.NewReader(data))
		return pk, err
	})
}

// domainCurve finds a key's curve from its first two fields: the domain's size, and its inverse.
func domainCurve(body []byte) ecc.ID {
	for _, id := range gnark.Curves() {
		scalars := curve.FieldInfo{Modulus: id.ScalarField()}
		c := cursor{rest: body}
		product := new(big.Int).SetUint64(c.big64(""))
		product.Mul(product, new(big.Int).SetBytes(c.take(1, scalars.Bytes(), "")))
		if product.Mod(product, scalars.Modulus).Cmp(big.NewInt(1)) == 0 {
			return id
		}
	}
	return ecc.UNKNOWN
}

func walkKey(c *cursor, dump bool) error {
	size := c.big64("the domain")
	c.take(1, 5*c.curve.Scalar.Bytes()+1, "the domain")

	list := c.pointList
	if dump {
		list = c.dumpedList
	}
	var quotientPoints uint64
	listsOfG1 := func() {
		list(g1, "G1.A")
		list(g1, "G1.B")
		quotientPoints = list(g1, "G1.Z")
		list(g1, "G1.K")
	}
	// A dump has the same parts, with the long lists moved behind the others.
	c.points(3, g1, "α, β and δ")
	if !dump {
		listsOfG1()
	}
	c.points(2, g2, "β and δ")
	if !dump {
		list(g2, "G2.B")
	}
	wires := c.big64("the infinity masks")
	c.take(2, 8, "the infinity masks")
	c.take(wires, 2, "the infinity masks")
	commitments := c.big32("the commitment keys")
	if dump {
		listsOfG1()
		list(g2, "G2.B")
	}
	c.repeat(2*commitments, func() { list(g1, "the commitment keys") })

	// gnark fills tables of the domain's size as it reads.
	if c.err == nil && (size > quotientPoints+1 || size&(size-1) != 0) {
		return fmt.Errorf("its domain has %d points, and G1.Z has %d", size, quotientPoints)
	}
	return c.err
}
