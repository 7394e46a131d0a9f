package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/auto"
	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/prover"
)

func crosscheckCommand() *cobra.Command {
	var j job
	command := &cobra.Command{
		Use:   "crosscheck",
		Short: "Prove on the CPU and the GPU, and require one valid proof from both",
		Long: `Prove on the CPU and the GPU with the same randomness, and require equal bytes
and a valid proof. On a difference, the first stage that has one is named.
The proof is not written: fixed randomness would void its zero knowledge.`,
		Args: cobra.NoArgs,
	}
	j.addFlags(command)
	command.Flags().Var(&j.vkPath, "vk", "verifying key (required unless the key's file has one)")
	device, memory := addDeviceFlag(command.Flags()), addMemoryFlag(command.Flags())

	command.RunE = action(func(c *console, _ []string) error {
		if err := j.open(c); err != nil {
			return err
		}
		gpu, err := auto.CUDA(int(*device))
		if err == nil {
			err = c.limitMemory(gpu, *memory)
		}
		if err != nil {
			return err
		}
		if err := j.readSmall(c); err != nil {
			return err
		}
		if err := j.hash.choose(j.summary.Curve.ID); err != nil {
			return err
		}
		own := j.ownVerifyingKey()
		vk := cmp.Or(j.vk, own)
		if vk == nil {
			return usagef("a cross-check needs --vk")
		}
		if err := j.whileCalculating(c, func() error { return j.readLarge(c, gpu) }); err != nil {
			return err
		}
		var provers []*prover.Prover
		for _, b := range []backend.Backend{cpu.New(), gpu} {
			c.reportBackend(b)
			p, err := j.newProver(c, b)
			if err != nil {
				return err
			}
			defer p.Close()
			provers = append(provers, p)
		}
		if err := c.run(step{"cross-check", func(context.Context) error {
			return prover.CrossCheck(c.ctx, provers[0], provers[1], vk, j.witness, j.hash.forProver())
		}}); err != nil {
			return j.generator.Explain(j.explain(err))
		}
		c.result("the CPU and %s agree at every stage, and their proof is valid", gpu.Device())
		return nil
	})
	return command
}
