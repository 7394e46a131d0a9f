package service_test

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/cli"
	"github.com/gnitro/gnitro/internal/testing/testcircom"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/prover"
	"github.com/gnitro/gnitro/service"
	"github.com/gnitro/gnitro/setup"
)

func folderWith(t *testing.T, name string, content []byte) string {
	path := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(path, name), content, 0o600))
	return path
}

func TestMistakesAtTheStart(t *testing.T) {
	t.Setenv("GNITRO_TOKEN", "")
	f, hinted, twins, busy := newFolder(t), newFolder(t), newFolder(t), t.TempDir()
	hinted.add(t, "hinted", testcircuits.Statement(testcircuits.Hinted).Compile(t))
	files := testcircom.New(t, ecc.BN254, testcircuits.Cubic)
	require.NoError(t, os.WriteFile(filepath.Join(twins.path, "cubic.zkey"), files.Zkey, 0o600))
	sections := testcircom.Sections(files.Zkey)
	sections[9][0]++
	offCurve := testcircom.Join(files.Zkey, sections, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10)
	running := f.serve(t, service.ServerConfig{Data: busy})
	small := newNATS(t, &server.Options{MaxPayload: 64 << 10})
	serve := fmt.Sprintf("serve --circuits %s --data %s --listen 127.0.0.1:0 ", f.path, t.TempDir())
	alone := serve + "--backend cpu "

	for code, lines := range map[int]map[string]string{
		1: {
			"needs a token":                alone + "--listen 0.0.0.0:0",
			":0 is not a loopback":         alone + "--listen :0",
			"like 127.0.0.1:8080":          alone + "--listen 8080",
			"address already in use":       alone + "--listen " + strings.TrimPrefix(running.url, "http://"),
			"must hold one token":          alone + "--token-file " + write(t, []byte("\n")),
			"with a byte-order mark":       alone + "--token-file " + write(t, []byte("s\x00e\x00")),
			"has 5 bytes, and needs 32":    alone + "--secret-file " + write(t, []byte("short")),
			"read the TLS certificate":     alone + "--tls-cert missing --tls-key missing",
			"another server is using":      alone + "--data " + busy,
			"make the data folder":         alone + "--data " + write(t, nil),
			"has no NAME.gnitro":           alone + "--circuits " + folderWith(t, "._hidden.zkey", nil),
			"empty or cut short":           alone + "--circuits " + folderWith(t, "a.gnitro", nil),
			"may have only ASCII":          alone + "--circuits " + folderWith(t, "a b.zkey", files.Zkey),
			"a.zkey: check the key":        alone + "--circuits " + folderWith(t, "a.zkey", offCurve),
			"one name and different keys":  alone + "--circuits " + twins.path,
			"lacks: github.com/gnitro":     alone + "--circuits " + hinted.path,
			"a second or more":             alone + "--lease 10ms",
			"replicas need a NATS cluster": alone + "--replicas 3",
			"and no URL":                   alone + "--nats-creds file",
			"connect to NATS":              serve + "--nats nats://" + freeAddresses(t, 1)[0],
			"its URL is malformed":         serve + "--nats nats://user:hunter2@127.0.0.1:port",
			"max_payload is 540672":        serve + "--nats " + small.NATS.URL,
		},
		2: {
			`"data" not set`:         "serve --circuits .",
			`"nats" not set`:         "worker --circuits .",
			"--nats cannot be empty": alone + "--nats=",
			"--max-queue cannot be":  alone + "--max-queue 0",
			"--job-ttl cannot be":    alone + "--job-ttl -1h",
			"missing [tls-key]":      alone + "--tls-cert file",
			"give --backend to":      alone + "--nats " + small.NATS.URL,
		},
	} {
		for message, line := range lines {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute) // For one that starts after all.
			var output logBuffer
			require.Equal(t, code, cli.Run(ctx, strings.Fields(line), &output, &output), "%s:\n%s", line, &output)
			cancel()
			require.Contains(t, output.String(), message)
			require.NotContains(t, output.String(), "hunter2")
		}
	}
	running.post(http.StatusOK, provePath, witnessOf(3))
}

func TestNilAndZeroArgumentsAreErrors(t *testing.T) {
	valid := newNATS(t, &server.Options{})
	valid.Circuits, valid.Listen = newFolder(t).path, "127.0.0.1:0"
	check := func(ctx context.Context, c service.Config, message string) {
		require.ErrorContains(t, service.Serve(ctx, service.ServerConfig{Config: c, Data: t.TempDir()}), message)
		require.ErrorContains(t, service.Work(ctx, c), message)
	}
	check(nil, valid, "the context is nil")
	check(t.Context(), service.Config{NATS: valid.NATS}, "no folder of circuits")
	for _, b := range []backend.Backend{nil, (*struct{ backend.Backend })(nil)} {
		c := valid
		c.Backends = []backend.Backend{b}
		check(t.Context(), c, "a back end is nil")
	}
	valid.Log = &slog.Logger{}
	check(t.Context(), valid, "no handler")
	require.ErrorContains(t, service.Serve(t.Context(), service.ServerConfig{}), "no data folder")
	require.ErrorContains(t, service.Work(t.Context(), service.Config{}), "needs the URL")
}

func TestWarningsAtTheStart(t *testing.T) {
	const unchecked, shared = "prepared with --skip-key-check", "any client of the NATS account"
	f, c := newFolder(t), newNATS(t, &server.Options{})
	require.NotContains(t, f.serve(t, service.ServerConfig{}).log.String(), "level=WARN")

	files := t.TempDir()
	testcircom.New(t, ecc.BN254, testcircuits.Cubic).Save(t, files)
	require.NoError(t, setup.PrepareCircom(t.Context(), filepath.Join(f.path, "trusted.gnitro"),
		filepath.Join(files, "circuit.zkey"), "", setup.WithBackend(cpu.New()), setup.WithoutChecks()))
	for _, p := range []part{f.serve(t, service.ServerConfig{Config: c}), f.work(t, c)} {
		require.Regexp(t, unchecked+".* circuit=trusted", p.log.String())
		require.Equal(t, 1, strings.Count(p.log.String(), unchecked))
		require.Contains(t, p.log.String(), shared)
	}
	c.SecretFile = secretFile(t, "s")
	require.NotContains(t, f.serve(t, service.ServerConfig{Config: c}).log.String()+f.work(t, c).log.String(), shared)
}

func TestAWorkerTakesOnlyTheKeysThatItHolds(t *testing.T) {
	served, other, c := newFolder(t), newFolder(t), newNATS(t, &server.Options{})
	testcircom.New(t, ecc.BN254, testcircuits.Cubic).Save(t, served.path)
	require.NoError(t, setup.PrepareCircom(t.Context(), filepath.Join(other.path, "circuit.gnitro"),
		filepath.Join(served.path, "circuit.zkey"), "", setup.WithBackend(cpu.New())))
	wtns, err := os.ReadFile(filepath.Join(served.path, "witness.wtns"))
	require.NoError(t, err)

	s := served.serve(t, service.ServerConfig{Config: c})
	id := s.submit(3)
	other.work(t, c).log.await(t, `with this key yet" worker=0 circuit=cubic`)
	s.post(http.StatusOK, "/v1/circuits/circuit/prove", wtns)
	require.Equal(t, "queued", s.get(http.StatusOK, "/v1/jobs/"+id).Status)
	served.work(t, c)
	served.requireProofOf(t, 3, s.await(id, "done"))
}

// The folder was written with --job-ttl 876000h. It has one job that is done, and one that waits.
func TestDataOfVersion1OpensWhole(t *testing.T) {
	const done, waiting = "7TTTIHS3JDBOZ6WWPCQYM7WBPA", "I57ZHW65ZABNQYPZA3UPCMSPLV"
	data, f := t.TempDir(), folder{path: filepath.Join("..", "circom", "testdata")}
	require.NoError(t, os.CopyFS(data, os.DirFS(filepath.Join("testdata", "version1"))))
	p, err := prover.Open(filepath.Join(f.path, "version2.gnitro"), prover.WithBackend(cpu.New()))
	require.NoError(t, err)
	defer p.Close()
	f.keys = map[string]groth16.VerifyingKey{"version2": p.VerifyingKey()}
	s := f.serve(t, service.ServerConfig{Data: data})
	f.requireProofOf(t, 3, s.get(http.StatusOK, "/v1/jobs/"+done))
	f.requireProofOf(t, 3, s.await(waiting, "done"))
}
