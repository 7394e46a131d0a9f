package service_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/service"
)

func write(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, content, 0o600))
	return path
}

// newCertificate is for 127.0.0.1, and signs itself.
func newCertificate(t *testing.T) (cert, key string, roots *x509.CertPool) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	encoded, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})
	roots = x509.NewCertPool()
	require.True(t, roots.AppendCertsFromPEM(text))
	return write(t, text), write(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded})), roots
}

func TestTokenAndTLS(t *testing.T) {
	f := newFolder(t)
	cert, key, roots := newCertificate(t)
	s := f.prove(t, "serve --backend cpu --data "+t.TempDir()+" --token-file "+write(t, []byte("sesame\n"))+" --tls-cert "+cert+" --tls-key "+key)
	require.True(t, strings.HasPrefix(s.url, "https://"))
	s.http.Transport.(*http.Transport).TLSClientConfig = &tls.Config{RootCAs: roots}
	owner := s.with("Authorization", "bearer sesame")
	done := owner.post(http.StatusOK, provePath, witnessOf(3))
	f.requireProofOf(t, 3, done)
	for _, header := range []string{"", "Bearer", "Bearer sesam", "Bearer sesame2", "Basic sesame", "sesame"} {
		stranger := s.with("Authorization", header)
		require.Equal(t, "Bearer", stranger.expect(http.StatusUnauthorized, stranger.withheld(provePath, 100)).header.Get("WWW-Authenticate"))
		stranger.post(http.StatusUnauthorized, jobsPath, witnessOf(3))
		stranger.remove(http.StatusUnauthorized, done.ID)
		for _, path := range []string{"/v1/circuits", "/v1/jobs/" + done.ID, "/metrics"} {
			stranger.get(http.StatusUnauthorized, path)
		}
		stranger.get(http.StatusOK, "/healthz")
	}
	owner.get(http.StatusOK, "/v1/jobs/"+done.ID)
	require.NotContains(t, s.log.String(), "sesame")
}

func TestWithNoTokenWebPagesAreKeptOut(t *testing.T) {
	s := newFolder(t).serve(t, service.ServerConfig{})
	s.with("Host", "rebound.example").get(http.StatusForbidden, "/v1/circuits")
	s.with("Origin", "https://page.example").post(http.StatusForbidden, jobsPath, witnessOf(3))
	for _, host := range []string{"localhost:8080", "[::1]:8080", "127.0.0.1"} {
		s.with("Host", host).get(http.StatusOK, "/v1/circuits")
	}
}

var unlimited = jwt.JetStreamLimits{DiskStorage: jwt.NoLimit}

// newOperator makes options demand a user's credentials, and returns their file.
func newOperator(t *testing.T, options *server.Options, limits jwt.JetStreamLimits) string {
	newKey := func(create func() (nkeys.KeyPair, error)) (nkeys.KeyPair, string) {
		pair, err := create()
		require.NoError(t, err)
		public, err := pair.PublicKey()
		require.NoError(t, err)
		return pair, public
	}
	sign := func(claims jwt.Claims, by nkeys.KeyPair) string {
		token, err := claims.Encode(by)
		require.NoError(t, err)
		return token
	}
	operator, operatorID := newKey(nkeys.CreateOperator)
	_, systemID := newKey(nkeys.CreateAccount)
	account, accountID := newKey(nkeys.CreateAccount)
	user, userID := newKey(nkeys.CreateUser)
	claims, resolver := jwt.NewAccountClaims(accountID), &server.MemAccResolver{}
	claims.Limits.JetStreamLimits = limits
	require.NoError(t, resolver.Store(accountID, sign(claims, operator)))
	require.NoError(t, resolver.Store(systemID, sign(jwt.NewAccountClaims(systemID), operator)))
	options.TrustedKeys, options.AccountResolver, options.SystemAccount = []string{operatorID}, resolver, systemID
	seed, err := user.Seed()
	require.NoError(t, err)
	credentials, err := jwt.FormatUserConfig(sign(jwt.NewUserClaims(userID), account), seed)
	require.NoError(t, err)
	return write(t, credentials)
}

func TestNATSWithCredentialsAndMutualTLS(t *testing.T) {
	f := newFolder(t)
	cert, key, roots := newCertificate(t)
	pair, err := tls.LoadX509KeyPair(cert, key)
	require.NoError(t, err)
	options := &server.Options{TLSConfig: &tls.Config{
		Certificates: []tls.Certificate{pair}, ClientCAs: roots, ClientAuth: tls.RequireAndVerifyClientCert,
	}}
	credentials, c := newOperator(t, options, unlimited), newNATS(t, options)
	flags := " --nats " + c.NATS.URL + " --nats-creds " + credentials + " --nats-ca " + cert + " --nats-cert " + cert + " --nats-key " + key
	s := f.prove(t, "serve --data "+t.TempDir()+flags)
	f.prove(t, "worker --backend cpu"+flags)
	f.requireProofOf(t, 3, s.post(http.StatusOK, provePath, witnessOf(3)))

	c.Circuits, c.NATS.CA, c.NATS.Cert, c.NATS.Key = f.path, cert, cert, key
	require.ErrorContains(t, service.Work(t.Context(), c), "Authorization Violation")
}
