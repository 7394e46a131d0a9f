//go:build !icicle

package main

import (
	"errors"

	"github.com/gnitro/gnitro/internal/tools/bench"
)

func loadICICLE() (bench.Peer, error) {
	return bench.Peer{}, errors.New("this program was built without ICICLE: use scripts/build-peers")
}
