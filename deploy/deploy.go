// Package deploy gives Go programs the files that install Firesteel.
package deploy

import (
	"embed"
	"io/fs"
)

//go:embed helm/firesteel/crds/*.yaml
var files embed.FS

// CRDs returns a folder with one YAML file for each CustomResourceDefinition.
func CRDs() (fs.FS, error) { return fs.Sub(files, "helm/firesteel/crds") }
