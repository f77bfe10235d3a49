package framecheck

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/rowcheck"
	"github.com/lakepact/lakepact/internal/validator"
)

// A class is a contract, with what Python needs to know of it.
type class struct {
	// Checked are the names in row checks, folded. They may be of columns that a partial contract does not declare.
	Checked []string `json:"checked"`
	// Open are the columns whose type is or holds Any. The Arrow schema has a String in its place.
	Open []string `json:"open"`
	// Unchecked describes each References, which is left out of the contract, as there is no table to look in.
	Unchecked []string `json:"unchecked"`

	contract contract.Contract
}

func (s *server) class(ctx context.Context, asked request) (*class, error) {
	const most = 1024
	key := [2]string{asked.Source, asked.Name}
	if known := s.classes[key]; known != nil {
		return known, nil
	}
	read, err := analyzer.ReadClass(ctx, s.binder, asked.Source, asked.Name)
	if err != nil {
		return nil, err
	}
	c := &class{contract: withoutPlaces(read), Checked: []string{}, Open: []string{}, Unchecked: []string{}}
	for i, column := range c.contract.Columns {
		c.contract.Columns[i] = c.withoutReferences(column.Name, column)
		if !column.Type.Known() {
			c.Open = append(c.Open, column.Name)
		}
	}
	for _, check := range read.Checks {
		condition, fault := rowcheck.Parse(check.Condition)
		if fault != nil {
			return nil, errors.New(fault.Error())
		}
		for _, name := range condition.Names {
			c.Checked = append(c.Checked, ident.Fold(name.Text))
		}
	}
	if len(s.classes) == most {
		clear(s.classes)
	}
	s.classes[key] = c
	return c, nil
}

// withoutPlaces drops the places in a text that the user has never seen.
func withoutPlaces(c contract.Contract) contract.Contract {
	c.Place, c.Columns, c.Checks = "", slices.Clone(c.Columns), slices.Clone(c.Checks)
	for i := range c.Columns {
		c.Columns[i].Place = ""
	}
	for i := range c.Checks {
		c.Checks[i].Place = ""
	}
	return c
}

func (c *class) withoutReferences(name string, column contract.Column) contract.Column {
	column.Constraints = slices.DeleteFunc(slices.Clone(column.Constraints), func(k contract.Constraint) bool {
		if k.Kind == contract.References {
			c.Unchecked = append(c.Unchecked, fmt.Sprintf("%s on %q", k, name))
		}
		return k.Kind == contract.References
	})
	column.Type.Fields = slices.Clone(column.Type.Fields)
	for i, field := range column.Type.Fields {
		column.Type.Fields[i] = c.withoutReferences(name, field)
	}
	return column
}

func (c *class) arrowSchema() ([]byte, error) {
	schema, err := validator.ArrowSchema(anyAsString(c.contract.Columns))
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = ipc.NewWriter(&out, ipc.WithSchema(schema)).Close()
	return out.Bytes(), err
}

func anyAsString(columns []contract.Column) []contract.Column {
	columns = slices.Clone(columns)
	for i := range columns {
		if columns[i].Type.Kind == contract.Any {
			columns[i].Type.Kind = contract.String
		}
		columns[i].Type.Fields = anyAsString(columns[i].Type.Fields)
	}
	return columns
}
