package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/bench/internal/clock"
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/datafile"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/runtimecheck"
)

const planted = `WITH first AS (FROM lineitem LIMIT 1)
SELECT * REPLACE (-1 AS l_orderkey, 'DRONE' AS l_shipmode) FROM first UNION ALL
SELECT * REPLACE (-2 AS l_orderkey, 1.01 AS l_discount) FROM first UNION ALL
SELECT * REPLACE (-3 AS l_orderkey, NULL AS l_comment) FROM first UNION ALL FROM first`

func generate(folder, scale string) error {
	db, err := duck.Open(nil)
	if err != nil {
		return err
	}
	conn, err := db.Connect()
	for _, statement := range []string{
		"CALL dbgen(sf = " + scale + ")",
		"COPY lineitem TO " + duck.Literal(filepath.Join(folder, "lineitem.parquet")),
		"COPY (FROM lineitem ORDER BY hash(l_orderkey, l_linenumber)) TO " + duck.Literal(filepath.Join(folder, "shuffled.parquet")),
		"COPY (" + planted + ") TO " + duck.Literal(filepath.Join(folder, "planted.parquet")),
	} {
		if err == nil {
			err = conn.Exec(statement)
		}
	}
	return err
}

func lineitemContract(keyed bool) (c contract.Contract) {
	add := func(t contract.Type, names string, constraints ...contract.Constraint) {
		for name := range strings.FieldsSeq(names) {
			c.Columns = append(c.Columns, contract.Column{Name: "l_" + name, Type: t, Constraints: constraints})
		}
	}
	between := func(low, high int64) contract.Constraint {
		return contract.Constraint{Kind: contract.Range, Min: new(contract.Int(low)), Max: new(contract.Int(high))}
	}
	oneOf := func(words ...string) contract.Constraint {
		enum := contract.Constraint{Kind: contract.Enum}
		for _, word := range words {
			enum.Values = append(enum.Values, contract.Text(word))
		}
		return enum
	}
	var key []contract.Constraint
	if keyed {
		key = []contract.Constraint{{Kind: contract.PrimaryKey}}
	}
	whole, money, text := contract.Of(contract.Int64), contract.DecimalOf(15, 2), contract.Of(contract.String)
	add(whole, "orderkey linenumber", key...)
	add(whole, "partkey suppkey")
	add(money, "quantity", between(1, 50))
	add(money, "discount", between(0, 1))
	add(money, "extendedprice tax")
	add(text, "returnflag", oneOf("A", "N", "R"))
	add(text, "shipmode", oneOf("AIR", "FOB", "MAIL", "RAIL", "REG AIR", "SHIP", "TRUCK"))
	add(text, "linestatus shipinstruct comment")
	add(contract.Of(contract.Date32), "shipdate commitdate receiptdate")
	return c
}

func load(path string) (batches []arrow.RecordBatch, err error) {
	rows, err := datafile.Open(context.Background(), []string{path}, nil, datafile.Options{})
	if err != nil {
		return nil, err
	}
	defer rows.Release()
	for rows.Next() {
		rows.RecordBatch().Retain()
		batches = append(batches, rows.RecordBatch())
	}
	return batches, rows.Err()
}

// lineitem times the valid table, as the peers' script does, and then adds the bad rows.
func lineitem(folder, file string, keyed bool) error {
	good, err := load(filepath.Join(folder, file))
	if err != nil {
		return err
	}
	bad, err := load(filepath.Join(folder, "planted.parquet"))
	if err != nil {
		return err
	}
	var taken []clock.Took
	var report runtimecheck.Report
	for range 5 {
		taken = append(taken, clock.Time(func() { report, err = validate(good, keyed) }))
		if err != nil || report.Failed() {
			return errors.Join(err, &runtimecheck.Failure{Report: report})
		}
	}
	withBad, err := validate(append(good, bad...), keyed)
	fmt.Printf("%d rows pass, %d planted errors found\n%s\n", report.Rows, len(withBad.Violations), clock.Percentile(taken, 50))
	return err
}

func validate(batches []arrow.RecordBatch, keyed bool) (runtimecheck.Report, error) {
	source := array.ReaderFromIter(batches[0].Schema(), func(yield func(arrow.RecordBatch, error) bool) {
		for _, batch := range batches {
			batch.Retain()
			if !yield(batch, nil) {
				return
			}
		}
	})
	defer source.Release()
	return runtimecheck.Validate(context.Background(), lineitemContract(keyed), source, runtimecheck.Options{})
}
