package stream

import (
	"fmt"
	"strings"
	"time"

	"github.com/lakepact/lakepact/internal/duck"
)

// clocks has the functions that tell the time, with their types. Words such as CURRENT_TIMESTAMP call them too.
var clocks = map[string]string{
	"now": "TIMESTAMPTZ", "get_current_timestamp": "TIMESTAMPTZ", "transaction_timestamp": "TIMESTAMPTZ",
	"current_date": "DATE", "today": "DATE", "current_localtimestamp": "TIMESTAMP",
	"current_localtime": "TIME", "get_current_time": "TIMETZ",
}

// stopClock returns statements that hide the clock's functions behind macros, which all tell this time.
func stopClock(now time.Time) string {
	var statements strings.Builder
	for function, result := range clocks {
		fmt.Fprintf(&statements, "CREATE MACRO %s() AS make_timestamp(%d)::%s; ", duck.Quote(function), now.UnixMicro(), result)
	}
	return statements.String()
}
