module github.com/gnitro/gnitro/test/rapidsnark

go 1.25.0

require github.com/iden3/go-rapidsnark/prover v0.0.15

require github.com/iden3/go-rapidsnark/types v0.0.3 // indirect
