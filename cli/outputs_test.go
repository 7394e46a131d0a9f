package cli_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/cli"
	"github.com/gnitro/gnitro/internal/testing/testcircom"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"

	"github.com/consensys/gnark-crypto/ecc"
)

func TestAnOutputReplacesNoKeyWithoutForce(t *testing.T) {
	workspace(t, testcircuits.Cubic)
	testcircom.New(t, ecc.BN254, testcircuits.Cubic).Save(t, ".")
	succeed(t, "prepare --circuit circuit --key pk --out prepared --backend cpu")
	saveText(t, "ptau", "ptau\x01\x00\x00\x00")
	saveText(t, "wasm", "\x00asm\x01\x00\x00\x00")
	saveText(t, "vk.json", `{"protocol": "groth16", "vk_alpha_1": []}`)
	require.NoError(t, os.Symlink("other", "link"))
	for _, file := range []string{"pk", "vk", "circuit", "prepared", "circuit.zkey", "circuit.r1cs", "ptau", "wasm", "vk.json"} {
		for _, line := range []string{
			"circuit.zkey witness.wtns other public.json --backend cpu",
			"groth16 prove circuit.zkey witness.wtns proof.json link --backend cpu",
			proveLine + " --out other --backend cpu",
			"prepare --key circuit.zkey --out other --backend cpu",
			"solidity --vk vk --out other",
		} {
			if saveText(t, "other", string(load(t, file))); file == "prepared" && strings.HasPrefix(line, "prepare") {
				succeed(t, line)
				continue
			}
			fail(t, 1, "pass --force to replace it", line)
			succeed(t, line+" --force")
			require.NotEqual(t, load(t, file), load(t, "other"))
			succeed(t, line) // What it wrote itself is no key, or one of its own kind.
		}
	}
}

func TestStandardStreams(t *testing.T) {
	workspace(t, testcircuits.Cubic)
	const line = proveLine + " --vk vk --backend cpu"
	for _, name := range []string{"-", "/dev/stdout"} {
		saveText(t, "piped", succeed(t, line+" --public public --out "+name).stdout)
		succeed(t, "verify --vk vk --proof piped --public public")
		require.NoFileExists(t, "-")
		require.Contains(t, run(t, line+" --json --out "+name).stderr, "would share standard output")
	}
	succeed(t, line+" --out /dev/null --public /dev/null")
	fail(t, 1, "is a directory", line+" --out .")

	defer func(stdin *os.File) { os.Stdin = stdin }(os.Stdin)
	pipe := func(file string) *os.File {
		r, w, err := os.Pipe()
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, r.Close()) })
		content := load(t, file)
		go func() { _, _ = w.Write(content); w.Close() }()
		return r
	}
	succeed(t, "prepare --circuit circuit --key pk --vk vk --out prepared --backend cpu")
	for file, flags := range map[string]string{
		"circuit": line + " --circuit", "pk": line + " --key", "witness": line + " --witness", "vk": line + " --vk",
		"prepared": "--witness witness --out proof --backend cpu --key", "piped": "verify --vk vk --public public --proof", "public": "inspect",
	} {
		os.Stdin = pipe(file)
		succeed(t, flags, "-")
		succeed(t, flags, fmt.Sprint("/dev/fd/", pipe(file).Fd()))
	}
	os.Stdin = pipe("circuit")
	fail(t, 2, "only one file can come from standard input", line+" --circuit - --witness /dev/stdin")
}

func TestAnUnverifiedProofIsAnnounced(t *testing.T) {
	workspace(t, testcircuits.Cubic)
	const warning = `(?m)^warning +the proof was not verified.* --vk .*$`
	require.Regexp(t, warning, succeed(t, proveLine+" --backend cpu").stderr)
	require.NotRegexp(t, warning, succeed(t, proveLine+" --backend cpu --vk vk").stderr)
	succeed(t, "prepare --circuit circuit --key pk --out prepared --backend cpu")
	require.Regexp(t, warning, succeed(t, "prepared witness proof public --backend cpu").stderr)

	succeed(t, "prepare --circuit circuit --key pk --vk vk --out prepared --backend cpu")
	report := succeed(t, "--key prepared --witness witness --out proof --backend cpu").stderr
	require.NotRegexp(t, warning, report)
	require.Regexp(t, "(?m)^self-check", report)
	require.NotRegexp(t, "(?m)^verify", report, "the proof is verified twice")
}

func TestRunTakesNils(t *testing.T) {
	require.Zero(t, cli.Run(t.Context(), []string{"--help"}, nil, nil))
	require.Equal(t, 2, cli.Run(nil, nil, nil, nil)) //nolint:staticcheck // The nil context is what is tested.
}
