package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/judge"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/results"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Seconds float64      `xml:"time,attr"`
	Suites  []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Skipped int         `xml:"skipped,attr"`
	Cases   []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string     `xml:"classname,attr"`
	Name    string     `xml:"name,attr"`
	Failure *junitNote `xml:"failure"`
	Error   *junitNote `xml:"error"`
	Skipped *junitNote `xml:"skipped"`
	Output  string     `xml:"system-out,omitempty"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit writes a suite for each scenario, with a test for each case. It has a failure exactly when
// the run has status 1. A case with only known failures is skipped, never passed.
func JUnit(w io.Writer, r *results.Results) error {
	all := junitSuites{Name: "icetrial", Seconds: r.Run.Seconds}
	for _, cells := range judge.Cases(r.Cells) {
		all.add(cells[0].Scenario, junitCaseOf(cells, r.Run.Strict))
	}
	// No scenario can have this name.
	const whole = "(run)"
	stale, gaps := junitCase{Name: "known faults still happen"}, junitCase{Name: "nothing is left untold"}
	if len(r.Stale) > 0 {
		stale.Failure = &junitNote{
			prose.Count(len(r.Stale), "known fault") + " no longer seen",
			strings.Join(StaleLines(r), "\n"),
		}
	}
	if len(r.Gaps) > 0 {
		gaps.Error = &junitNote{prose.Count(len(r.Gaps), "gap"), strings.Join(r.Gaps, "\n")}
	}
	all.add(whole, stale)
	all.add(whole, gaps)
	return all.write(w)
}

// Test is one test of JUnitSuite. Status is the exit status that it would earn alone.
type Test struct {
	Name, Message, Text string
	Status              int
}

// JUnitSuite writes one suite of tests.
func JUnitSuite(w io.Writer, name string, tests []Test) error {
	all := junitSuites{Name: "icetrial"}
	for _, t := range tests {
		c := junitCase{Name: t.Name}
		switch t.Status {
		case results.StatusOK:
			c.Output = t.Text
		case results.StatusFindings:
			c.Failure = &junitNote{t.Message, t.Text}
		default:
			c.Error = &junitNote{t.Message, t.Text}
		}
		all.add(name, c)
	}
	return all.write(w)
}

func (all *junitSuites) write(w io.Writer) error {
	text, err := xml.MarshalIndent(all, "", " ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}

func junitCaseOf(cells []results.Cell, strict bool) junitCase {
	c := junitCase{Name: cells[0].Case()}
	note := func(matches func(results.Cell) bool) *junitNote {
		var n *junitNote
		for _, cell := range cells {
			if !matches(cell) {
				continue
			}
			summary := fmt.Sprintf("%s at step %d: %s by %s", cell.Outcome, cell.Step, cell.Operation, cell.Engine)
			if cell.Outcome.Fails() {
				summary = fmt.Sprintf("%s at step %d: %s", cell.Outcome, cell.Step, judge.Summary(&cell))
			}
			if n == nil {
				n = &junitNote{Message: summary}
			}
			n.Text += summary + "\n"
			for _, fact := range withText(append(cellFacts(&cell), Fact{"known as", cell.Known})) {
				n.Text += "  " + fact.Label + ": " + fact.Text + "\n"
			}
		}
		return n
	}
	c.Failure = note(func(cell results.Cell) bool { return cell.Outcome.Fails() && (strict || cell.Known == "") })
	if c.Failure != nil {
		return c
	}
	c.Error = note(func(cell results.Cell) bool { return cell.Outcome == results.Inconclusive })
	if c.Error != nil {
		return c
	}
	c.Skipped = note(func(cell results.Cell) bool { return cell.Outcome.Fails() })
	if c.Skipped != nil {
		c.Skipped.Message = "known failure: " + c.Skipped.Message
	} else if !judge.Exercised(cells) {
		c.Skipped = &junitNote{Message: "the case did not reach the state that it is meant to test"}
	}
	return c
}

func (all *junitSuites) add(suite string, c junitCase) {
	at := slices.IndexFunc(all.Suites, func(s junitSuite) bool { return s.Name == suite })
	if at < 0 {
		at = len(all.Suites)
		all.Suites = append(all.Suites, junitSuite{Name: suite})
	}
	s := &all.Suites[at]
	c.Class = "icetrial." + suite
	s.Cases = append(s.Cases, c)
	for _, counts := range []*junitCounts{&all.junitCounts, &s.junitCounts} {
		counts.Tests++
		if c.Failure != nil {
			counts.Failures++
		}
		if c.Error != nil {
			counts.Errors++
		}
	}
	if c.Skipped != nil {
		s.Skipped++
	}
}
