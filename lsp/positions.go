package lsp

import (
	"context"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/session"
)

// mapper converts between one file's byte offsets and the client's positions.
type mapper struct {
	lines *diag.Lines
	unit  diag.Unit
	// bom is the width of a byte order mark that the client counts. Editors hide
	// the one on disk, but one that a client sends is part of its first line.
	bom int
}

func newMapper(text string, unit diag.Unit, fromClient bool) mapper {
	m := mapper{lines: diag.NewLines(text), unit: unit}
	if fromClient && strings.HasPrefix(text, diag.BOM) {
		m.bom = 1
		if unit == diag.Bytes {
			m.bom = len(diag.BOM)
		}
	}
	return m
}

func (m mapper) offsetOf(at position) int {
	if at.Line <= 0 {
		if at.Character < m.bom {
			return 0
		}
		at.Character -= m.bom
	}
	return m.lines.Offset(at.Line, at.Character, m.unit)
}

func (m mapper) offset(at protocol.Position) int {
	return m.offsetOf(position{int(at.Line), int(at.Character)})
}

func (m mapper) span(r protocol.Range) diag.Span {
	return diag.Span{Start: m.offset(r.Start), End: m.offset(r.End)}
}

func (m mapper) position(offset int) protocol.Position {
	line, column := m.lines.Position(offset, m.unit)
	if line == 0 {
		column += m.bom
	}
	return protocol.Position{Line: uint32(line), Character: uint32(column)}
}

func (m mapper) rangeOf(span diag.Span) protocol.Range {
	return protocol.Range{Start: m.position(span.Start), End: m.position(span.End)}
}

// query is one piece of work on one view. It indexes each file's lines once.
type query struct {
	*server
	ctx     context.Context
	view    *session.View
	mappers map[string]mapper
}

func (s *server) newQuery(ctx context.Context, view *session.View) *query {
	return &query{server: s, ctx: ctx, view: view, mappers: map[string]mapper{}}
}

func (q *query) mapper(path string) mapper {
	m, ok := q.mappers[path]
	if !ok {
		_, open := q.view.Version(path)
		m = newMapper(q.view.Text(path), q.client.unit(), open)
		q.mappers[path] = m
	}
	return m
}

func (q *query) locate(document uri.URI, at protocol.Position) (path string, offset int) {
	path = pathOf(document)
	return path, q.mapper(path).offset(at)
}

func (q *query) rangeOf(at diag.Location) protocol.Range { return q.mapper(at.File).rangeOf(at.Span) }

func (q *query) location(at diag.Location) protocol.Location {
	return protocol.Location{URI: q.uris.of(at.File), Range: q.rangeOf(at)}
}

// version is nil for a file that is not open.
func (q *query) version(path string) *int32 {
	if version, open := q.view.Version(path); open {
		return &version
	}
	return nil
}

// each maps a list, and never returns nil, which would be sent as null.
func each[A, B any](list []A, convert func(A) B) []B {
	converted := make([]B, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}
