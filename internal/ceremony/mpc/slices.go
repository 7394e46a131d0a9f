package mpc

import (
	"math/bits"

	"github.com/gnitro/gnitro/internal/support/parallel"
)

// moveGrain is about 100 µs of reading at random.
const moveGrain = 1 << 12

func gather[T comparable](from []T, places []uint32) []T {
	gathered := make([]T, len(places))
	parallel.Ranges(len(places), moveGrain, func(begin, end int) {
		for i := begin; i < end; i++ {
			gathered[i] = from[places[i]]
		}
	})
	return gathered
}

func scatter[T comparable](to, values []T, places []uint32) {
	parallel.Ranges(len(places), moveGrain, func(begin, end int) {
		for i := begin; i < end; i++ {
			to[places[i]] = values[i]
		}
	})
}

func clone[T comparable](values []T) []T {
	copied := make([]T, len(values))
	parallel.Copy(copied, values)
	return copied
}

// bitReversedOrder takes a power of two.
func bitReversedOrder(n int) []uint32 {
	order, shift := make([]uint32, n), 32-bits.TrailingZeros(uint(n))
	for i := range order {
		order[i] = bits.Reverse32(uint32(i)) >> shift
	}
	return order
}
