// Package parallel spreads loops over the processor's cores.
package parallel

import (
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Ranges covers [0, n) with calls of work on at most grain indices each, made from up to one
// goroutine per core. Ranges are claimed as workers fall idle, so uneven work still balances.
func Ranges(n, grain int, work func(begin, end int)) {
	Among(runtime.GOMAXPROCS(0), n, grain, func(_, begin, end int) { work(begin, end) })
}

// Among is Ranges on at most the given number of goroutines, which it numbers from 0. A panic
// in any of them is raised again in the caller, once all have ended.
func Among(workers, n, grain int, work func(worker, begin, end int)) {
	var next atomic.Int64
	var failure atomic.Pointer[any]
	claim := func(worker int) {
		defer func() {
			if cause := recover(); cause != nil {
				escaping := cause // Only a panic allocates.
				failure.CompareAndSwap(nil, &escaping)
			}
		}()
		for {
			begin := int(next.Add(int64(grain))) - grain
			if begin >= n {
				return
			}
			work(worker, begin, min(begin+grain, n))
		}
	}
	var helpers sync.WaitGroup
	for worker := 1; worker < min(workers, (n+grain-1)/grain); worker++ {
		helpers.Go(func() {
			debug.SetPanicOnFault(true) // The caller decides whether a mapped file that has shrunk ends the process.
			claim(worker)
		})
	}
	claim(0)
	helpers.Wait()
	if cause := failure.Load(); cause != nil {
		panic(*cause)
	}
}

// With field elements, each of these is about 100 µs of work.
const (
	clearGrain  = 1 << 18
	copyGrain   = 1 << 16
	gatherGrain = 1 << 12
)

// Clear zeroes a slice on all cores.
func Clear[T comparable](values []T) {
	Ranges(len(values), clearGrain, func(begin, end int) { clear(values[begin:end]) })
}

// Copy copies a slice into one that is at least as long, on all cores.
func Copy[T comparable](to, from []T) {
	Ranges(len(from), copyGrain, func(begin, end int) { copy(to[begin:], from[begin:end]) })
}

// Concat is slices.Concat on all cores.
func Concat[T comparable](lists ...[]T) []T {
	length := 0
	for _, list := range lists {
		length += len(list)
	}
	all := make([]T, length)
	rest := all
	for _, list := range lists {
		Copy(rest, list)
		rest = rest[len(list):]
	}
	return all
}

// Gather returns n values, the i-th of which is from[place(i)].
func Gather[T comparable](from []T, n int, place func(int) int) []T {
	gathered := make([]T, n)
	Ranges(n, gatherGrain, func(begin, end int) {
		for i := begin; i < end; i++ {
			gathered[i] = from[place(i)]
		}
	})
	return gathered
}
