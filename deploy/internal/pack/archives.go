package main

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// shipped is what an archive holds besides the binary and the top-level pages.
var shipped = []string{"LICENSE", "deploy", "docs", "examples"}

func packArchives(dist, version string, platforms []string) error {
	extras, err := readShipped()
	if err != nil {
		return err
	}
	var sums []byte
	for _, platform := range platforms {
		binary, err := binaryFor(dist, platform)
		if err != nil {
			return err
		}
		folder := "firesteel-" + version + "-" + strings.ReplaceAll(platform, "/", "-")
		name, data, err := archive(folder, strings.HasPrefix(platform, "windows/"), binary, extras)
		if err != nil {
			return fmt.Errorf("pack %s: %w", name, err)
		}
		if err := write(filepath.Join(dist, name), data); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(data), name)
	}
	return write(filepath.Join(dist, "SHA256SUMS"), sums)
}

func archive(folder string, windows bool, binary file, extras []file) (name string, data []byte, err error) {
	files := append([]file{binary}, extras...)
	for i := range files {
		files[i].name = path.Join(folder, files[i].name)
	}
	if windows {
		files[0].name += ".exe"
		data, err = zipOf(files)
		return folder + ".zip", data, err
	}
	if data, err = tarOf(files); err == nil {
		data, err = gzipOf(data)
	}
	return folder + ".tar.gz", data, err
}

func readShipped() ([]file, error) {
	pages, err := filepath.Glob("*.md")
	if err != nil {
		return nil, err
	}
	var files []file
	for _, root := range append(pages, shipped...) {
		err := filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.IsDir() && (entry.Name() == "testdata" || entry.Name() == "__pycache__" || filepath.ToSlash(name) == "deploy/internal"):
				return fs.SkipDir
			case entry.IsDir() || strings.HasSuffix(name, "_test.go"):
				return nil
			}
			data, err := os.ReadFile(name)
			files = append(files, file{filepath.ToSlash(name), 0o644, data})
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}
