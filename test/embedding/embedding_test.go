// Package embedding_test checks that other modules can use the rules without Kubernetes.
package embedding_test

import (
	"debug/buildinfo"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const module = "github.com/firesteel-operator/firesteel"

func TestASeparateModuleUsesTheDomainWithoutKubernetes(t *testing.T) {
	program := build(t, read(t, "../../examples/embedding/decide/main.go"))
	output, err := exec.CommandContext(t.Context(), program).Output()
	require.NoError(t, err)
	require.Contains(t, string(output), "save ScheduledToRestart")
	require.Contains(t, read(t, "../../docs/embedding.md"), "\n"+string(output)+"```", "the page shows what the example prints")
}

func TestASeparateModuleUsesTheFakeClusterWithoutKubernetes(t *testing.T) {
	build(t, `package main

import "`+module+`/adapters/memory"

func main() { memory.New(memory.Options{}).Step() }
`)
}

// build compiles source as a module of its own, and checks that ours is the only one in the binary.
func build(t *testing.T, source string) (program string) {
	root, err := filepath.Abs("../..")
	require.NoError(t, err)
	folder := t.TempDir()
	for name, content := range map[string]string{
		"main.go": source,
		"go.mod":  fmt.Sprintf("module example.com/embedder\n\ngo 1.26.0\n\nrequire %[1]s v0.0.0\n\nreplace %[1]s => %[2]q\n", module, root),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	}
	program = filepath.Join(folder, "embedder")
	command := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-o", program, ".")
	command.Dir, command.Env = folder, append(os.Environ(), "GOWORK=off", "GOPROXY=off")
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s", output)

	info, err := buildinfo.ReadFile(program)
	require.NoError(t, err)
	require.Len(t, info.Deps, 1, "%s", info)
	require.Equal(t, module, info.Deps[0].Path)
	require.False(t, strings.Contains(read(t, program), "k8s.io/"), "the binary names a Kubernetes package")
	return program
}

func read(t *testing.T, path string) string {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}
