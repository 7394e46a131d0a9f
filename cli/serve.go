package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"math"
	"os"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/support/text"
	"github.com/gnitro/gnitro/service"
)

const tokenVariable = "GNITRO_TOKEN"

// serviceFlags are those that serve and worker share.
type serviceFlags struct {
	config    *service.Config
	tokenFile path
	backends  backendFlags
}

// proverFlags mean nothing to a server that has no workers.
var proverFlags = []string{"backend", "device", "device-memory", "jobs", "skip-key-check"}

func addServiceFlags(command *cobra.Command, c *service.Config) *serviceFlags {
	f, flags := &serviceFlags{config: c}, command.Flags()
	requirePath(command, (*path)(&c.Circuits), "circuits", "`folder` of NAME.gnitro and NAME.zkey files, which may change while it runs")
	flags.Var((*path)(&c.SecretFile), "secret-file", "what witnesses are encrypted with: the same on the server and on every worker")
	flags.Var((*path)(&c.NATS.Credentials), "nats-creds", "credentials for NATS")
	flags.Var((*path)(&c.NATS.CA), "nats-ca", "certificates that sign NATS's")
	flags.Var((*path)(&c.NATS.Cert), "nats-cert", "client certificate for NATS")
	flags.Var((*path)(&c.NATS.Key), "nats-key", "key of --nats-cert")
	flags.Var(&f.tokenFile, "token-file", "bearer token, which any but a loopback address needs (default $"+tokenVariable+")")
	flags.Var((*path)(&c.TLSCert), "tls-cert", "certificate with which to serve HTTPS")
	flags.Var((*path)(&c.TLSKey), "tls-key", "key of --tls-cert")
	command.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	command.MarkFlagsRequiredTogether("nats-cert", "nats-key")
	flags.IntVar(&c.Jobs, "jobs", 0, "jobs at once for each worker (default 1 on the CPU, and on a card 4, or more for a small circuit)")
	flags.BoolVar(&c.SkipKeyCheck, "skip-key-check", false, "do not check the points of a .zkey: only for keys that you trust")
	f.backends = addBackendFlags(flags)
	f.backends.deviceFlag.Usage += " (default: every card)"
	return f
}

// complete checks the flags, reads the token, and sends all further output to the log.
func (f *serviceFlags) complete(c *console, command *cobra.Command) error {
	for _, name := range []string{"nats", "listen", "jobs", "max-queue", "attempts", "replicas", "job-ttl", "lease", "grace"} {
		if flag := command.Flags().Lookup(name); flag != nil && flag.Changed {
			if value := flag.Value.String(); value == "" || value == "0" || value == "0s" || value[0] == '-' {
				return usagef("--%s cannot be empty, zero or negative", name)
			}
		}
	}
	f.config.Log = slog.New(slog.NewTextHandler(c.stderr, nil))
	if c.json {
		f.config.Log = slog.New(slog.NewJSONHandler(c.stderr, nil))
	}
	c.stderr, c.json = io.Discard, false
	f.config.Ready = func(string) { onSignal(c.ctx, cancelAndExit) }

	return f.readToken()
}

// readToken prefers the file to the environment.
func (f *serviceFlags) readToken() error {
	if f.tokenFile == "" {
		f.config.Token = strings.TrimSpace(string(text.Decode([]byte(os.Getenv(tokenVariable)))))
		return nil
	}
	data, err := os.ReadFile(string(f.tokenFile))
	if err != nil {
		return fmt.Errorf("read the token: %w", err)
	}
	f.config.Token = strings.TrimSpace(string(text.Decode(data)))
	if len(strings.Fields(f.config.Token)) != 1 || strings.ContainsFunc(f.config.Token, unicode.IsControl) {
		return fmt.Errorf("%s must hold one token, with no space or control character, in UTF-8 or in UTF-16 with a byte-order mark", f.tokenFile)
	}
	return nil
}

// openBackends takes every card, unless --device names one.
func (f *serviceFlags) openBackends(c *console) error {
	choices, err := f.backends.choose(math.MaxInt)
	if err != nil {
		return err
	}
	for _, choice := range choices {
		if choice.WhyCPU != nil {
			f.config.Log.Warn("no GPU", "why", choice.WhyCPU)
		}
		if err := c.limitMemory(choice.Backend, *f.backends.memory); err != nil {
			return err
		}
		f.config.Backends = append(f.config.Backends, choice.Backend)
	}
	return nil
}

func serveCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "serve --circuits FOLDER --data FOLDER", Short: "Prove over HTTP, with the keys kept loaded", Args: cobra.NoArgs,
		Long: `Prove over HTTP, with the keys kept loaded. GET /openapi.yaml describes the routes.

By itself it runs a queue, and a worker for each card or one on the CPU. With
--nats it only takes jobs, and 'prove worker' proves them. SIGTERM or Ctrl-C
finishes the running jobs, and a second one ends it at once.`,
	}
	config, flags := service.Defaults(), command.Flags()
	f, maxBody := addServiceFlags(command, &config.Config), size(config.MaxBody)
	requirePath(command, (*path)(&config.Data), "data", "`folder` for the queue and the server's secret")
	flags.StringVar(&config.Listen, "listen", config.Listen, "`address` to listen on")
	flags.StringVar(&config.NATS.URL, "nats", "", "`URLs` of an external NATS, with commas")
	flags.Var(&maxBody, "max-body", "largest witness, where its circuit's own limit is not lower")
	flags.IntVar(&config.MaxQueue, "max-queue", config.MaxQueue, "most unfinished jobs of one circuit")
	flags.IntVar(&config.Attempts, "attempts", config.Attempts, "how often a job may be started")
	flags.IntVar(&config.Replicas, "replicas", 0, "copies of each job in a NATS cluster (default 3)")
	flags.DurationVar(&config.JobTTL, "job-ttl", config.JobTTL, "how long a job may take, and how long its result is kept")
	flags.DurationVar(&config.Lease, "lease", config.Lease, "how long a worker may be silent before its jobs go to others")
	flags.DurationVar(&config.Grace, "grace", config.Grace, "how long to wait for requests when stopping")

	command.RunE = action(func(c *console, _ []string) error {
		if err := f.complete(c, command); err != nil {
			return err
		}
		if config.MaxBody = int64(maxBody); config.NATS.URL == "" {
			if err := f.openBackends(c); err != nil {
				return err
			}
		}
		for _, name := range proverFlags {
			if config.NATS.URL != "" && flags.Changed(name) {
				return usagef("with --nats the server proves nothing: give --%s to 'prove worker'", name)
			}
		}
		return service.Serve(c.ctx, config)
	})
	return command
}

func workerCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "worker --circuits FOLDER --nats URL", Short: "Add this machine's cards, or its CPU, to a service", Args: cobra.NoArgs,
	}
	var config service.Config
	f := addServiceFlags(command, &config)
	command.Flags().StringVar(&config.Listen, "listen", "", "`address` for /livez, /readyz, /healthz and /metrics")
	command.Flags().StringVar(&config.NATS.URL, "nats", "", "`URLs` of the server's NATS, with commas (required)")
	cobra.CheckErr(command.MarkFlagRequired("nats"))
	command.RunE = action(func(c *console, _ []string) error {
		if err := f.complete(c, command); err != nil {
			return err
		}
		if err := f.openBackends(c); err != nil {
			return err
		}
		return service.Work(c.ctx, config)
	})
	return command
}

// serveForBench formats its log as a real server does, and throws it away.
func serveForBench(ctx context.Context, folder string, b backend.Backend, ready func(url string)) error {
	return service.Serve(ctx, service.ServerConfig{Data: folder, Config: service.Config{
		Circuits: folder, Listen: "127.0.0.1:0", Backends: []backend.Backend{b}, Ready: ready, Log: slog.New(slog.NewTextHandler(io.Discard, nil)),
	}})
}
