package cli

import (
	"io"
	"os"

	"golang.org/x/term"
)

// palette colours text for one stream. The zero value leaves text as it is.
type palette struct{ enabled bool }

func paletteFor(stream io.Writer) palette {
	file, isFile := stream.(*os.File)
	return palette{enabled: isFile && term.IsTerminal(int(file.Fd())) &&
		os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

func (p palette) bad(text string) string     { return p.paint("1;31", text) }
func (p palette) warning(text string) string { return p.paint("1;33", text) }
func (p palette) good(text string) string    { return p.paint("32", text) }
func (p palette) strong(text string) string  { return p.paint("1", text) }

func (p palette) paint(code, text string) string {
	if !p.enabled {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}
