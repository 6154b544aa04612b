package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// The types follow the OCI image specification, version 1.1.
const mediaType = "application/vnd.oci.image."

type platform struct {
	OS           string `json:"os"`
	Architecture string `json:"architecture"`
}

type descriptor struct {
	MediaType   string            `json:"mediaType"`
	Digest      string            `json:"digest"`
	Size        int               `json:"size"`
	Platform    platform          `json:"platform,omitzero"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

func (d descriptor) path() string { return "blobs/" + strings.Replace(d.Digest, ":", "/", 1) }

// A manifest with Manifests is an index.
type manifest struct {
	SchemaVersion int          `json:"schemaVersion"`
	MediaType     string       `json:"mediaType"`
	Config        descriptor   `json:"config,omitzero"`
	Layers        []descriptor `json:"layers,omitempty"`
	Manifests     []descriptor `json:"manifests,omitempty"`
}

type imageConfig struct {
	platform
	Config struct {
		User            string
		Entrypoint, Cmd []string
	} `json:"config"`
	RootFS struct {
		Type    string   `json:"type"`
		DiffIDs []string `json:"diff_ids"`
	} `json:"rootfs"`
}

// dockerManifest lets a Docker that cannot read OCI layouts load one platform.
type dockerManifest struct {
	Config           string
	RepoTags, Layers []string
}

type layout []file

func (l *layout) add(kind string, data []byte) descriptor {
	d := descriptor{MediaType: mediaType + kind, Digest: digest(data), Size: len(data)}
	*l = append(*l, file{d.path(), 0o644, data})
	return d
}

func packImage(dist, name string, platforms []string) error {
	colon := strings.LastIndex(name, ":")
	if colon <= strings.LastIndex(name, "/") {
		return fmt.Errorf("image name %q has no tag: write it as NAME:TAG", name)
	}
	var blobs layout
	var images []descriptor
	var docker dockerManifest
	for i, pair := range platforms {
		system, architecture, _ := strings.Cut(pair, "/")
		if system != "linux" {
			return fmt.Errorf("cannot make an image for %s: choose linux platforms", pair)
		}
		target := platform{system, architecture}
		image, err := blobs.addImage(dist, target)
		if err != nil {
			return err
		}
		described := blobs.add("manifest.v1+json", encode(image))
		described.Platform = target
		images = append(images, described)
		if i == 0 || architecture == runtime.GOARCH {
			docker = dockerManifest{image.Config.path(), []string{name}, []string{image.Layers[0].path()}}
		}
	}
	all := blobs.add("index.v1+json", encode(indexOf(images...)))
	all.Annotations = map[string]string{"org.opencontainers.image.ref.name": name[colon+1:], "io.containerd.image.name": qualified(name)}
	data, err := tarOf(append(blobs,
		file{"oci-layout", 0o644, []byte(`{"imageLayoutVersion":"1.0.0"}`)},
		file{"index.json", 0o644, encode(indexOf(all))},
		file{"manifest.json", 0o644, encode([]dockerManifest{docker})}))
	if err != nil {
		return err
	}
	return write(filepath.Join(dist, "firesteel-image.tar"), data)
}

func (l *layout) addImage(dist string, target platform) (manifest, error) {
	binary, err := binaryFor(dist, target.OS+"/"+target.Architecture)
	if err != nil {
		return manifest{}, err
	}
	licence, err := os.ReadFile("LICENSE")
	if err != nil {
		return manifest{}, err
	}
	layer, err := tarOf([]file{binary, {"LICENSE", 0o644, licence}})
	if err != nil {
		return manifest{}, err
	}
	compressed, err := gzipOf(layer)
	if err != nil {
		return manifest{}, err
	}
	config := imageConfig{platform: target}
	config.Config.User, config.Config.Entrypoint, config.Config.Cmd = "185:185", []string{"/firesteel"}, []string{"operator"}
	config.RootFS.Type, config.RootFS.DiffIDs = "layers", []string{digest(layer)}
	return manifest{
		SchemaVersion: 2,
		MediaType:     mediaType + "manifest.v1+json",
		Config:        l.add("config.v1+json", encode(config)),
		Layers:        []descriptor{l.add("layer.v1.tar+gzip", compressed)},
	}, nil
}

func indexOf(manifests ...descriptor) manifest {
	return manifest{SchemaVersion: 2, MediaType: mediaType + "index.v1+json", Manifests: manifests}
}

// qualified spells a name as the kubelet will ask containerd for it.
func qualified(name string) string {
	host, _, nested := strings.Cut(name, "/")
	switch {
	case !nested:
		return "docker.io/library/" + name
	case host != "localhost" && !strings.ContainsAny(host, ".:"):
		return "docker.io/" + name
	default:
		return name
	}
}

func digest(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }

func encode[T manifest | imageConfig | []dockerManifest](document T) []byte {
	data, err := json.Marshal(document)
	if err != nil {
		panic(err) // These types hold only strings and numbers.
	}
	return data
}
