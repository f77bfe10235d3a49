package ranges

// The values that the parts of a date or a timestamp can have.
var (
	Quarter         = Between(1, 4)
	Month           = Between(1, 12)
	Week            = Between(1, 53)
	DayOfMonth      = Between(1, 31)
	DaysInMonth     = Between(28, 31)
	DayOfYear       = Between(1, 366)
	WeekdayFromZero = Between(0, 6)
	WeekdayFromOne  = Between(1, 7)
	Hour            = Between(0, 23)
	MinuteOrSecond  = Between(0, 59)
)
