// Package textfile reads certificates, their keys and credentials, in any encoding that text.Decode takes.
package textfile

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"

	"github.com/gnitro/gnitro/internal/support/text"
)

// Read returns a file's text in UTF-8.
func Read(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	defer clear(data)
	return text.Decode(data), nil
}

// KeyPair reads a certificate and its key from PEM files.
func KeyPair(certPath, keyPath string) (tls.Certificate, error) {
	cert, err := Read(certPath)
	if err != nil {
		return tls.Certificate{}, err
	}
	key, err := Read(keyPath)
	if err != nil {
		return tls.Certificate{}, err
	}
	defer clear(key)
	return tls.X509KeyPair(cert, key)
}

// CertPool reads the certificates in a PEM file.
func CertPool(path string) (*x509.CertPool, error) {
	certs, err := Read(path)
	if err != nil {
		return nil, err
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(certs) {
		return nil, fmt.Errorf("%s holds no certificate in PEM form", path)
	}
	return pool, nil
}
