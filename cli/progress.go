package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mattn/go-isatty"

	"github.com/gnitro/gnitro/internal/support/stages"
)

const progressInterval = 200 * time.Millisecond

// progress is a line that is redrawn during a long step, on a terminal only.
type progress struct{ terminal, drawn bool }

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && isatty.IsTerminal(file.Fd())
}

func (p *progress) erase(w io.Writer) {
	if p.drawn {
		fmt.Fprintf(w, "\r\x1b[K")
		p.drawn = false
	}
}

// showProgress draws the step's time so far, and how much of it is done if it tells, until stop.
func (c *console) showProgress(ctx context.Context, name string) (_ context.Context, stop func()) {
	if !c.progress.terminal {
		return ctx, func() {}
	}
	var percent atomic.Int32
	var drawing sync.WaitGroup
	start, done := time.Now(), make(chan struct{})
	drawing.Go(func() {
		for ticks, over := time.Tick(progressInterval), false; !over; {
			select {
			case <-done:
				over = true
			case <-ticks:
			}
			c.mutex.Lock()
			if c.progress.erase(c.stderr); !over {
				fmt.Fprintf(c.stderr, "%-18s %.1f s", name+"...", time.Since(start).Seconds())
				if c.progress.drawn = true; percent.Load() > 0 {
					fmt.Fprintf(c.stderr, ", %d%%", percent.Load())
				}
			}
			c.mutex.Unlock()
		}
	})
	return stages.WatchProgress(ctx, func(fraction float64) { percent.Store(int32(100 * fraction)) }),
		sync.OnceFunc(func() { close(done); drawing.Wait() })
}
