package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/lakepact/lakepact/internal/run"
)

// progress prints a line for each step that ends. On a terminal it also keeps
// a line for each running step below those, and redraws them.
type progress struct {
	out         *os.File
	live, color bool

	mutex           sync.Mutex
	running         []runningStep
	total, finished int
	// drawn is how many lines to erase before printing anything.
	drawn  int
	redraw *time.Timer
}

type runningStep struct {
	name  string
	began time.Time
	rows  func() int64
}

const redrawEvery = 100 * time.Millisecond

var statusColors = map[run.Status]int{run.OK: 32, run.Failed: 31, run.Warned: 33, run.Interrupted: 33}

func newProgress(out *os.File) *progress {
	return &progress{out: out, live: isTerminal(out), color: wantsColor(out)}
}

func (p *progress) Began(id string, steps int) {
	p.update(fmt.Sprintf("Run %s: %s", id, count(steps, "step")), func() { p.total = steps })
}

func (p *progress) Started(step string, rows func() int64) {
	p.update("", func() { p.running = append(p.running, runningStep{step, time.Now(), rows}) })
}

func (p *progress) Printed(step, line string) {
	p.update(printableLines("  "+step+" | "+line), func() {})
}

func (p *progress) Noted(message string) { p.update(printable(message), func() {}) }

func (p *progress) Finished(step run.Step) {
	p.update(stepLine(step, p.color), func() {
		p.finished += max(step.Values, 1)
		p.running = slices.DeleteFunc(p.running, func(each runningStep) bool { return each.name == step.Model })
	})
}

func (p *progress) stop() { p.update("", func() { p.running = nil }) }

// update makes a change, prints a line if there is one, and draws the running steps anew.
func (p *progress) update(line string, change func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	change()
	var text strings.Builder
	if p.drawn > 0 {
		fmt.Fprintf(&text, "\x1b[%dA\r\x1b[J", p.drawn)
		p.drawn = 0
		p.redraw.Stop()
	}
	if line != "" {
		text.WriteString(line + "\n")
	}
	if p.live && len(p.running) > 0 {
		// Wrapping is off meanwhile, so that each step takes one line however narrow the window is.
		text.WriteString("\x1b[?7l" + p.drawRunning() + "\x1b[?7h")
		p.redraw = time.AfterFunc(redrawEvery, func() { p.update("", func() {}) })
	}
	if text.Len() > 0 {
		_, _ = p.out.WriteString(text.String())
	}
}

func (p *progress) drawRunning() string {
	shown := p.running
	if _, height, err := term.GetSize(int(p.out.Fd())); err == nil && height > 2 {
		shown = shown[:min(len(shown), height-2)]
	}
	var text strings.Builder
	for _, step := range shown {
		text.WriteString(stepLine(run.Step{Model: step.name, Status: run.Running, Rows: step.rows(), Seconds: time.Since(step.began).Seconds()}, p.color) + "\n")
	}
	fmt.Fprintf(&text, "  %d of %d done\n", p.finished, p.total)
	p.drawn = len(shown) + 1
	return text.String()
}

func stepLine(step run.Step, color bool) string {
	status := fmt.Sprintf("%-11s", step.Status)
	if code, ok := statusColors[step.Status]; ok && color {
		status = fmt.Sprintf("\x1b[%dm%s\x1b[0m", code, status)
	}
	var rows, seconds string
	if step.Rows > 0 || step.Status == run.OK && step.Kind != "expectation" {
		rows = count(step.Rows, "row")
	}
	if step.Seconds > 0 {
		seconds = fmt.Sprintf("%.1fs", step.Seconds)
	}
	var aside string
	if step.Quarantined > 0 {
		aside = fmt.Sprint(step.Quarantined, " quarantined")
	}
	return strings.TrimRight(fmt.Sprintf("  %s %-28s %15s %7s  %s", status, printable(step.Model), rows, seconds, aside), " ")
}
