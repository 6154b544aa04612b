package codec

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/klauspost/compress/snappy"
	"github.com/pierrec/lz4/v4"
)

// The Java libraries behind three of Spark's codecs put their own frames around standard blocks.
const (
	lz4Magic    = "LZ4Block"
	snappyMagic = "\x82SNAPPY\x00"
	lzfMagic    = "ZV"
)

var errDamaged = errors.New("a compressed block is damaged")

// blocks reads a stream a block at a time. After its first error, each step does nothing.
type blocks struct {
	stream *bufio.Reader
	next   func(*blocks) []byte
	// packed and plain are reused for each block, and unread is what is left of the last.
	packed, plain, unread []byte
	err                   error
}

func inBlocks(next func(*blocks) []byte) func(*bufio.Reader) (io.ReadCloser, error) {
	return func(stream *bufio.Reader) (io.ReadCloser, error) {
		return io.NopCloser(&blocks{stream: stream, next: next}), nil
	}
}

func (b *blocks) Read(into []byte) (int, error) {
	for len(b.unread) == 0 && b.err == nil {
		if _, b.err = b.stream.Peek(1); b.err == nil {
			b.unread = b.next(b)
		}
	}
	if b.err != nil {
		return 0, b.err
	}
	n := copy(into, b.unread)
	b.unread = b.unread[n:]
	return n, nil
}

func (b *blocks) require(sound bool) {
	if !sound && b.err == nil {
		b.err = errDamaged
	}
}

func (b *blocks) sized(buffer []byte, size uint32) []byte {
	if b.require(size <= maxBlockBytes); b.err != nil {
		return nil
	}
	return slices.Grow(buffer[:0], int(size))[:size]
}

func (b *blocks) fill(into []byte) []byte {
	if b.err == nil {
		if _, b.err = io.ReadFull(b.stream, into); errors.Is(b.err, io.EOF) {
			b.err = io.ErrUnexpectedEOF
		}
	}
	return into
}

func (b *blocks) take(size uint32) []byte {
	b.packed = b.fill(b.sized(b.packed, size))
	return b.packed
}

// nextLZ4 reads a block of lz4-java: the magic, a method, both lengths and a checksum, which is not verified.
func nextLZ4(b *blocks) []byte {
	const stored, compressed = 1, 2
	header := b.fill(make([]byte, 21))
	method := header[8] >> 4
	b.require(bytes.HasPrefix(header, []byte(lz4Magic)) && (method == stored || method == compressed))
	packed := b.take(binary.LittleEndian.Uint32(header[9:]))
	if b.plain = b.sized(b.plain, binary.LittleEndian.Uint32(header[13:])); method == stored || b.err != nil {
		return packed
	}
	n, err := lz4.UncompressBlock(packed, b.plain)
	b.require(err == nil && n == len(b.plain))
	return b.plain
}

// nextSnappy reads a block of snappy-java: a length and the data. Each stream starts with the magic and two versions.
func nextSnappy(b *blocks) []byte {
	length := b.fill(make([]byte, 4))
	if string(length) == snappyMagic[:4] {
		b.require(bytes.HasPrefix(b.take(12), []byte(snappyMagic[4:])))
		return nil
	}
	packed := b.take(binary.BigEndian.Uint32(length))
	size, err := snappy.DecodedLen(packed)
	b.require(err == nil)
	if b.plain = b.sized(b.plain, uint32(size)); b.err != nil {
		return nil
	}
	plain, err := snappy.Decode(b.plain, packed)
	b.require(err == nil)
	return plain
}

// nextLZF reads a chunk of compress-lzf: the magic, a method, its length and, if it is compressed, that of its content.
func nextLZF(b *blocks) []byte {
	const stored, compressed = 0, 1
	header := b.fill(make([]byte, 5))
	b.require(bytes.HasPrefix(header, []byte(lzfMagic)) && header[2] <= compressed)
	length := uint32(binary.BigEndian.Uint16(header[3:]))
	if header[2] == stored {
		return b.take(length)
	}
	size := int(binary.BigEndian.Uint16(b.fill(header[:2])))
	b.plain = expandLZF(b.plain[:0], b.take(length))
	b.require(len(b.plain) == size && size > 0)
	return b.plain
}

// expandLZF appends what an LZF block stands for, or returns nil if it is damaged. The top three bits of a
// control byte are zero for a run of literals, and otherwise the length of a copy from earlier output.
func expandLZF(plain, packed []byte) []byte {
	for len(packed) > 1 {
		length, low := int(packed[0]>>5), int(packed[0]&31)
		if packed = packed[1:]; length == 0 && low < len(packed) {
			plain, packed = append(plain, packed[:low+1]...), packed[low+1:]
			continue
		}
		if length == 7 {
			length, packed = length+int(packed[0]), packed[1:]
		}
		if length == 0 || len(packed) == 0 || low<<8|int(packed[0]) >= len(plain) {
			return nil
		}
		from := len(plain) - (low<<8 | int(packed[0])) - 1
		for i := range length + 2 { // The copy may overlap itself.
			plain = append(plain, plain[from+i])
		}
		packed = packed[1:]
	}
	return plain
}
