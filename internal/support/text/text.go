// Package text is the one place where the bytes of a text file become UTF-8.
package text

import (
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns a copy of data in UTF-8, with no byte-order mark. Data is taken for UTF-8 unless
// such a mark says that it is UTF-16.
func Decode(data []byte) []byte {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // What is invalid becomes U+FFFD, not an error.
	return decoded
}
