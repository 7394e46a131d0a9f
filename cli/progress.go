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
type progress struct {
	terminal, drawn bool
	// owner is the step that draws the line. Of steps that run side by side, the others wait until it ends.
	owner *string
}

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

func (p *progress) draw(w io.Writer, step *string, took time.Duration, percent int32) {
	p.drawn, p.owner = true, step
	fmt.Fprintf(w, "%-18s %.1f s", *step+"...", took.Seconds())
	if percent > 0 {
		fmt.Fprintf(w, ", %d%%", percent)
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
			if c.progress.owner == nil || c.progress.owner == &name {
				c.progress.erase(c.stderr)
				if c.progress.owner = nil; !over {
					c.progress.draw(c.stderr, &name, time.Since(start), percent.Load())
				}
			}
			c.mutex.Unlock()
		}
	})
	return stages.WatchProgress(ctx, func(fraction float64) { percent.Store(int32(100 * fraction)) }),
		sync.OnceFunc(func() { close(done); drawing.Wait() })
}
