//go:build cluster

package cluster

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

var shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")

// Documented returns the blocks of commands under a heading of a page in docs.
func Documented(t TB, page, heading string) (blocks []string) {
	t.Helper()
	content, err := os.ReadFile(Path("docs", page))
	must(t, err, "read the page")
	_, section, found := strings.Cut(string(content), "\n## "+heading+"\n")
	if !found {
		t.Fatalf("%s has no heading %q", page, heading)
	}
	section, _, _ = strings.Cut(section, "\n## ")
	for _, match := range shellBlock.FindAllStringSubmatch(section, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// ShellEnv is the environment of an administrator who has kubectl, helm and firesteel.
func (c *Cluster) ShellEnv(t TB) []string {
	t.Helper()
	path := []string{filepath.Dir(Program(t, "kubectl")), filepath.Dir(Program(t, "firesteel")), os.Getenv("PATH")}
	return []string{"HOME=" + TempDir(t), "KUBECONFIG=" + c.Admin.Kubeconfig, "PATH=" + strings.Join(path, string(filepath.ListSeparator))}
}

// Shell runs blocks of commands in that environment, at the root of the repository, and returns their
// output. Every command must succeed.
func (c *Cluster) Shell(t TB, blocks ...string) string {
	t.Helper()
	shell := exec.CommandContext(lifetime(t), "bash", "-eu", "-o", "pipefail", "-c", strings.Join(blocks, ""))
	shell.Env, shell.Dir = c.ShellEnv(t), Path()
	output, err := shell.CombinedOutput()
	must(t, err, "run commands, which said:\n"+string(output))
	return string(output)
}
