package broker

import (
	"crypto/tls"
	"crypto/x509"
	"os"
	"path/filepath"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nkeys"

	"github.com/gnitro/gnitro/service/internal/textfile"
)

// fileOptions read their files at each connection, so that renewed ones take effect without a restart.
func (c Config) fileOptions() (opts []nats.Option) {
	if c.Credentials != "" {
		opts = append(opts, nats.UserJWT(c.readJWT, c.sign))
	}
	var cert nats.TLSCertHandler
	if c.Cert != "" {
		cert = func() (tls.Certificate, error) { return textfile.KeyPair(c.Cert, c.Key) }
	}
	var roots nats.RootCAsHandler
	if c.CA != "" {
		roots = func() (*x509.CertPool, error) { return textfile.CertPool(c.CA) }
	}
	if cert != nil || roots != nil {
		opts = append(opts, nats.ClientTLSConfig(cert, roots))
	}
	return opts
}

// readCredentials expands variables and a leading ~ in the path, as other NATS clients do.
func (c Config) readCredentials() ([]byte, error) {
	path := os.ExpandEnv(c.Credentials)
	if rest, inHome := strings.CutPrefix(path, "~"); inHome {
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, err
		}
		path = filepath.Join(home, rest)
	}
	return textfile.Read(path)
}

func (c Config) readJWT() (string, error) {
	credentials, err := c.readCredentials()
	if err != nil {
		return "", err
	}
	defer clear(credentials)
	return nkeys.ParseDecoratedJWT(credentials)
}

func (c Config) sign(nonce []byte) ([]byte, error) {
	credentials, err := c.readCredentials()
	if err != nil {
		return nil, err
	}
	defer clear(credentials)
	key, err := nkeys.ParseDecoratedNKey(credentials)
	if err != nil {
		return nil, err
	}
	defer key.Wipe()
	return key.Sign(nonce)
}
