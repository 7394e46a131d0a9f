package setup

import (
	"context"
	"errors"

	"github.com/consensys/gnark/backend/groth16"

	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/keys"
	"github.com/gnitro/gnitro/internal/support/arguments"
)

// ReadKey reads a proving key that gnark wrote compressed, raw or as a dump, on whichever curve. The
// back end decompresses the points, and checks that each is on its curve and in the subgroup. The file
// may also hold a header, the verifying key and the circuit, one after another.
func ReadKey(ctx context.Context, path string, opts ...Option) (groth16.ProvingKey, error) {
	pk, _, err := readKey(ctx, format.Path(path), opts)
	return pk, err
}

// DecodeKey is ReadKey for a file's content. It also returns what follows the key.
func DecodeKey(ctx context.Context, data []byte, opts ...Option) (pk groth16.ProvingKey, rest []byte, err error) {
	return readKey(ctx, format.Bytes(data), opts)
}

func readKey(ctx context.Context, from format.Source, opts []Option) (pk groth16.ProvingKey, rest []byte, err error) {
	if err := arguments.CheckContext(ctx); err != nil {
		return nil, nil, err
	}
	f, err := format.Open(from, "proving key")
	if err != nil {
		return nil, nil, err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	k, err := f.GnarkKey()
	if err != nil {
		return nil, nil, err
	}
	if pk, err = keys.Decode(ctx, newConfig(opts).Config, k); err != nil {
		return nil, nil, f.BlameGnarkKey(err)
	}
	return pk, k.Rest, nil
}
