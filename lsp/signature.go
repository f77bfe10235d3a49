package lsp

import (
	"go.lsp.dev/protocol"

	"github.com/lakepact/lakepact/internal/analyzer/ide"
	"github.com/lakepact/lakepact/internal/diag"
)

func (q *query) signatureHelp(params *protocol.SignatureHelpParams) (any, error) {
	found, active := q.view.Signatures(q.locate(params.TextDocument.URI, params.Position))
	if len(found) == 0 {
		return nil, nil
	}
	return &protocol.SignatureHelp{
		Signatures: each(found, signatureInformation), ActiveSignature: new(uint32(active)), ActiveParameter: protocol.NewNullable(uint32(found[active].Active)),
	}, nil
}

func signatureInformation(s ide.Signature) protocol.SignatureInformation {
	information := protocol.SignatureInformation{Label: s.Label, ActiveParameter: protocol.NewNullable(uint32(s.Active))}
	information.Parameters = each(s.Parameters, func(at diag.Span) protocol.ParameterInformation {
		return protocol.ParameterInformation{Label: protocol.ParameterInformationLabelTuple{uint32(at.Start), uint32(at.End)}}
	})
	if s.Doc != "" {
		information.Documentation = protocol.String(s.Doc)
	}
	return information
}
