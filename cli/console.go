package cli

import (
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/stages"
)

// console sends results to stdout, and the report of back end and stages to stderr.
type console struct {
	ctx            context.Context
	stdout, stderr io.Writer
	mutex          sync.Mutex
}

func newConsole(command *cobra.Command) *console {
	return &console{ctx: command.Context(), stdout: command.OutOrStdout(), stderr: command.ErrOrStderr()}
}

func (c *console) result(format string, args ...any) { fmt.Fprintf(c.stdout, format+"\n", args...) }

func (c *console) report(label, value string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	fmt.Fprintf(c.stderr, "%-18s %s\n", label, value)
}

func (c *console) reportBackend(b backend.Backend) {
	c.report("back end", b.Name())
	c.report("device", b.Device())
}

// timed returns a context whose stages are reported.
func (c *console) timed() context.Context {
	return stages.Observe(c.ctx, func(stage string, took time.Duration) {
		c.report(stage, fmt.Sprintf("%.1f ms", took.Seconds()*1000))
	})
}

// step is a stage of a command.
type step struct {
	name string
	work func() error
}

// run takes the steps in order up to the first failure. One with no name is not reported.
func (c *console) run(steps ...step) error {
	for _, s := range steps {
		ctx := c.timed()
		if s.name == "" {
			ctx = c.ctx
		}
		if err := stages.Run(ctx, s.name, s.work); err != nil {
			return err
		}
	}
	return nil
}
