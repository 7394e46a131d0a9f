package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/rapidsnark"
)

const (
	verifierName  = "verifier"
	verifierUsage = "expected three paths: verification_key.json public.json proof.json"
)

// commandLine returns a process's arguments. A program that is named verifier, as by a link, runs that command.
func commandLine(process []string) []string {
	if strings.TrimSuffix(filepath.Base(process[0]), ".exe") == verifierName {
		return slices.Concat([]string{verifierName}, process[1:])
	}
	return process[1:]
}

func verifierCommand() *cobra.Command {
	return &cobra.Command{
		Use:   verifierName + " verification_key.json public.json proof.json",
		Short: "Check a proof as rapidsnark's verifier does, with its messages and exit codes",
		RunE:  action((*console).verifyAsRapidsnark),
	}
}

// isVerifierLine tells the verifier's three paths from the prover's with one missing, and from a mistyped command.
func isVerifierLine(args []string) bool {
	if len(args) != 3 || slices.Contains([]string{".zkey", ".gnitro"}, filepath.Ext(args[0])) || filepath.Ext(args[1]) == ".wtns" {
		return false
	}
	return strings.ContainsAny(args[0], "./") || args[0] == "-" || isFile(args[0])
}

// verifyAsRapidsnark prints one line, to stderr.
func (c *console) verifyAsRapidsnark(args []string) error {
	err := c.verifyPaths(args)
	c.set("valid", err == nil)
	switch {
	case err == nil:
		fmt.Fprintf(c.stderr, "Result: Valid proof\n")
		return nil
	case errors.Is(err, rapidsnark.ErrInvalid):
		fmt.Fprintf(c.stderr, "Result: Invalid proof\n")
	default:
		fmt.Fprintf(c.stderr, "Error: %v\n", err)
	}
	return printedError{err}
}

func (c *console) verifyPaths(args []string) (err error) {
	if len(args) != 3 {
		return errors.New(verifierUsage)
	}
	var files [3]*format.File
	for i, noun := range []string{"verifying key", "public inputs", "proof"} {
		if files[i], err = c.open(path(args[i]), noun); err != nil {
			return err
		}
	}
	return rapidsnark.Verify(files[0], files[1], files[2])
}
