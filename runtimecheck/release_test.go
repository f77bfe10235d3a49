package runtimecheck_test

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/runtimecheck"
)

// apidiff does not look inside aliases, so this file compiles only while they hold what the release's types did.

type releasedDecoder interface {
	array.RecordReader
	Undecoded(visit func(column, row int, text string))
}

var (
	_ = runtimecheck.Failure{Report: runtimecheck.Report{Rows: int64(0), Violations: []runtimecheck.Violation{{
		Column: string(""), Constraint: string(""), Count: int64(0), Warn: false, Message: string(""), Place: string(""),
		Samples: []runtimecheck.Sample{{Row: int64(0), Value: any(nil)}},
	}}}}
	_ map[runtimecheck.Sample]bool
	_ = []fmt.Stringer{runtimecheck.Report{}, runtimecheck.Violation{}}

	_ func(runtimecheck.Report) bool = runtimecheck.Report.Failed
	_ func(*runtimecheck.Failure)    = (*runtimecheck.Failure).Refusal
	_ error                          = (*runtimecheck.Failure)(nil)
	_ runtimecheck.Decoder           = releasedDecoder(nil)
	_ releasedDecoder                = runtimecheck.Decoder(nil)
)
