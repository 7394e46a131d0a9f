package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/gnitro/gnitro/internal/tools/inspect"
)

func inspectCommand() *cobra.Command {
	var offset offsetFlag
	command := &cobra.Command{
		Use: "inspect FILE", Short: "Say what a circuit, key, witness, witness generator, proof, prepared file or combined file is", Args: cobra.ExactArgs(1),
		RunE: action(func(c *console, args []string) error {
			offset.applyTo(c, path(args[0]))
			_, stop := c.showProgress(c.ctx, "inspect")
			facts, err := read(c, path(args[0]), "file", inspect.File)
			stop()
			for _, fact := range facts {
				c.set(fact.Name, fact.Value)
				if times, ok := fact.Value.(inspect.HintTimes); ok {
					fact.Value = times.Lines()
				}
				if list, ok := fact.Value.([]string); ok && len(list) == 0 {
					fact.Value = "none"
				} else if ok {
					fact.Value = strings.Join(list, "\n"+strings.Repeat(" ", 19))
				}
				c.result("%-18s %v", strings.NewReplacer("_", " ", "mib", "MiB").Replace(fact.Name), fact.Value)
			}
			return err
		}),
	}
	offset.add(command, "FILE")
	return command
}
