package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// File is the content of one input.
type File struct {
	// Name is the path, or "<stdin>".
	Name string
	// Text is UTF-8 with no byte-order mark, and its lines end in "\n".
	Text []byte
}

var errTooLarge = fmt.Errorf("larger than the limit of %d MiB: split it into several files", maxFileBytes>>20)

// Read yields each input once, in the order given. A path is a file, "-" for
// stdin, or a folder. A folder stands for the files at any depth below it, in
// name order, that are not hidden and end in .yaml, .yml, .json or one of
// extraExtensions. Every error is an [*Error].
func Read(paths []string, stdin io.Reader, extraExtensions ...string) iter.Seq2[File, error] {
	extensions := append([]string{".yaml", ".yml", ".json"}, extraExtensions...)
	return func(yield func(File, error) bool) {
		seen := map[string]bool{}
		for _, path := range paths {
			names, err := expand(path, extensions)
			if err != nil && !yield(File{Name: path}, fileError(path, err)) {
				return
			}
			for _, name := range names {
				if seen[filepath.Clean(name)] {
					continue
				}
				seen[filepath.Clean(name)] = true
				if !yield(load(name, stdin)) {
					return
				}
			}
		}
	}
}

func expand(path string, extensions []string) ([]string, error) {
	if strings.Contains(path, "://") {
		return nil, errors.New("addresses are not fetched: download the file, or pipe it to -f -")
	}
	if info, err := os.Stat(path); path == "-" || err != nil || !info.IsDir() {
		return []string{path}, nil
	}
	var names []string
	// The trailing separator makes the walk enter a root that is a link.
	root := path + string(filepath.Separator)
	err := filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == root:
			return err
		case strings.HasPrefix(entry.Name(), "."):
			if entry.IsDir() {
				return filepath.SkipDir
			}
		case !entry.IsDir() && slices.Contains(extensions, strings.ToLower(filepath.Ext(name))):
			names = append(names, name)
		}
		return nil
	})
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("this folder has no file that ends in %s", strings.Join(extensions, ", "))
	}
	return names, err
}

func load(name string, stdin io.Reader) (File, error) {
	var raw []byte
	var err error
	if name == "-" {
		name = "<stdin>"
		raw, err = readStream(stdin)
	} else {
		raw, err = readFile(name)
	}
	if err != nil {
		return File{Name: name}, fileError(name, err)
	}
	return decodeText(name, raw)
}

func readFile(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case info.Size() > maxFileBytes:
		return nil, errTooLarge
	case !info.Mode().IsRegular():
		return readStream(file)
	}
	return os.ReadFile(name)
}

// readStream collects blocks, since a growing buffer would take twice the
// limit before an endless stream could be refused.
func readStream(stream io.Reader) ([]byte, error) {
	const blockBytes = 1 << 20
	var blocks [][]byte
	for total := 0; ; {
		var block bytes.Buffer
		block.Grow(blockBytes + bytes.MinRead)
		count, err := io.CopyN(&block, stream, blockBytes)
		blocks = append(blocks, block.Bytes())
		total += int(count)
		switch {
		case total > maxFileBytes:
			return nil, errTooLarge
		case errors.Is(err, io.EOF):
			return bytes.Join(blocks, nil), nil
		case err != nil:
			return nil, err
		}
	}
}

func fileError(name string, err error) error {
	var inPath *fs.PathError
	if errors.As(err, &inPath) && filepath.Clean(inPath.Path) == filepath.Clean(name) {
		err = inPath.Err
	}
	return &Error{File: name, Message: err.Error()}
}
