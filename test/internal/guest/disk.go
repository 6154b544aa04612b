//go:build kubelet && cluster

package guest

import (
	"archive/tar"
	"bytes"
	"embed"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

//go:embed etc
var etc embed.FS

// file is an entry of an archive. A name that ends in a slash is a folder that anyone may write.
type file struct {
	name    string
	content []byte
}

// settingsDisk returns the archive that init.sh unpacks over the guest's root.
func settingsDisk(kubelet cluster.Identity, busybox string, archives []string) ([]byte, error) {
	files, err := standIns(busybox)
	if err != nil {
		return nil, err
	}
	for _, path := range archives {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		files = append(files, file{"images/" + filepath.Base(path), content})
	}
	kubeconfig, err := os.ReadFile(kubelet.Kubeconfig)
	if err != nil {
		return nil, err
	}
	files = append(files, file{"etc/kubernetes/kubeconfig", bytes.ReplaceAll(kubeconfig, []byte("127.0.0.1"), []byte(cluster.LoopbackFromGuest))})
	err = fs.WalkDir(etc, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := etc.ReadFile(name)
		files = append(files, file{name, content})
		return err
	})
	if err != nil {
		return nil, err
	}
	disk, err := pack(files...)
	// The guest reads whole pages, and a tar file ends on a smaller boundary.
	return append(disk, make([]byte, 4096-len(disk)%4096)...), err
}

func pack(files ...file) ([]byte, error) {
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	for _, f := range files {
		header := &tar.Header{Name: f.name, Mode: 0o755, Size: int64(len(f.content))}
		if strings.HasSuffix(f.name, "/") {
			header.Mode = 0o777
		}
		if err := writer.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := writer.Write(f.content); err != nil {
			return nil, err
		}
	}
	err := writer.Close()
	return archive.Bytes(), err
}
