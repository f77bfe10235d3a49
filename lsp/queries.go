package lsp

import (
	"fmt"

	"go.lsp.dev/protocol"

	"github.com/lakepact/lakepact/internal/analyzer/ide"
)

func markdown(text string) *protocol.MarkupContent {
	return &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: text}
}

func (q *query) hover(params *protocol.HoverParams) (any, error) {
	path, offset := q.locate(params.TextDocument.URI, params.Position)
	text, span := q.view.Hover(q.ctx, path, offset)
	if text == "" {
		return nil, nil
	}
	contents := markdown(text)
	if !q.client.showsMarkdown() {
		contents = &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: ide.PlainText(text)}
	}
	return &protocol.Hover{Contents: contents, Range: new(q.mapper(path).rangeOf(span))}, nil
}

var kinds = map[ide.Kind]struct {
	completion protocol.CompletionItemKind
	symbol     protocol.SymbolKind
}{
	ide.Table:     {protocol.CompletionItemKindStruct, protocol.SymbolKindStruct},
	ide.Model:     {protocol.CompletionItemKindFunction, protocol.SymbolKindFunction},
	ide.Schema:    {protocol.CompletionItemKindClass, protocol.SymbolKindClass},
	ide.Column:    {protocol.CompletionItemKindField, protocol.SymbolKindField},
	ide.Parameter: {protocol.CompletionItemKindVariable, protocol.SymbolKindVariable},
	ide.Keyword:   {protocol.CompletionItemKindKeyword, protocol.SymbolKindKey},
	ide.Function:  {protocol.CompletionItemKindFunction, protocol.SymbolKindFunction},
	ide.Type:      {protocol.CompletionItemKindTypeParameter, protocol.SymbolKindTypeParameter},
	ide.Value:     {protocol.CompletionItemKindEnumMember, protocol.SymbolKindEnumMember},
}

func (q *query) completion(params *protocol.CompletionParams) (any, error) {
	path, offset := q.locate(params.TextDocument.URI, params.Position)
	found := q.view.Complete(q.ctx, path, offset)
	list := &protocol.CompletionList{IsIncomplete: found.Partial, Items: make([]protocol.CompletionItem, len(found.Items))}
	replaced := q.mapper(path).rangeOf(found.Replace)
	for i, item := range found.Items {
		list.Items[i] = protocol.CompletionItem{
			Label: item.Label, Kind: kinds[item.Kind].completion,
			SortText: protocol.NewOptional(fmt.Sprintf("%04d", i)), FilterText: protocol.NewOptional(item.Text),
			TextEdit: &protocol.TextEdit{Range: replaced, NewText: item.Text},
		}
		if item.Detail != "" {
			list.Items[i].Detail.Set(item.Detail)
		}
		if item.Doc != "" {
			list.Items[i].Documentation = protocol.String(item.Doc)
		}
	}
	return list, nil
}

func (q *query) definition(params *protocol.DefinitionParams) (any, error) {
	path, offset := q.locate(params.TextDocument.URI, params.Position)
	return each(q.view.Definition(q.ctx, path, offset), q.location), nil
}

func (q *query) references(params *protocol.ReferenceParams) (any, error) {
	path, offset := q.locate(params.TextDocument.URI, params.Position)
	return each(q.view.References(q.ctx, path, offset, params.Context.IncludeDeclaration), q.location), nil
}

func (q *query) highlights(params *protocol.DocumentHighlightParams) (any, error) {
	path, offset := q.locate(params.TextDocument.URI, params.Position)
	return each(q.view.Highlights(q.ctx, path, offset), func(found ide.Highlight) protocol.DocumentHighlight {
		kind := protocol.DocumentHighlightKindRead
		if found.Defines {
			kind = protocol.DocumentHighlightKindWrite
		}
		return protocol.DocumentHighlight{Range: q.mapper(path).rangeOf(found.Span), Kind: kind}
	}), nil
}

func (q *query) documentSymbols(params *protocol.DocumentSymbolParams) (any, error) {
	symbols := q.view.Outline(q.ctx, pathOf(params.TextDocument.URI))
	if q.client.Capabilities.TextDocument.DocumentSymbol.HierarchicalDocumentSymbolSupport {
		return each(symbols, q.documentSymbol), nil
	}
	return each(flattened(symbols), q.symbolInformation), nil
}

func flattened(symbols []ide.Symbol) (flat []ide.Symbol) {
	for _, symbol := range symbols {
		flat = append(append(flat, symbol), flattened(symbol.Columns)...)
	}
	return flat
}

func (q *query) documentSymbol(symbol ide.Symbol) protocol.DocumentSymbol {
	return protocol.DocumentSymbol{
		Name: symbol.Name, Detail: &symbol.Detail, Kind: kinds[symbol.Kind].symbol,
		Range: q.mapper(symbol.At.File).rangeOf(symbol.Whole), SelectionRange: q.rangeOf(symbol.At),
		Children: each(symbol.Columns, q.documentSymbol),
	}
}

func (q *query) symbolInformation(symbol ide.Symbol) protocol.SymbolInformation {
	base := protocol.BaseSymbolInformation{Name: symbol.Name, Kind: kinds[symbol.Kind].symbol}
	if symbol.Owner != "" {
		base.ContainerName = &symbol.Owner
	}
	return protocol.SymbolInformation{BaseSymbolInformation: base, Location: q.location(symbol.At)}
}

func (q *query) workspaceSymbols(params *protocol.WorkspaceSymbolParams) (any, error) {
	return each(q.view.Search(q.ctx, params.Query), q.symbolInformation), nil
}

func (q *query) inlayHints(params *protocol.InlayHintParams) (any, error) {
	path := pathOf(params.TextDocument.URI)
	lines := q.mapper(path)
	return each(q.view.Hints(q.ctx, path, lines.span(params.Range)), func(hint ide.Hint) protocol.InlayHint {
		return protocol.InlayHint{Position: lines.position(hint.Offset), Label: protocol.String(hint.Label), Kind: protocol.InlayHintKindType}
	}), nil
}
