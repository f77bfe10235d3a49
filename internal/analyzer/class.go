package analyzer

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/parsers"
)

// ReadClass gives the contract of a schema in a Python text that imports no other file of a project.
// Its error has a line for each fault in the text.
func ReadClass(ctx context.Context, engine duck.Engine, text, name string) (contract.Contract, error) {
	setup := Setup{Project: parsers.ParseProject(parsers.ProjectFiles[0], ""), Engine: engine, Lake: &givenLake{}}
	snapshot, err := New(ctx, setup, map[string]string{"schemas.py": text})
	if err != nil {
		return contract.Contract{}, err
	}
	var faults []string
	for _, d := range snapshot.Diagnostics() {
		if d.Rule == diag.UnknownTable || d.Severity != diag.Error && d.Rule != diag.Unchecked {
			continue
		}
		fault := strings.TrimSuffix(d.Message+"; "+d.Help, "; ")
		if d.Column != "" && !strings.Contains(fault, fmt.Sprintf("%q", d.Column)) {
			fault = fmt.Sprintf("column %q: %s", d.Column, fault)
		}
		faults = append(faults, fault)
	}
	if len(faults) > 0 {
		return contract.Contract{}, errors.New(strings.Join(faults, "\n"))
	}
	return snapshot.Contract(name)
}
