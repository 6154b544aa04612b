//go:build cluster

// Package release_test builds what a user would download, for this machine's platform, and runs it
// outside the checkout.
package release_test

import (
	"crypto/sha256"
	"debug/elf"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

const (
	module   = "github.com/firesteel-operator/firesteel"
	platform = runtime.GOOS + "/" + runtime.GOARCH
)

func run(t *testing.T, folder string, command ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = folder, &stderr
	output, err := cmd.Output()
	require.NoError(t, err, "%v: %s", command, stderr.String())
	return strings.TrimSpace(string(output))
}

func read(t *testing.T, parts ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(parts...))
	require.NoError(t, err)
	return data
}

func requireWorks(t *testing.T, binary, version string) {
	t.Helper()
	elsewhere := t.TempDir()
	assert.Equal(t, fmt.Sprintf("firesteel %s (%s, %s)", version, runtime.Version(), platform), run(t, elsewhere, binary, "version"))
	require.NoError(t, os.WriteFile(filepath.Join(elsewhere, "pi.yaml"), read(t, cluster.Path("examples", "pi.yaml")), 0o600))
	run(t, elsewhere, binary, "validate", "-f", "pi.yaml")
	assert.Contains(t, run(t, elsewhere, binary, "render", "-f", "pi.yaml"), "kind: Pod")
}

func TestTheArchiveAndTheImageHoldAWorkingStaticBinary(t *testing.T) {
	dist := t.TempDir()
	// Without -trimpath the build reuses what the other tests compiled.
	run(t, cluster.Path(), "make", "dist", "image", "DIST="+dist, "PLATFORMS="+platform, "VERSION=v9.8.7", "RELEASE_FLAGS=")

	t.Run("archive", func(t *testing.T) {
		name := "firesteel-v9.8.7-" + runtime.GOOS + "-" + runtime.GOARCH
		run(t, dist, "sha256sum", "--check", "SHA256SUMS")
		run(t, dist, "tar", "--no-same-owner", "-xzf", name+".tar.gz")
		requireWorks(t, filepath.Join(dist, name, "firesteel"), "v9.8.7")
		assert.Contains(t, run(t, filepath.Join(dist, name), cluster.Program(t, "kubectl"), "kustomize", "deploy"), "kind: Deployment")
	})

	t.Run("image", func(t *testing.T) {
		layout, root := t.TempDir(), t.TempDir()
		run(t, layout, "tar", "--no-same-owner", "-xf", filepath.Join(dist, "firesteel-image.tar"))
		type manifest struct {
			Manifests, Layers []descriptor
			Config            descriptor
		}
		var top manifest
		require.NoError(t, json.Unmarshal(read(t, layout, "index.json"), &top))
		image := decode[manifest](t, layout, decode[manifest](t, layout, top.Manifests[0]).Manifests[0])
		config := decode[struct {
			Architecture string
			Config       struct {
				User       string
				Entrypoint []string
			}
		}](t, layout, image.Config)
		assert.Equal(t, runtime.GOARCH, config.Architecture)
		assert.Equal(t, "185:185", config.Config.User)

		run(t, root, "tar", "--no-same-owner", "-xzf", blob(t, layout, image.Layers[0]))
		binary := filepath.Join(root, config.Config.Entrypoint[0])
		requireWorks(t, binary, "v9.8.7")
		program, err := elf.Open(binary)
		require.NoError(t, err)
		defer program.Close()
		assert.Nil(t, program.Section(".interp"), "the image has no loader for a dynamic binary")
	})
}

type descriptor struct {
	Digest string
	Size   int
}

// blob returns the path of a blob, after checking it against its descriptor.
func blob(t *testing.T, layout string, d descriptor) string {
	t.Helper()
	path := filepath.Join(layout, "blobs", strings.Replace(d.Digest, ":", "/", 1))
	data := read(t, path)
	require.Equal(t, d, descriptor{fmt.Sprintf("sha256:%x", sha256.Sum256(data)), len(data)})
	return path
}

func decode[T any](t *testing.T, layout string, d descriptor) (document T) {
	t.Helper()
	require.NoError(t, json.Unmarshal(read(t, blob(t, layout, d)), &document))
	return document
}

func TestGoInstallFromAGitURLReportsTheCommit(t *testing.T) {
	// A new repository with the files as they are now, committed or not.
	repository, bin := t.TempDir(), t.TempDir()
	git := func(args ...string) string {
		identity := []string{"git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"}
		return run(t, repository, append(identity, args...)...)
	}
	git("init", "--quiet")
	git("--work-tree", cluster.Path(), "add", "--all")
	git("commit", "--quiet", "--message", "Snapshot")
	commit := git("rev-parse", "HEAD")

	// Git turns the module's address into the local one. All else comes from the module cache,
	// which is shared because another path would recompile every dependency.
	for name, value := range map[string]string{
		"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "url.file://" + repository + ".insteadOf", "GIT_CONFIG_VALUE_0": "https://" + module,
		"GIT_ALLOW_PROTOCOL": "file", "GOPRIVATE": module, "GONOPROXY": module, "GOPROXY": "off", "GOSUMDB": "off", "GOBIN": bin,
	} {
		t.Setenv(name, value)
	}
	forgetAfterwards(t, run(t, bin, "go", "env", "GOMODCACHE"), commit[:12])
	run(t, bin, "go", "install", "-modcacherw", module+"/cmd/firesteel@"+commit)

	binary := filepath.Join(bin, "firesteel")
	version := strings.Fields(run(t, bin, binary, "version"))[1]
	assert.Regexp(t, `^v0\.0\.0-\d{14}-`+commit[:12]+`$`, version)
	requireWorks(t, binary, version)
}

// forgetAfterwards takes the snapshot, and the clone that Go made for it, out of the module cache.
func forgetAfterwards(t *testing.T, cache, commit string) {
	clone := fmt.Sprintf("cache/vcs/%x*", sha256.Sum256([]byte("git3:https://"+module)))
	t.Cleanup(func() {
		for _, pattern := range []string{module + "@*-" + commit, "cache/download/" + module + "/@v/*-" + commit + ".*", clone} {
			paths, err := filepath.Glob(filepath.Join(cache, pattern))
			require.NoError(t, err)
			for _, path := range paths {
				require.NoError(t, os.RemoveAll(path))
			}
		}
	})
}
