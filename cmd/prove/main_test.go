package main

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/testing/testcircom"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
)

// machine runs built programs with extra environment variables, in a folder of their own.
type machine struct {
	t           *testing.T
	folder      string
	environment []string
}

func (m machine) run(code int, line string) (stdout, stderr string) {
	m.t.Helper()
	words := strings.Fields(line)
	command := exec.Command(filepath.Join(m.folder, words[0]), words[1:]...)
	var out, errs bytes.Buffer
	command.Dir, command.Env, command.Stdout, command.Stderr = m.folder, append(os.Environ(), m.environment...), &out, &errs
	_ = command.Run()
	require.Equal(m.t, code, command.ProcessState.ExitCode(), "%s:\n%s", line, &errs)
	return out.String(), errs.String()
}

func goTool(t *testing.T, args ...string) string {
	t.Helper()
	command := exec.Command("go", args...)
	command.Dir, command.Env = testenv.Root(t), append(os.Environ(), "CGO_ENABLED=0")
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return string(output)
}

func TestBuiltPrograms(t *testing.T) {
	emulator := "LD_LIBRARY_PATH=" + testenv.Emulate(t).Folder
	folder := t.TempDir()
	goTool(t, "build", "-tags", "cuda", "-o", folder, "./cmd/prove", "./examples/...")
	goTool(t, "build", "-o", filepath.Join(folder, "untagged"), "./cmd/prove")
	const files = " --circuit circuit.r1cs --key pk --witness witness.bin --vk vk"
	const proveLine = "prove --out proof" + files

	withCard := machine{t, folder, []string{emulator}}
	withCard.run(0, "export .")
	withCard.run(0, "prove setup --circuit circuit.r1cs --key pk --vk vk")
	stdout, stderr := withCard.run(0, proveLine)
	require.Equal(t, "wrote proof\n", stdout, "something prints while starting")
	require.Regexp(t, "back end +cuda\ndevice +emulated device", stderr)
	_, stderr = withCard.run(0, proveLine+" --backend cpu")
	require.Regexp(t, "back end +cpu", stderr)
	_, stderr = withCard.run(1, proveLine+" --device 2")
	require.Contains(t, stderr, "CUDA device 2: no such device")
	withCard.run(2, "prove --circuit")
	for line, want := range map[string]string{
		"prove devices":    "cuda 0  emulated device, 8.0 GiB, compute capability 9.0\n",
		"untagged devices": "none: this program was built without GPU support",
		"first":            "gnark accepts the proof from emulated device",
		"switch":           "gnark accepts the proof",
		"crosscheck":       "give the same valid proof",
	} {
		stdout, _ = withCard.run(0, line)
		require.Contains(t, stdout, want)
	}

	withCard.run(0, "prove setup --circuit hinted.r1cs --key hinted.pk --vk hinted.vk")
	const hinted = " --circuit hinted.r1cs --key hinted.pk --vk hinted.vk --witness witness.bin --out hinted.proof"
	_, stderr = withCard.run(1, "prove"+hinted)
	require.Contains(t, stderr, "cubic.Square")
	withCard.run(0, "hints"+hinted)

	interrupt(withCard)
	chooseByEnvironment(withCard)

	// Its outer proof would take minutes to emulate.
	stdout, _ = machine{t, folder, []string{emulator, "CUDA_VISIBLE_DEVICES="}}.run(0, "recursion")
	require.Regexp(t, `gnark accepts the proof of \d{5} constraints on bw6_761`, stdout)

	// An empty file stands for no driver, even where the machine has one.
	require.NoError(t, os.WriteFile(filepath.Join(folder, "libcuda.so.1"), nil, 0o600))
	for reason, environment := range map[string][]string{
		"no NVIDIA driver: " + folder + "/libcuda.so.1": {"LD_LIBRARY_PATH=" + folder},
		"no CUDA-capable device":                        {emulator, "CUDA_VISIBLE_DEVICES="},
	} {
		noCard := machine{t, folder, environment}
		for _, flags := range []string{"", " --device 0"} {
			_, stderr = noCard.run(0, proveLine+flags)
			require.Regexp(t, "no GPU +.*"+reason+".*\nback end +cpu", stderr)
		}
		require.NoError(t, os.Remove(filepath.Join(folder, "proof")))
		for _, line := range []string{proveLine + " --backend cuda", "prove crosscheck" + files} {
			_, stderr = noCard.run(1, line)
			require.Contains(t, stderr, reason)
		}
		require.NoFileExists(t, filepath.Join(folder, "proof"))
		stdout, _ = noCard.run(0, "prove devices")
		require.Contains(t, stdout, reason)
	}
}

func (m machine) with(variables ...string) machine {
	return machine{m.t, m.folder, append(slices.Clone(m.environment), variables...)}
}

// chooseByEnvironment tries the forms that print no report: prover.Prove, in "switch", and the drop-in ones.
func chooseByEnvironment(withCard machine) {
	t, noCard := withCard.t, withCard.with("CUDA_VISIBLE_DEVICES=")
	const reason = "no CUDA-capable device"
	stdout, _ := noCard.run(0, "switch")
	require.Equal(t, 1, strings.Count(stdout, reason), stdout)
	stdout, _ = noCard.with("GNITRO_BACKEND=cpu").run(0, "switch")
	require.NotContains(t, stdout, reason)
	_, stderr := noCard.with("GNITRO_BACKEND=cuda").run(1, "switch")
	require.Regexp(t, "GNITRO_BACKEND is cuda, and .*"+reason, stderr)
	_, stderr = withCard.with("GNITRO_BACKEND=gpu").run(1, "switch")
	require.Contains(t, stderr, "choose from auto, cpu, cuda")

	folder := t.TempDir()
	testcircom.New(t, ecc.BN254, testcircuits.Cubic).Save(t, folder)
	paths := fmt.Sprintf(" %s/circuit.zkey %[1]s/witness.wtns proof.json public.json", folder)
	for _, line := range []string{"prove" + paths, "prove groth16 prove" + paths} {
		_, stderr = noCard.run(0, line)
		require.Regexp(t, "^no GPU +.*"+reason+".*\n$", stderr)
		for _, m := range []machine{withCard, noCard.with("GNITRO_BACKEND= CPU ")} {
			_, stderr = m.run(0, line)
			require.Empty(t, stderr)
		}
		noCard.with("GNITRO_BACKEND=cuda").run(1, line)
		noCard.with("GNITRO_BACKEND=cuda").run(0, line+" --backend auto")
	}
	_, stderr = withCard.run(0, "untagged"+paths)
	require.Empty(t, stderr, "a build with no GPU support has nothing to fall back from")
	for flags, want := range map[string]string{"": "cpu", " --backend cuda": "cuda", " --device 1": "cuda"} {
		_, stderr = withCard.with("GNITRO_BACKEND=cpu").run(0, "prove g16p -v"+paths+flags)
		require.Regexp(t, "back end +"+want, stderr)
	}
}

// interrupt stops commands that cannot end by themselves in time: a proof whose witness is a pipe that nobody writes to, and a
// contribution with much left to compute. Each must die of the signal, and leave no file.
func interrupt(m machine) {
	// A child inherits a signal that is ignored, as under nohup, and not one that is caught.
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGHUP} {
		if signal.Ignored(s) {
			signal.Notify(make(chan os.Signal, 1), s)
		}
	}
	m = m.with("GOMAXPROCS=2")
	m.run(0, "prove powersoftau new bn128 14 new.ptau --backend cpu")
	before, err := os.ReadDir(m.folder)
	require.NoError(m.t, err)
	for line, stage := range map[string]string{
		"--circuit circuit.r1cs --key pk --witness /dev/stdin --out never": "read circuit",
		"powersoftau contribute new.ptau never -e=text -v --backend cpu":   "first challenge",
	} {
		for _, s := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
			require.Equal(m.t, s, m.signalAfter(stage, line, s).Signal(), line)
			after, err := os.ReadDir(m.folder)
			require.NoError(m.t, err)
			require.Equal(m.t, before, after)
		}
	}
}

// signalAfter runs prove, and sends it a signal once it has reported a stage.
func (m machine) signalAfter(stage, line string, s syscall.Signal) syscall.WaitStatus {
	command := exec.Command(filepath.Join(m.folder, "prove"), strings.Fields(line)...)
	command.Dir, command.Env = m.folder, append(os.Environ(), m.environment...)
	_, err := command.StdinPipe()
	require.NoError(m.t, err)
	report, err := command.StderrPipe()
	require.NoError(m.t, err)
	require.NoError(m.t, command.Start())
	for lines := bufio.NewScanner(report); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), stage) {
			require.NoError(m.t, command.Process.Signal(s))
		}
	}
	require.Error(m.t, command.Wait())
	return command.ProcessState.Sys().(syscall.WaitStatus)
}

func TestOnlyTheServiceAndTheCommandImportNATS(t *testing.T) {
	var importers []string
	for line := range strings.Lines(goTool(t, "list", "-tags", "cuda", "-f", "{{.ImportPath}} {{.Deps}}", "./...")) {
		if name, deps, _ := strings.Cut(line, " "); strings.Contains(deps, "nats-io") && !strings.Contains(name, "/service") {
			importers = append(importers, strings.TrimPrefix(name, "github.com/gnitro/gnitro/"))
		}
	}
	require.Equal(t, []string{"cli", "cmd/prove", "examples/hints"}, importers)
}

func TestOnlyTheTagLinksGPUCode(t *testing.T) {
	untagged, tagged := goTool(t, "list", "-deps", "./cmd/prove"), goTool(t, "list", "-deps", "-tags", "cuda", "./cmd/prove")
	for _, name := range []string{"gnitro/backend/cuda", "gnitro/kernels", "purego"} {
		require.NotContains(t, untagged, name)
		require.Contains(t, tagged, name)
	}
}
