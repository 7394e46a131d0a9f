package cli

import (
	"github.com/spf13/cobra"

	"github.com/gnitro/gnitro/backend/auto"
	"github.com/gnitro/gnitro/backend/cpu"
)

func devicesCommand() *cobra.Command {
	return &cobra.Command{
		Use: "devices", Short: "List the CPU and the cards, or say why there is no card", Args: cobra.NoArgs,
		RunE: action(func(c *console, _ []string) error {
			c.result("cpu     %s", cpu.New().Device())
			cards, err := auto.Cards()
			listed := []map[string]any{}
			c.set("cpu", cpu.New().Device())
			if err != nil {
				c.set("why_no_card", err.Error())
				c.result("cuda    none: %v", err)
			}
			for _, card := range cards {
				verdict := ""
				if card.Unusable != nil {
					verdict = ", unusable: " + card.Unusable.Error()
				}
				listed = append(listed, map[string]any{
					"index": card.Index, "name": card.Name, "memory_bytes": card.Memory, "capability": card.Capability, "usable": card.Unusable == nil,
				})
				c.result("cuda %d  %s, %.1f GiB, compute capability %s%s",
					card.Index, card.Name, float64(card.Memory)/(1<<30), card.Capability, verdict)
			}
			c.set("cards", listed)
			return nil
		}),
	}
}
