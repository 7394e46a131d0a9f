package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	root, err := filepath.Abs("../../..")
	require.NoError(t, err)
	directive, checked := regexp.MustCompile(`(?ms)^package (\w+)$.*^//go:generate go run \S+/curve/generate([^\n]*)$`), 0
	for _, folder := range []string{"backend", "internal"} {
		require.NoError(t, filepath.WalkDir(filepath.Join(root, folder), func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".go" {
				return err
			}
			text, err := os.ReadFile(path)
			if match := directive.FindStringSubmatch(string(text)); match != nil {
				want, err := generate(filepath.Dir(path), match[1], strings.Fields(match[2]))
				require.NoError(t, err)
				got, err := os.ReadFile(filepath.Join(filepath.Dir(path), outputName))
				require.NoError(t, err)
				require.Equal(t, string(want), string(got), "run go generate ./... for %s", path)
				checked++
			}
			return err
		}))
	}
	require.Positive(t, checked)
}
