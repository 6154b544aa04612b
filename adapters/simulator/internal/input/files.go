package input

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/firesteel-operator/firesteel/adapters/internal/inspect"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest"
	"github.com/firesteel-operator/firesteel/adapters/internal/registry"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/findings"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/history"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/setup"
)

// sorted holds the input by what it is.
type sorted struct {
	tables                                 []manifest.File
	queues, defaults, resources, scenarios []manifest.Document
	history                                *history.Reader
}

func (s *sorted) holdsOnlyQueues() bool {
	return len(s.queues) > 0 && len(s.tables)+len(s.defaults)+len(s.resources)+len(s.scenarios) == 0 && s.history.Empty()
}

var textEndings = []string{".yaml", ".yml", ".json", ".csv", ".tsv"}

// A gathering reads the paths of one flag.
type gathering struct {
	sorted
	found *findings.List
	stdin io.Reader
	seen  map[string]bool
	parts []history.Part
}

// gather reads each file once. A folder does not stand for the files at or below the paths that are left out.
func gather(ctx context.Context, found *findings.List, paths, leftOut []string, stdin io.Reader) sorted {
	g := &gathering{sorted: sorted{history: history.NewReader(found)}, found: found, stdin: stdin, seen: map[string]bool{}}
	var skipped []fs.FileInfo
	for _, path := range leftOut {
		if info, err := os.Stat(path); err == nil {
			skipped = append(skipped, info)
		}
	}
	for _, path := range paths {
		if info, err := os.Stat(path); path != "-" && err == nil && info.IsDir() {
			g.folder(ctx, path, skipped)
		} else {
			g.file(ctx, path, false)
		}
	}
	g.history.Rolling(ctx, g.parts)
	return g.sorted
}

func (g *gathering) folder(ctx context.Context, path string, skipped []fs.FileInfo) {
	// The trailing separator makes the walk enter a root that is a link.
	root, empty := path+string(filepath.Separator), true
	err := filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == root {
			return err
		}
		info, err := os.Stat(name)
		skip := strings.HasPrefix(entry.Name(), ".") || slices.ContainsFunc(skipped, func(other fs.FileInfo) bool { return err == nil && os.SameFile(info, other) })
		switch {
		case skip && entry.IsDir():
			return filepath.SkipDir
		case !skip && !entry.IsDir() && (err == nil && info.Mode().IsRegular() || isText(name)):
			empty = !g.file(ctx, name, true) && empty
		}
		return ctx.Err()
	})
	if err != nil {
		g.found.Refuse("%s: %v", path, err)
	} else if empty {
		g.found.Refuse("%s: this folder has no file that ends in %s, and no event log", path, strings.Join(textEndings, ", "))
	}
}

func isText(name string) bool {
	return slices.Contains(textEndings, strings.ToLower(filepath.Ext(name)))
}

// file reports whether a file is input. One that was come across in a folder need not be.
func (g *gathering) file(ctx context.Context, path string, comeAcross bool) bool {
	if g.seen[filepath.Clean(path)] {
		return true
	}
	taken := true
	defer func() { g.seen[filepath.Clean(path)] = taken }()
	if history.IsPart(path) {
		g.parts = append(g.parts, history.Part{Name: path, Open: func() (io.ReadCloser, error) { return os.Open(path) }})
		return true
	}
	name, source, piped := "<stdin>", g.stdin, true
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			g.text(ctx, path, path, nil) // That words the error.
			return true
		}
		defer file.Close()
		info, err := file.Stat()
		name, source, piped = path, file, err != nil || !info.Mode().IsRegular()
	}
	stream := bufio.NewReaderSize(source, 64<<10)
	switch optional := comeAcross && !isText(path) && !history.IsDownload(path, stream); {
	case g.history.Log(ctx, name, stream, optional):
	case optional:
		taken = false
	case piped:
		g.text(ctx, name, "-", stream)
	default:
		g.text(ctx, name, path, nil)
	}
	return taken
}

// text reads a file that is held whole, from its path or from a stream.
func (g *gathering) text(ctx context.Context, name, path string, stream io.Reader) {
	for file, err := range manifest.Read([]string{path}, stream) {
		if located, is := errors.AsType[*manifest.Error](err); is {
			located.File = name
		}
		switch file.Name = name; {
		case err != nil:
			g.found.Refuse("%v", err)
		case len(bytes.TrimSpace(file.Text)) == 0:
			g.found.Refuse("%s: is empty; write it again, or leave it out", name)
		case history.IsSaved(file):
			g.history.Saved(file)
		case isTable(file):
			g.tables = append(g.tables, file)
		default:
			g.documents(ctx, file)
		}
	}
}

func (g *gathering) documents(ctx context.Context, file manifest.File) {
	for doc, err := range file.Documents() {
		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			g.found.Refuse("%v", err)
		case setup.Takes(doc):
			noteRepeatedKeys(g.found, doc)
			g.queues = append(g.queues, doc)
		case inspect.IsDefaults(doc):
			g.defaults = append(g.defaults, doc)
		case registry.Find(doc.APIVersion, doc.Kind) != nil:
			g.resources = append(g.resources, doc)
		case doc.Kind == scenarioKind || doc.APIVersion == scenarioVersion:
			noteRepeatedKeys(g.found, doc)
			g.scenarios = append(g.scenarios, doc)
		default:
			g.found.Warn("%s: is passed over, as the simulator does not read kind %q of %q", findings.At(doc, ""), doc.Kind, doc.APIVersion)
		}
	}
}

func noteRepeatedKeys(found *findings.List, doc manifest.Document) {
	for _, lost := range doc.Overwrites() {
		found.Warn("%s:%d: %s has no effect, because line %d sets it too; keep one, or part two objects with ---",
			doc.File, lost.Line, strings.Join(lost.Path, "."), lost.WinningLine)
	}
}

var manifestMark = regexp.MustCompile(`\b(?:apiVersion|kind)["']?\s*:|^\s*(?:\{\s*"|\[\s*\{)`)

// isTable goes by the file's ending, and for standard input and other endings by its content.
func isTable(file manifest.File) bool {
	switch strings.ToLower(filepath.Ext(file.Name)) {
	case ".csv", ".tsv":
		return true
	case ".yaml", ".yml", ".json":
		return false
	}
	return !manifestMark.Match(file.Text)
}
