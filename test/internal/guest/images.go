//go:build kubelet && cluster

package guest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
)

// StandIn is an image with only busybox. It ignores its arguments and runs the shell commands in
// $ACT. Like Spark's image, it names its user and gives no number.
const StandIn = "guest.invalid/spark:1"

// pause is the sandbox_image of containerd's settings.
const pause = "guest.invalid/pause:1"

type process struct {
	User       string
	Entrypoint []string
}

type imageConfig struct {
	OS           string  `json:"os"`
	Architecture string  `json:"architecture"`
	Process      process `json:"config"`
	RootFS       struct {
		Type    string   `json:"type"`
		DiffIDs []string `json:"diff_ids"`
	} `json:"rootfs"`
}

type imageManifest struct {
	Config           string
	RepoTags, Layers []string
}

// standIns returns archives as "docker save" writes them, since no registry can be reached.
func standIns(busybox string) ([]file, error) {
	binary, err := os.ReadFile(busybox)
	if err != nil {
		return nil, err
	}
	layer, err := pack(file{name: "bin/"}, file{name: "etc/"}, file{name: "tmp/"}, file{"bin/sh", binary},
		file{"etc/passwd", []byte("root:x:0:0::/:/bin/sh\nspark:x:185:185::/tmp:/bin/sh\n")})
	if err != nil {
		return nil, err
	}
	sandbox, err := image(pause, layer, process{Entrypoint: []string{"/bin/sh", "-c", "trap exit TERM; sleep 99999 & wait"}})
	if err != nil {
		return nil, err
	}
	spark, err := image(StandIn, layer, process{User: "spark", Entrypoint: []string{"/bin/sh", "-c", `eval "$ACT"`}})
	return []file{{"images/pause.tar", sandbox}, {"images/spark.tar", spark}}, err
}

func image(name string, layer []byte, main process) ([]byte, error) {
	config := imageConfig{OS: "linux", Architecture: "amd64", Process: main}
	config.RootFS.Type, config.RootFS.DiffIDs = "layers", []string{fmt.Sprintf("sha256:%x", sha256.Sum256(layer))}
	encoded, err := json.Marshal(config)
	if err != nil {
		return nil, err
	}
	manifest, err := json.Marshal([]imageManifest{{Config: "config.json", RepoTags: []string{name}, Layers: []string{"layer.tar"}}})
	if err != nil {
		return nil, err
	}
	return pack(file{"config.json", encoded}, file{"layer.tar", layer}, file{"manifest.json", manifest})
}
