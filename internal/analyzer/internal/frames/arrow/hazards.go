package arrow

import "github.com/lakepact/lakepact/internal/analyzer/internal/frames"

var comparing = frames.Comparing{
	Mixed: "PyArrow refuses to compare the two", WithNull: "is never true", NullTest: "is_null() or is_valid()", ReadsListedText: true,
}

func defineSettings(reg *frames.Registry) {
	const functions = "pyarrow.compute"
	reg.Takes(functions, "floor_temporal ceil_temporal round_temporal", "timestamps multiple unit",
		frames.Unit("year quarter month week day hour minute second millisecond microsecond nanosecond"))
	reg.Takes(functions, "strptime", "strings format unit", frames.Unit("s ms us ns"))
	reg.Takes(functions, "assume_timezone", "timestamps timezone", frames.TimeZone)
	reg.Takes(functions, "match_substring_regex replace_substring_regex extract_regex count_substring_regex find_substring_regex split_pattern_regex",
		"strings pattern", frames.Pattern(false, func(*frames.Call) bool { return true }))
}
