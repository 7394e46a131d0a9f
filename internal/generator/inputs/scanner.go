package inputs

import (
	"bytes"
	"encoding/json"
	"fmt"
	"unicode/utf8"
)

// scanner splits JSON into tokens. encoding/json is several times slower, and its errors quote the text, which is secret.
type scanner struct {
	text []byte
	at   int
}

// peek skips white space and returns the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	for ; s.at < len(s.text); s.at++ {
		if c := s.text[s.at]; c > ' ' || c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return c
		}
	}
	return 0
}

// accept consumes the next byte if it is c.
func (s *scanner) accept(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.at++
	return true
}

// more consumes what follows an element of an array or an object, and reports whether there is another element.
func (s *scanner) more(closing byte) (bool, error) {
	if s.accept(closing) {
		return false, nil
	}
	if !s.accept(',') {
		return false, s.expected("a comma or " + string(closing))
	}
	if s.peek() == closing {
		return false, s.errorf("JSON allows no comma before %c", closing)
	}
	return true, nil
}

// quoted consumes a string, whose opening quote is next, and returns its contents.
func (s *scanner) quoted() ([]byte, error) {
	text, start, escaped := s.text, s.at, false
	for end := start + 1; end < len(text) && text[end] >= ' '; end++ {
		switch text[end] {
		case '\\':
			escaped = true
			end++
		case '"':
			contents := text[start+1 : end]
			if escaped {
				var unescaped string
				if json.Unmarshal(text[start:end+1], &unescaped) != nil {
					return nil, s.errorf("this string has an invalid escape")
				}
				contents = []byte(unescaped)
			}
			s.at = end + 1
			return contents, nil
		}
	}
	return nil, s.errorf("this string is not closed before a line break, a tab or the end of the file")
}

// word consumes a value that has no quotes: a number, true, false or null, if it is valid.
func (s *scanner) word() []byte {
	start := s.at
	for s.at < len(s.text) && (isNameByte(s.text[s.at]) || s.text[s.at] == '-' || s.text[s.at] == '+' || s.text[s.at] == '.') {
		s.at++
	}
	return s.text[start:s.at]
}

func isDigit(c byte) bool { return c-'0' < 10 }

// isNameByte reports whether c can be part of an identifier in circom.
func isNameByte(c byte) bool { return isDigit(c) || c|0x20-'a' < 26 || c == '_' || c == '$' }

// expected is the error for a token that is out of place. It names the usual causes.
func (s *scanner) expected(what string) error {
	next := s.peek()
	character, _ := utf8.DecodeRune(s.text[s.at:])
	switch {
	case s.at == len(s.text):
		what += ", found the end of the file"
	case next == '/' || next == '#':
		what += ": JSON allows no comments"
	case next == '\'' || character == '“' || character == '”':
		what += `: JSON allows only straight double quotes (")`
	case next == 0:
		what += ", found a zero byte: save the file as UTF-8"
	case next >= utf8.RuneSelf:
		what += ", found a character that is not ASCII, such as a no-break space"
	}
	return s.errorf("expected %s", what)
}

// errorf returns an error at the current position.
func (s *scanner) errorf(format string, args ...any) error {
	before := s.text[:s.at]
	line := 1 + bytes.Count(before, []byte{'\n'})
	column := 1 + utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:])
	return fmt.Errorf("%w: line %d, column %d: %s", ErrInput, line, column, fmt.Sprintf(format, args...))
}
