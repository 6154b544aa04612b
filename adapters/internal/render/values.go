package render

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
)

// Encode is for values that always have a JSON form, such as API types.
func Encode[T any](value T) json.RawMessage {
	text, _ := json.Marshal(value)
	return text
}

// Digest is a short fingerprint of value. Digests are stored, so a change here would replace running pods.
func Digest[T any](value T) string {
	sum := sha256.Sum256(Encode(value))
	return hex.EncodeToString(sum[:8])
}

// Overlay returns a new map in which later layers win.
func Overlay[V any](layers ...map[string]V) map[string]V {
	result := map[string]V{}
	for _, layer := range layers {
		maps.Copy(result, layer)
	}
	return result
}
