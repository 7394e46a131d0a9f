package mpc

import (
	"math/bits"

	"github.com/gnitro/gnitro/internal/support/parallel"
)

func gather[T comparable](from []T, places []uint32) []T {
	return parallel.Gather(from, len(places), func(i int) int { return int(places[i]) })
}

func scatter[T comparable](to, values []T, places []uint32) {
	for i, place := range places {
		to[place] = values[i]
	}
}

// bitReversed takes n values, or all but the last, which that order leaves in its place.
func bitReversed[T comparable](values []T, n int) []T {
	shift := bits.UintSize - bits.TrailingZeros(uint(n))
	return parallel.Gather(values, len(values), func(i int) int { return int(bits.Reverse(uint(i)) >> shift) })
}
