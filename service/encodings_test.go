package service_test

import (
	"bytes"
	"crypto/sha256"
	"crypto/tls"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/gnitro/gnitro/service"
)

var (
	utf16LE = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	utf16BE = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
)

func encode(t *testing.T, e encoding.Encoding, text []byte) []byte {
	encoded, err := e.NewEncoder().Bytes(text)
	require.NoError(t, err)
	return encoded
}

func TestTextFilesWithAByteOrderMark(t *testing.T) {
	f := newFolder(t)
	cert, key, roots := newCertificate(t)
	pair, err := tls.LoadX509KeyPair(cert, key)
	require.NoError(t, err)
	options := &server.Options{TLSConfig: &tls.Config{
		Certificates: []tls.Certificate{pair}, ClientCAs: roots, ClientAuth: tls.RequireAndVerifyClientCert,
	}}
	credentials, c := newOperator(t, options, unlimited), newNATS(t, options)
	for _, e := range []encoding.Encoding{unicode.UTF8BOM, utf16LE, utf16BE} {
		line := "serve --data " + t.TempDir() + " --nats " + c.NATS.URL
		for flag, path := range map[string]string{
			"nats-creds": credentials, "nats-ca": cert, "nats-cert": cert, "nats-key": key,
			"tls-cert": cert, "tls-key": key, "token-file": write(t, []byte("sesame\n")),
		} {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			line += " --" + flag + " " + write(t, encode(t, e, bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))))
		}
		s := f.prove(t, line)
		s.http.Transport.(*http.Transport).TLSClientConfig = &tls.Config{RootCAs: roots}
		s.with("Authorization", "Bearer sesame").get(http.StatusOK, "/v1/circuits")
	}

	t.Setenv("GNITRO_TOKEN", "\ufeffsesame\r")
	f.prove(t, "serve --backend cpu --data "+t.TempDir()).with("Authorization", "Bearer sesame").get(http.StatusOK, "/v1/circuits")
}

// The first release seals with a file's bytes, undecoded and without white space around them.
func TestASecretFileSealsAsInTheFirstRelease(t *testing.T) {
	f, c := newFolder(t), newNATS(t, &server.Options{})
	js, text := connect(t, c.NATS.URL), []byte(strings.Repeat("0f", 32)+"\r\n")
	binary := append([]byte{0xff, 0xfe}, bytes.Repeat([]byte{0x00, 0xd8}, 15)...)
	files := [][]byte{text, encode(t, unicode.UTF8BOM, text), encode(t, utf16LE, text), encode(t, utf16BE, text), binary}
	var s part
	var ids []string
	for _, file := range files {
		c.SecretFile = write(t, file)
		s = f.serve(t, service.ServerConfig{Config: c})
		ids = append(ids, s.submit(3))
		digest := sha256.Sum256(append([]byte("gnitro secret id\x00"), bytes.TrimSpace(file)...))
		require.Contains(t, readRecord(t, js, ids[len(ids)-1]), fmt.Sprintf(`"secret":"%x"`, digest[:16]))
	}
	// One worker has the binary secret, and another has the text in one of its encodings.
	f.work(t, c)
	c.SecretFile = write(t, encode(t, utf16BE, bytes.TrimSpace(text)))
	f.work(t, c)
	for _, id := range ids {
		f.requireProofOf(t, 3, s.await(id, "done"))
	}
}
