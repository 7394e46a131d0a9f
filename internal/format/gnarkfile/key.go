package gnarkfile

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/consensys/gnark/backend/groth16"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/gnarktypes"
	"github.com/gnitro/gnitro/internal/groth16/provingkey"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/support/output"
)

// KeyFormats are gnark's three ways to write a proving key.
var KeyFormats = map[string]func(groth16.ProvingKey) io.WriterTo{
	"compressed": func(pk groth16.ProvingKey) io.WriterTo { return pk },
	"raw":        func(pk groth16.ProvingKey) io.WriterTo { return output.Func(pk.WriteRawTo) },
	"dump": func(pk groth16.ProvingKey) io.WriterTo {
		return output.Func(func(w io.Writer) (int64, error) { return 0, pk.WriteDump(w) })
	},
}

// dumpMarker comes before a dumped key.
var dumpMarker = binary.LittleEndian.AppendUint64(nil, 0xdeadbeef)

// Key is a proving key whose lengths fit its file, and whose points have yet to be decoded.
type Key struct {
	ops.KeyShape
	Encoding curve.Encoding
	// Data starts with the key, and Rest is what follows that.
	Data, Rest []byte

	root  []byte
	masks [2][]byte
	lists map[string]encodedPoints // By their names in provingkey.Lists.
}

// ErrNoKey is the error for a file of another kind.
var ErrNoKey = errors.New("it does not start with a domain, as a compressed, raw or dumped key does")

// SplitKey finds the parts of a key in any of the KeyFormats. The result refers to data.
func SplitKey(data []byte) (*Key, error) {
	body, dump := bytes.CutPrefix(data, dumpMarker)
	on, ok := domainCurve(body)
	if !ok {
		return nil, ErrNoKey
	}
	k, c := &Key{Data: data, lists: map[string]encodedPoints{}}, &cursor{rest: body, curve: on}
	size, scalar := c.big64("the domain"), c.curve.Scalar.Bytes()
	c.take(1, scalar, "the domain")
	k.root = c.take(1, scalar, "the domain")
	c.take(3, scalar, "the domain")
	if precomputed := c.number(1, func(b []byte) uint64 { return uint64(b[0]) }, "the domain"); precomputed > 1 {
		return nil, errOldKey
	}
	k.walk(c, dump)
	if c.err != nil {
		return nil, c.err
	}
	// gnark fills tables of the domain's size.
	if z := k.lists["G1.Z"].count; size > uint64(z)+1 {
		return nil, fmt.Errorf("its domain has %d points, and G1.Z has %d", size, z)
	}
	k.Curve, k.Domain, k.Rest, k.Encoding = c.curve, int(size), c.rest, k.lists["G1.Alpha"].encoding
	k.A, k.B, k.K, k.Z = k.lists["G1.A"].count, k.lists["G2.B"].count, k.lists["G1.K"].count, k.lists["G1.Z"].count
	if dump {
		k.Encoding = curve.InMemory
	}
	return k, nil
}

// walk takes all that follows the domain. A dump has the long lists moved behind the other parts.
func (k *Key) walk(c *cursor, dump bool) {
	list := c.pointList
	if dump {
		list = c.dumpedList
	}
	single := func(group int, names ...string) {
		for _, name := range names {
			k.lists[name] = c.points(1, group, name)
		}
	}
	lists := func(here bool, group int, names ...string) {
		for i := 0; here && i < len(names); i++ {
			k.lists[names[i]] = list(group, names[i])
		}
	}
	single(g1, "G1.Alpha", "G1.Beta", "G1.Delta")
	lists(!dump, g1, "G1.A", "G1.B", "G1.Z", "G1.K")
	single(g2, "G2.Beta", "G2.Delta")
	lists(!dump, g2, "G2.B")
	const masks = "the infinity masks"
	wires := c.big64(masks)
	c.take(2, 8, masks)
	k.masks = [2][]byte{c.take(wires, 1, masks), c.take(wires, 1, masks)}
	k.Wires = len(k.masks[0])
	commitments := c.big32("the commitment keys")
	lists(dump, g1, "G1.A", "G1.B", "G1.Z", "G1.K")
	lists(dump, g2, "G2.B")
	if commitments > uint64(k.Wires) && c.err == nil {
		c.err = fmt.Errorf("it claims %d commitments, and has %d wires", commitments, k.Wires)
	}
	c.repeat(commitments, func() {
		basis, knowledge := provingkey.CommitmentNames(len(k.Committed))
		lists(true, g1, basis, knowledge)
		k.Committed = append(k.Committed, k.lists[basis].count)
	})
}

// DecodeKey decodes the points on a back end, and checks them if asked. It keeps no reference to k.
func DecodeKey[F, G1, G2 comparable](
	ctx context.Context, c *curve.Curve[F, G1, G2], on *ops.Session[F, G1, G2], k *Key, check bool,
) (groth16.ProvingKey, error) {
	if _, root, err := ops.DomainRoot(c.Fr, k.Domain); err != nil || !bytes.Equal(c.Fr.Marshal(&root), k.root) {
		return nil, fmt.Errorf("its domain is not gnark's domain of %d points", k.Domain)
	}
	pk := &gnarktypes.ProvingKey[F, G1, G2]{DomainSize: uint64(k.Domain), InfinityA: mask(k.masks[0]), InfinityB: mask(k.masks[1])}
	allocate := func(name string) []G1 { return make([]G1, k.lists[name].count) }
	pk.G1.A, pk.G1.B, pk.G1.Z, pk.G1.K, pk.G2.B = allocate("G1.A"), allocate("G1.B"), allocate("G1.Z"), allocate("G1.K"), make([]G2, k.B)
	for i := range k.Committed {
		basis, knowledge := provingkey.CommitmentNames(i)
		pk.Commitments = append(pk.Commitments, gnarktypes.CommitmentKey[G1]{Basis: allocate(basis), BasisExpSigma: allocate(knowledge)})
	}
	d, err := provingkey.NewDecoder(on.FreeMemory, check)
	if err != nil {
		return nil, err
	}
	first, second := provingkey.Lists(pk)
	for _, l := range first {
		provingkey.Add(d, on.G1, l.Name, l.Points, k.lists[l.Name].bytes, k.lists[l.Name].encoding)
	}
	for _, l := range second {
		provingkey.Add(d, on.G2, l.Name, l.Points, k.lists[l.Name].bytes, k.lists[l.Name].encoding)
	}
	if err := d.Run(ctx); err != nil {
		return nil, err
	}
	return gnarktypes.NewProvingKey(c, pk), nil
}

func mask(encoded []byte) []bool {
	marks := make([]bool, len(encoded))
	for i, b := range encoded {
		marks[i] = b != 0
	}
	return marks
}
