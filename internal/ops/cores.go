package ops

import (
	"runtime"
	"sync/atomic"
)

var wantedCores atomic.Int32

// WantCores adds to the number of cores that the process's solves and its waits for cards could keep busy, and reports
// whether there are fewer. A wait then sleeps. Otherwise it spins, which notices the end of the card's work sooner.
func WantCores(n int) (tooFew bool) { return int(wantedCores.Add(int32(n))) > runtime.GOMAXPROCS(0) }
