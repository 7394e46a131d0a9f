// Package parallel spreads loops over the processor's cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Ranges covers [0, n) with calls of work on at most grain indices each, made from up to one
// goroutine per core. Ranges are claimed as workers fall idle, so uneven work still balances.
func Ranges(n, grain int, work func(begin, end int)) {
	var next atomic.Int64
	claim := func() {
		for {
			begin := int(next.Add(int64(grain))) - grain
			if begin >= n {
				return
			}
			work(begin, min(begin+grain, n))
		}
	}
	var helpers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), (n+grain-1)/grain) - 1 {
		helpers.Go(claim)
	}
	claim()
	helpers.Wait()
}
