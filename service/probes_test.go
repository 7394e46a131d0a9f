package service_test

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/service"
)

func TestAProcessIsLiveBeforeAndAfterItIsReady(t *testing.T) {
	f, node, address := newFolder(t), startNode(t, &server.Options{}), freeAddresses(t, 1)[0]
	starting := spawn(t, "prove", "worker", "--backend=cpu", "--circuits", f.path, "--nats", node.ClientURL(), "--listen", address, "--token-file", secretFile(t, "t"))
	starting.log.await(t, "waiting for a server")
	w := newClient(t, "http://"+address)
	w.get(http.StatusOK, "/livez")
	require.Contains(t, w.get(http.StatusServiceUnavailable, "/readyz").Error.Message, "still starting")
	health := w.sendLater(w.request(http.MethodGet, "/healthz", nil))

	s := f.serve(t, service.ServerConfig{Config: service.Config{NATS: service.NATS{URL: node.ClientURL()}}})
	health(http.StatusOK)
	for _, c := range []client{s.client, w} {
		c.get(http.StatusOK, "/readyz")
	}
	node.Shutdown()
	for _, c := range []client{s.client, w} {
		c.awaitHealth(http.StatusServiceUnavailable)
		c.get(http.StatusServiceUnavailable, "/readyz")
		c.get(http.StatusOK, "/livez")
	}
}

func TestTheManualsSystemdUnit(t *testing.T) {
	if _, err := exec.LookPath("systemd-analyze"); err != nil {
		t.Skip("needs systemd-analyze")
	}
	manual, err := os.ReadFile(filepath.Join("..", "docs", "service.md"))
	require.NoError(t, err)
	unit := regexp.MustCompile("(?s)```ini\n(.*?)```").FindStringSubmatch(string(manual))
	require.NotNil(t, unit)
	self, err := os.Executable()
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "gnitro.service")
	require.NoError(t, os.WriteFile(path, []byte(strings.ReplaceAll(unit[1], "/usr/local/bin/prove", self)), 0o644))
	output, err := exec.Command("systemd-analyze", "verify", path).CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.NotContains(t, string(output), "gnitro.service", "an unknown key or value is only a warning")

	// Its command line starts a server, once the folders are the test's.
	line := regexp.MustCompile(`(?m)^ExecStart=\S+ (.*)$`).FindStringSubmatch(unit[1])[1]
	newFolder(t).prove(t, line+" --json=false --backend cpu --data "+t.TempDir()).get(http.StatusOK, "/readyz")
}
