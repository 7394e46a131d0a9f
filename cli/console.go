package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/support/stages"
)

const jsonFlag = "json"

// console sends results to stdout, as text or as one JSON object, and the report of back end and
// stages to stderr.
type console struct {
	ctx            context.Context
	stdin          io.Reader // Nil once a file has taken it.
	stdout, stderr io.Writer
	// results is stdout, unless a file is written there.
	results io.Writer
	// quiet drops all but warnings and errors.
	json, quiet bool
	cleanups    []func() error // They run when the command ends.
	offsets     map[path]format.Offset

	mutex    sync.Mutex
	object   map[string]any // Nil where the command prints its own JSON.
	stagesMS map[string]float64
	progress progress
}

func newConsole(command *cobra.Command) *console {
	c := &console{
		ctx: command.Context(), stdin: command.InOrStdin(), stdout: command.OutOrStdout(), stderr: command.ErrOrStderr(),
		results: command.OutOrStdout(),
		object:  map[string]any{}, stagesMS: map[string]float64{}, offsets: map[path]format.Offset{},
	}
	c.json, _ = command.Flags().GetBool(jsonFlag)
	c.progress.terminal = isTerminal(c.stderr)
	return c
}

// result prints a line, unless the result is wanted as JSON.
func (c *console) result(format string, args ...any) {
	if !c.json && !c.quiet {
		fmt.Fprintf(c.results, format+"\n", args...)
	}
}

// set adds a member to the JSON result.
func (c *console) set(name string, value any) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.object[name] = value
}

// finish prints the JSON result, of a failure too.
func (c *console) finish(failure error) error {
	if !c.json || c.object == nil {
		return nil
	}
	if c.set("ok", failure == nil); failure != nil {
		c.set("error", failure.Error())
	}
	if len(c.stagesMS) > 0 {
		c.set("stages_ms", c.stagesMS)
	}
	return json.NewEncoder(c.stdout).Encode(c.object)
}

func (c *console) report(label, value string) {
	if !c.quiet {
		c.printLine(label, value)
	}
}

func (c *console) warn(format string, args ...any) {
	c.printLine("warning", fmt.Sprintf(format, args...))
}

func (c *console) printLine(label, value string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.progress.erase(c.stderr)
	fmt.Fprintf(c.stderr, "%-18s %s\n", label, value)
}

// logWriter is stderr for a circuit's own lines, which may come while a stage is reported.
type logWriter struct{ *console }

func (w logWriter) Write(text []byte) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.progress.erase(w.stderr)
	return w.stderr.Write(text)
}

func (c *console) reportBackend(b backend.Backend) {
	c.report("back end", b.Name())
	c.report("device", b.Device())
	c.set("backend", b.Name())
	c.set("device", b.Device())
}

func (c *console) reportStage(stage string, took time.Duration) {
	c.report(stage, fmt.Sprintf("%.1f ms", took.Seconds()*1000))
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.stagesMS[stage] += float64(took.Microseconds()) / 1000
}

// step is a stage of a command. Its context reports the stages within it.
type step struct {
	name string
	work func(context.Context) error
}

// run takes the steps in order up to the first failure.
func (c *console) run(steps ...step) error {
	for _, s := range steps {
		ctx, stop := c.showProgress(stages.Observe(c.ctx, c.reportStage), s.name)
		err := stages.Run(ctx, s.name, func() error {
			defer stop()
			return s.work(ctx)
		})
		if stop(); err != nil {
			return err
		}
	}
	return nil
}
