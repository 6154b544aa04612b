//go:build cluster

// Command isolated runs a program in private namespaces with only loopback. It is meant for the
// -exec flag of go test.
package main

import (
	"fmt"
	"os"
	"syscall"

	"github.com/firesteel-operator/firesteel/test/internal/isolate"
)

func main() {
	if len(os.Args) < 2 {
		fmt.Fprintln(os.Stderr, "usage: isolated PATH [ARGUMENT...]")
		os.Exit(2)
	}
	isolate.Enter()
	err := syscall.Exec(os.Args[1], os.Args[1:], os.Environ())
	fmt.Fprintf(os.Stderr, "run %s: %v\n", os.Args[1], err)
	os.Exit(1)
}
