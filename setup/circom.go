package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/gnitro/gnitro/internal/circomfile"
	"github.com/gnitro/gnitro/internal/gnarkfile"
	"github.com/gnitro/gnitro/internal/prepared"
)

// PrepareCircom is Prepare for a .zkey file. r1csPath may be empty. Otherwise that file is included,
// so that an error can name the constraint that a witness breaks.
func PrepareCircom(ctx context.Context, path, zkeyPath, r1csPath string, opts ...Option) (err error) {
	zkey, err := circomfile.OpenKey(zkeyPath)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, zkey.Close()) }()
	var r1cs *circomfile.Circuit
	if r1csPath != "" {
		if r1cs, err = circomfile.OpenCircuit(r1csPath); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, r1cs.Close()) }()
		if err := r1cs.Fits(&zkey.Circuit); err != nil {
			return fmt.Errorf("%s with %s: %w", zkeyPath, r1csPath, err)
		}
	}
	config := newConfig(opts)
	file, err := prepared.EncodeCircom(zkey, r1cs, !config.unchecked)
	if err == nil && !config.unchecked {
		err = zkey.CheckPoints(ctx, config.backend)
	}
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return fmt.Errorf("%s: %w", zkeyPath, err)
	}
	return gnarkfile.Write(gnarkfile.Output{Path: path, Content: file})
}
