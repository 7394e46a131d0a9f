package prepared

import (
	"errors"
	"io"
	"sync"

	"github.com/consensys/gnark-crypto/ecc"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format/circomfile"
)

const circomSystem = "circom"

// EncodeCircom returns the file of a key, which refers to the key's memory. r1cs and g may be nil.
func EncodeCircom(zkey *circomfile.Key, r1cs *circomfile.Circuit, g *Generator, checked bool) (io.WriterTo, error) {
	encode := func() (*draft, error) { return encodeCircom(zkey, curve.BLS12381) }
	if zkey.Circuit.Curve.ID == ecc.BN254 {
		encode = func() (*draft, error) { return encodeCircom(zkey, curve.BN254) }
	}
	vk, err := zkey.VerifyingKey()
	if err != nil {
		return nil, err
	}
	d, err := encode()
	if err != nil {
		return nil, err
	}
	if d.directory.System, d.directory.Checked = circomSystem, checked; r1cs != nil {
		d.sections["circuit"] = r1cs.Data
	}
	if g != nil {
		d.putGenerator(g)
	}
	return d, d.put("vk", vk.VerifyingKey)
}

func encodeCircom[F, G1, G2 comparable](zkey *circomfile.Key, on *curve.Curve[F, G1, G2]) (*draft, error) {
	matrices, err := circomfile.Matrices(zkey, on.Fr)
	if err != nil {
		return nil, err
	}
	return newDraft(&zkey.Circuit, circomfile.ProvingKey[G1, G2](zkey), matrices), nil
}

// LoadCircom returns the contents in place. They have no matrix C.
func LoadCircom[F, G1, G2 comparable](f *File) (Contents[F, G1, G2], error) {
	return load[F, G1, G2](f, matrixNames[:2], f.directory.Domain)
}

func (f *File) checkCircom() error {
	d := &f.directory
	if _, present := d.Sections["vk"]; !present || len(d.Commitments) > 0 || d.Wires != 1+d.Public+d.Secret {
		return errors.New("its directory is damaged: it does not describe a circom key")
	}
	return circomfile.CheckCurve(f.Circuit.Curve.ID)
}

// R1CS returns a function that reads a circom file's .r1cs, or nil if it has none.
func (f *File) R1CS() func() (*circomfile.Circuit, error) {
	if _, present := f.directory.Sections["circuit"]; !present {
		return nil
	}
	return sync.OnceValues(func() (*circomfile.Circuit, error) {
		r := &reader{File: f}
		data := view[byte](r, "circuit")
		if r.err != nil {
			return nil, r.err
		}
		return circomfile.ParseCircuit(data)
	})
}
