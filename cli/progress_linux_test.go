package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/gnitro/gnitro/internal/support/stages"
)

func consoleOn(t *testing.T, stderr *os.File) *console {
	command := new(cobra.Command)
	command.SetContext(t.Context())
	command.SetErr(stderr)
	return newConsole(command)
}

func TestProgressOnATerminal(t *testing.T) {
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	require.NoError(t, err)
	defer screen.Close()
	require.NoError(t, unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	require.NoError(t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	defer terminal.Close()

	shown := bufio.NewReader(screen)
	require.NoError(t, consoleOn(t, terminal).run(step{"read key", func(ctx context.Context) error {
		stages.Progress(ctx, 0.25)
		line, err := shown.ReadString('%')
		require.Regexp(t, `read key\.\.\. +\d+\.\d s, 25%$`, line)
		return err
	}}))
	line, err := shown.ReadString('\n')
	require.NoError(t, err)
	require.Regexp(t, `\r\x1b\[Kread key +[\d.]+ ms\r\n$`, line)
}

func TestNoProgressInAPipe(t *testing.T) {
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	defer reader.Close()
	defer writer.Close()
	require.NoError(t, consoleOn(t, writer).run(step{"read key", func(ctx context.Context) error {
		stages.Progress(ctx, 0.25)
		time.Sleep(2 * progressInterval)
		return nil
	}}))
	line, err := bufio.NewReader(reader).ReadString('\n')
	require.NoError(t, err)
	require.Regexp(t, `^read key +[\d.]+ ms\n$`, line)
}
