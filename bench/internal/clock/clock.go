// Package clock gives the wall time and the processor time of work inside this process.
package clock

import (
	"fmt"
	"slices"
	"syscall"
	"time"
)

// Took is one measurement. Processor is user and system time, of every thread.
type Took struct{ Wall, Processor time.Duration }

// String is the line that self_timed in measure.py reads.
func (t Took) String() string {
	return fmt.Sprintf("seconds %g %g", t.Wall.Seconds(), t.Processor.Seconds())
}

// Time measures work.
func Time(work func()) Took {
	used, start := processor(), time.Now()
	work()
	return Took{Wall: time.Since(start), Processor: processor() - used}
}

// Percentile takes each of the two times by itself.
func Percentile(taken []Took, p int) Took {
	var wall, used []time.Duration
	for _, took := range taken {
		wall, used = append(wall, took.Wall), append(used, took.Processor)
	}
	slices.Sort(wall)
	slices.Sort(used)
	at := len(taken) * p / 100
	return Took{Wall: wall[at], Processor: used[at]}
}

func processor() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only for a wrong argument.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
