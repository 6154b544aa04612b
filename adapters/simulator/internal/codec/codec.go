// Package codec decompresses what Spark's compression codecs write, as a stream.
package codec

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"io"

	"github.com/klauspost/compress/zstd"
)

// Endings are those that Spark and gzip give a compressed file.
var Endings = []string{".zstd", ".lz4", ".lzf", ".snappy", ".zst", ".gz"}

// maxBlockBytes bounds the memory that a damaged length can claim. Spark's blocks have 32 or 64 KiB by default.
const maxBlockBytes = 64 << 20

var formats = []struct {
	magic string
	open  func(*bufio.Reader) (io.ReadCloser, error)
}{
	{"\x28\xb5\x2f\xfd", openZstd},
	{"\x1f\x8b", func(r *bufio.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) }},
	{lz4Magic, inBlocks(nextLZ4)},
	{snappyMagic, inBlocks(nextSnappy)},
	{lzfMagic + "\x00", inBlocks(nextLZF)},
	{lzfMagic + "\x01", inBlocks(nextLZF)},
}

// Open returns the content of a stream, whose first bytes name its codec. It returns nil, and has consumed
// nothing, if they name none. Reading a stream that is cut short ends in [io.ErrUnexpectedEOF].
func Open(stream *bufio.Reader) (io.ReadCloser, error) {
	head, _ := stream.Peek(len(lz4Magic)) // An error comes again with the first read.
	for _, format := range formats {
		if bytes.HasPrefix(head, []byte(format.magic)) {
			return format.open(stream)
		}
	}
	return nil, nil
}

func openZstd(stream *bufio.Reader) (io.ReadCloser, error) {
	decoder, err := zstd.NewReader(stream, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(2*maxBlockBytes))
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}
