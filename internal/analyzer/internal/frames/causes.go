package frames

import (
	"fmt"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

// Because makes a cause.
func Because(at diag.Location, format string, args ...any) *facts.Cause {
	return &facts.Cause{Message: fmt.Sprintf(format, args...), At: at}
}

// VagueCause is a cause that says only that some value is not known.
func VagueCause(at diag.Location, format string, args ...any) *facts.Cause {
	why := Because(at, format, args...)
	why.Vague = true
	return why
}

// UnknownAt is an unknown value with a new cause.
func UnknownAt(at diag.Location, format string, args ...any) Unknown {
	return Unknown{Because(at, format, args...)}
}

// Reason says why v is of no use: its own reason if it has one, as that came first.
func Reason(v Value, at diag.Location, format string, args ...any) *facts.Cause {
	if why := FirstCause(v, 0); why != nil {
		return why
	}
	return Because(at, format, args...)
}

// FirstCause says why v, or something that it holds, is not known. It may return nil.
func FirstCause(v Value, depth int) *facts.Cause {
	const deepest = 4 // a list may hold itself
	var inner Tuple
	switch v := v.(type) {
	case Unknown:
		return v.Why
	case *Frame:
		if s := v.Shape(); s.Open {
			return s.Why
		}
	case *List:
		inner = Tuple{v.Value}
	case *Dict:
		inner = Tuple{v.Value}
	case *iterator:
		inner = Tuple{v.Value}
	case *entryView:
		inner = Tuple{v.of}
	case *Entries:
		inner = v.Values
	case Tuple:
		inner = v
	}
	const most = 100 // a message is not worth a long search
	for i := 0; i < min(len(inner), most) && depth < deepest; i++ {
		if why := FirstCause(inner[i], depth+1); why != nil {
			return why
		}
	}
	return nil
}
