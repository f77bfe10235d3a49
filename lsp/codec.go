package lsp

import (
	"bytes"
	"encoding/json"

	"go.lsp.dev/protocol"
)

// codec reads and writes the protocol's union types.
type codec struct{}

func (codec) Marshal(value any) ([]byte, error) {
	if raw, ok := value.(json.RawMessage); ok {
		return raw, nil
	}
	return protocol.Marshal(value)
}

// Unmarshal also takes half a surrogate pair, which editors can hold and strict
// JSON refuses. It becomes U+FFFD, which is as wide.
func (codec) Unmarshal(data []byte, into any) error {
	err := protocol.Unmarshal(data, into)
	var loose any
	if err == nil || json.Unmarshal(data, &loose) != nil {
		return err
	}
	corrected, _ := json.Marshal(loose)
	return protocol.Unmarshal(corrected, into)
}

// plain encodes a value that is not of the protocol, as the commands print it.
func plain(value any) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSpace(out.Bytes())
}
