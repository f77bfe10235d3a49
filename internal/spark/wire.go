package spark

import (
	"errors"
	"iter"

	"google.golang.org/protobuf/encoding/protowire"
)

// A message is an encoded protocol buffer. The few of Spark Connect's that are
// needed here are built and read by field number, which the protocol keeps stable.
type message []byte

func (m message) with(field protowire.Number, value message) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

func (m message) text(field protowire.Number, value string) message {
	return m.with(field, message(value))
}

func (m message) number(field protowire.Number, value int64) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(value))
}

func (m message) fixed(field protowire.Number, value uint64) message {
	return protowire.AppendFixed64(protowire.AppendTag(m, field, protowire.Fixed64Type), value)
}

func only(field protowire.Number, value message) message { return message{}.with(field, value) }

// fields yields each field's content. A number stays encoded.
func (m message) fields() iter.Seq2[protowire.Number, message] {
	return func(yield func(protowire.Number, message) bool) {
		for len(m) > 0 {
			field, kind, size := protowire.ConsumeField(m)
			if size < 0 {
				return
			}
			value := m[protowire.SizeTag(field):size]
			if kind == protowire.BytesType {
				value, _ = protowire.ConsumeBytes(value)
			}
			if m = m[size:]; !yield(field, value) {
				return
			}
		}
	}
}

// at follows a path of fields, and returns nil if one is absent.
func (m message) at(path ...protowire.Number) message {
	if len(path) == 0 {
		return m
	}
	for field, value := range m.fields() {
		if field == path[0] {
			return value.at(path[1:]...)
		}
	}
	return nil
}

func (m message) asInt() int {
	value, _ := protowire.ConsumeVarint(m)
	return int(int32(value))
}

// codec lets gRPC carry messages as they are.
type codec struct{}

func (codec) Name() string { return "proto" }

func (codec) Marshal(value any) ([]byte, error) {
	if m, ok := value.(message); ok {
		return m, nil
	}
	return nil, errors.New("not a message")
}

func (codec) Unmarshal(data []byte, into any) error {
	m, ok := into.(*message)
	if !ok {
		return errors.New("not a message")
	}
	*m = data
	return nil
}
