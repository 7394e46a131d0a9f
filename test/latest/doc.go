// Package latest is in a module that requires the latest gnark that gnitro supports. The library requires
// the oldest, so that it upgrades nobody's. go.work joins the two, and so all that is built in a clone has
// the latest.
//
// Tests that import a package which the oldest gnark lacks belong here. In the library's module, they would
// fail its users' `go mod tidy`.
package latest
