package runtimecheck_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/runtimecheck"
)

func ExampleValidate() {
	trips := contract.Contract{Columns: []contract.Column{
		{Name: "id", Type: contract.Of(contract.Int64), Constraints: []contract.Constraint{{Kind: contract.Unique}}},
		{Name: "color", Type: contract.Of(contract.String), Place: "models.py:9:5", Constraints: []contract.Constraint{
			{Kind: contract.Enum, Values: []contract.Value{contract.Text("yellow"), contract.Text("green")}},
		}},
	}}
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "color", Type: arrow.BinaryTypes.LargeString},
		{Name: "id", Type: arrow.PrimitiveTypes.Uint16},
	}, nil)
	rows := array.NewJSONReader(strings.NewReader(`{"id": 7, "color": "green"} {"id": 7, "color": "blue"}`), schema)
	defer rows.Release()

	report, err := runtimecheck.Validate(context.Background(), trips, rows, runtimecheck.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report)
	// Output:
	// error[unique]: "id" has 1 repeated value, but is Unique
	//   row 2: 7
	//
	// error[enum]: "color" has 1 value failing Enum("yellow", "green")
	//   --> models.py:9:5
	//   row 2: "blue"
}

func ExampleReader() {
	fares := contract.Contract{Columns: []contract.Column{{Name: "fare", Type: contract.DecimalOf(12, 2)}}}
	schema := arrow.NewSchema([]arrow.Field{{Name: "fare", Type: arrow.PrimitiveTypes.Int32}}, nil)
	source := array.NewJSONReader(strings.NewReader(`{"fare": 12}`), schema)
	defer source.Release()

	rows, err := runtimecheck.NewReader(context.Background(), fares, source, runtimecheck.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer rows.Release()
	for rows.Next() {
		fmt.Println(rows.RecordBatch().Column(0).DataType())
	}
	fmt.Println(rows.Err(), rows.Report().Rows)
	// Output:
	// decimal(12, 2)
	// <nil> 1
}
