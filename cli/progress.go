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

func (p *progress) draw(w io.Writer, step *string, took time.Duration, done string) {
	p.drawn, p.owner = true, step
	fmt.Fprintf(w, "%-18s %.1f s", *step+"...", took.Seconds())
	if done != "" {
		fmt.Fprintf(w, ", %s", done)
	}
}

// showProgress draws the step's time so far, and how much of it is done if it tells, until stop.
func (c *console) showProgress(ctx context.Context, name string) (_ context.Context, stop func()) {
	if !c.progress.terminal {
		return ctx, func() {}
	}
	var percent atomic.Int32
	ctx = stages.WatchProgress(ctx, func(fraction float64) { percent.Store(int32(100 * fraction)) })
	return ctx, c.keepDrawing(name, func() string {
		if done := percent.Load(); done > 0 {
			return fmt.Sprintf("%d%%", done)
		}
		return ""
	})
}

// countInterval is the time between the lines that stand in for the progress line in a log.
const countInterval = 10 * time.Second

// showCount shows how many of a step's items the caller has counted as done, until stop.
func (c *console) showCount(name string, total int) (done *atomic.Int64, stop func()) {
	done = new(atomic.Int64)
	describe := func() string { return fmt.Sprintf("%d of %d", done.Load(), total) }
	if c.progress.terminal {
		return done, c.keepDrawing(name, describe)
	}
	return done, repeat(countInterval, func() { c.report("progress", describe()) })
}

func (c *console) keepDrawing(name string, describe func() string) (stop func()) {
	start := time.Now()
	redraw := func(isOver bool) {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		if c.progress.owner == nil || c.progress.owner == &name {
			c.progress.erase(c.stderr)
			if c.progress.owner = nil; !isOver {
				c.progress.draw(c.stderr, &name, time.Since(start), describe())
			}
		}
	}
	stopDrawing := repeat(progressInterval, func() { redraw(false) })
	return func() { stopDrawing(); redraw(true) }
}

// repeat calls work at intervals. stop waits for a call that is under way, and may be called again.
func repeat(interval time.Duration, work func()) (stop func()) {
	var running sync.WaitGroup
	done := make(chan struct{})
	running.Go(func() {
		for ticks := time.Tick(interval); ; {
			select {
			case <-done:
				return
			case <-ticks:
				work()
			}
		}
	})
	return sync.OnceFunc(func() { close(done); running.Wait() })
}
