package remote

import (
	"errors"
	"fmt"
	"testing"

	"github.com/icetrial/icetrial/harness"
	"github.com/icetrial/icetrial/harness/adapter"
)

func TestEachEndingBlamesTheRightParty(t *testing.T) {
	for _, c := range []struct {
		ending error
		want   string
	}{
		{nil, "nobody"},
		{&adapter.Error{Status: adapter.Refused, Class: "ValueError", Message: "no"}, "ValueError: no"},
		{adapter.Unsupportedf("no"), "unsupported"},
		{&adapter.Error{Status: adapter.Unsupported, Class: "NotImplementedError", Message: "no"}, "unsupported"},
		{adapter.Lacksf("no"), "lacking"},
		{fmt.Errorf("%w: EOF", adapter.ErrNoAnswer), "gone"},
		{&adapter.Error{Status: adapter.Fault, Class: "ValueError", Message: "no"}, "us"},
		{errors.New("HTTP 500"), "us"},
	} {
		got := "us"
		var refusal *harness.Refusal
		switch err := blame(c.ending); {
		case err == nil:
			got = "nobody"
		case errors.As(err, &refusal):
			got = refusal.Error()
		case errors.As(err, new(*harness.Lack)):
			got = "lacking"
		case errors.Is(err, harness.ErrUnsupported):
			got = "unsupported"
		case errors.Is(err, harness.ErrGone):
			got = "gone"
		}
		if got != c.want {
			t.Errorf("%v: got %s, want %s", c.ending, got, c.want)
		}
	}
}
