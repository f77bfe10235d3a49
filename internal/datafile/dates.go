package datafile

import (
	"math"
	"strings"
	"time"
)

type dateOrder int

const (
	unknownOrder dateOrder = iota
	dayFirst
	monthFirst
	yearFirst
	dateOrders
)

// A dateTime is a date, with or without a time, whose day and month may not yet be told apart.
type dateTime struct {
	parts     [3]int
	order     dateOrder // unknown when the spelling does not show it
	dotted    bool
	shortYear bool
	iso       bool

	timed  bool
	clock  time.Duration
	zoned  bool
	offset time.Duration
}

// parseDateTime reads 2026-01-31, 2026/1/31, 31.01.2026, 1/31/26, 31 Jan 2026 or Jan 31, 2026, then any time and zone.
func parseDateTime(text string) (m dateTime, ok bool) {
	if len(text) < 6 || len(text) > 64 {
		return m, false
	}
	rest, ok := m.cutNumericDate(text)
	if !ok {
		rest, ok = m.cutNamedDate(text)
	}
	if !ok || rest == "" {
		return m, ok
	}
	if !strings.Contains("T ,", rest[:1]) {
		return m, false
	}
	m.clock, rest, m.timed = cutClock(strings.TrimLeft(rest[1:], " "))
	if !m.timed {
		return m, false
	}
	rest = strings.TrimLeft(rest, " ")
	if rest != "" {
		m.offset, m.zoned = parseZone(rest)
		return m, m.zoned
	}
	return m, true
}

func (m *dateTime) cutNumericDate(text string) (string, bool) {
	var widths [3]int
	var separator byte
	for i := range m.parts {
		if i > 0 {
			if text == "" || !strings.Contains("-/.", text[:1]) || i == 2 && text[0] != separator {
				return "", false
			}
			separator, text = text[0], text[1:]
		}
		m.parts[i], widths[i], text = cutInt(text)
		if widths[i] == 0 || widths[i] == 3 || widths[i] > 4 {
			return "", false
		}
	}
	m.dotted, m.shortYear = separator == '.', widths[0] < 4 && widths[2] == 2
	if widths[0] == 4 {
		m.order, m.iso = yearFirst, separator == '-' && widths[1] == 2 && widths[2] == 2
		return text, widths[1] <= 2 && widths[2] <= 2
	}
	return text, widths[1] <= 2 && widths[2] >= 2
}

func (m *dateTime) cutNamedDate(text string) (string, bool) {
	const separators = " -/.,"
	day, width, text := cutInt(text)
	month, text := cutMonth(strings.TrimLeft(text, separators))
	if month == 0 {
		return "", false
	}
	if width == 0 {
		day, width, text = cutInt(strings.TrimLeft(text, separators))
	}
	year, yearWidth, text := cutInt(strings.TrimLeft(text, separators))
	if yearWidth == 2 {
		year = fullYear(year)
	}
	*m = dateTime{parts: [3]int{year, month, day}, order: yearFirst}
	return text, width > 0 && width <= 2 && (yearWidth == 2 || yearWidth == 4)
}

func cutMonth(text string) (int, string) {
	n := 0
	for n < len(text) && (text[n]|0x20)-'a' < 26 {
		n++
	}
	for month := time.January; month <= time.December && n >= 3; month++ {
		if name := month.String(); n <= len(name) && strings.EqualFold(text[:n], name[:n]) {
			return int(month), text[n:]
		}
	}
	return 0, text
}

func cutInt(text string) (value, width int, rest string) {
	for ; width < len(text) && isDigit(text[width]); width++ {
		value = value*10 + int(text[width]-'0')
	}
	return value, width, text[width:]
}

// cutClock reads 9:05, 09:05:30.25 or 9:05 PM.
func cutClock(text string) (clock time.Duration, rest string, ok bool) {
	hour, width, text := cutInt(text)
	if width == 0 || width > 2 || !strings.HasPrefix(text, ":") {
		return 0, "", false
	}
	minute, width, text := cutInt(text[1:])
	second, nanos := 0, 0
	if width == 2 && strings.HasPrefix(text, ":") {
		second, width, text = cutInt(text[1:])
		if len(text) > 1 && (text[0] == '.' || text[0] == ',') && isDigit(text[1]) {
			var digits int
			nanos, digits, text = cutInt(text[1:])
			if digits > 9 {
				return 0, "", false
			}
			nanos *= int(math.Pow10(9 - digits))
		}
	}
	if half := strings.TrimLeft(text, " \u202f"); len(half) >= 2 && half[1]|0x20 == 'm' && (half[0]|0x20 == 'a' || half[0]|0x20 == 'p') {
		if hour < 1 || hour > 12 {
			return 0, "", false
		}
		hour, text = hour%12, half[2:]
		if half[0]|0x20 == 'p' {
			hour += 12
		}
	}
	clock = time.Duration((hour*60+minute)*60+second)*time.Second + time.Duration(nanos)
	return clock, text, width == 2 && hour < 24 && minute < 60 && second < 60
}

func parseZone(text string) (time.Duration, bool) {
	if text == "Z" || text == "UTC" || text == "GMT" {
		return 0, true
	}
	hours, width, rest := cutInt(text[1:])
	minutes := 0
	if width == 4 {
		hours, minutes, width = hours/100, hours%100, 2
	} else if width == 2 && strings.HasPrefix(rest, ":") {
		minutes, width, rest = cutInt(rest[1:])
	}
	offset := time.Duration(hours*60+minutes) * time.Minute
	if text[0] == '-' {
		offset = -offset
	}
	return offset, (text[0] == '+' || text[0] == '-') && width == 2 && rest == "" && hours < 24 && minutes < 60
}

// fullYear follows POSIX: 69 is 1969 and 68 is 2068.
func fullYear(short int) int {
	if short >= 69 {
		return 1900 + short
	}
	return 2000 + short
}

// day returns the days since 1970, in the given order if the date's own is unknown.
func (m dateTime) day(order dateOrder) (int64, bool) {
	if m.order != unknownOrder {
		order = m.order
	}
	year, month, day := m.parts[0], m.parts[1], m.parts[2]
	switch order {
	case dayFirst:
		year, day = day, year
	case monthFirst:
		year, month, day = day, year, month
	default:
		if m.order == unknownOrder && !m.shortYear {
			return 0, false
		}
	}
	if m.shortYear {
		year = fullYear(year)
	}
	if year < 1 || month < 1 || month > 12 || day < 1 {
		return 0, false
	}
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return date.Unix() / 86400, day <= 28 || date.Day() == day
}

// ticks counts units since 1970 in UTC, and refuses to drop a digit or to overflow.
func (m dateTime) ticks(order dateOrder, unit time.Duration) (int64, bool) {
	day, ok := m.day(order)
	perDay := int64(24 * time.Hour / unit)
	if limit := math.MaxInt64/perDay - 2; !ok || m.clock%unit != 0 || day > limit || day < -limit {
		return 0, false
	}
	return day*perDay + int64((m.clock-m.offset)/unit), true
}
