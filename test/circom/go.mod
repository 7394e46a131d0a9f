module github.com/gnitro/gnitro/test/circom // Holds no Go, and keeps these files out of the main module.

go 1.25.7
