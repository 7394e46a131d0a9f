package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"
)

// entropyFlag is the text that a contributor to a ceremony mixes into the secrets.
type entropyFlag struct{ given string }

func (e *entropyFlag) add(command *cobra.Command) {
	command.Flags().StringVarP(&e.given, "entropy", "e", "", "random `text` to mix with the system's randomness (default: a line of standard input)")
}

// read returns the text, which is wiped when the command ends. From then on, Ctrl-C waits for the step to
// wipe its secrets.
func (e *entropyFlag) read(c *console) (text []byte, err error) {
	buffer := make([]byte, max(len(e.given), maxEntropy))
	c.cleanups = append(c.cleanups, func() error { clear(buffer); return nil })
	if text = buffer[:copy(buffer, e.given)]; len(text) == 0 {
		text, err = c.askForEntropy(buffer)
	}
	onSignal(c.ctx, cancelAndDie)
	return text, err
}

// maxEntropy is the most bytes that are read from standard input.
const maxEntropy = 4096

// askForEntropy reads the first line that is not empty into buffer, byte by byte, so that no reader keeps a copy.
func (c *console) askForEntropy(buffer []byte) ([]byte, error) {
	errNone := errors.New("there is no entropy: pass -e, or give a line of random text on standard input")
	if c.stdin == nil {
		return nil, errNone
	}
	fmt.Fprintf(c.stderr, "Type some random text, to be mixed with the system's randomness:\n")
	length := 0
	for length < len(buffer) {
		_, err := io.ReadFull(c.stdin, buffer[length:length+1])
		switch {
		case err != nil && length == 0:
			return nil, errNone
		case err != nil && !errors.Is(err, io.EOF):
			return nil, fmt.Errorf("read the entropy: %w", err)
		case errors.Is(err, io.EOF) || buffer[length] == '\n' && length > 0:
			return buffer[:length], nil
		case buffer[length] != '\n':
			length++
		}
	}
	return buffer, nil
}
