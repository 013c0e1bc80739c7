package html

import (
	"fmt"
	"path"
	"slices"

	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/report"
	"github.com/icetrial/icetrial/internal/vocab"
)

// A table of thousands of files or a statement of thousands of rows must not swell the page.
const (
	maxStatement = 4000
	maxFiles     = 64
	maxFindings  = 12
)

// eventData is what a timeline shows of an event.
type eventData struct {
	Statement string `json:"statement,omitempty"`
	// Table changes where the table was forked.
	Table   string   `json:"table,omitempty"`
	Columns []string `json:"columns,omitempty"`
	// Rows holds the count of each witness that has one: model, files, engine and count.
	Rows     map[string]int64 `json:"rows,omitempty"`
	Require  *history.Require `json:"require,omitempty"`
	Findings []findingData    `json:"findings,omitempty"`
	Files    *layoutData      `json:"files,omitempty"`
}

type findingData struct {
	history.AuditFinding
	Number int `json:"number,omitempty"`
}

// layoutData names files by number, since their random names would not pack.
type layoutData struct {
	Data    []fileData `json:"data"`
	Deletes []fileData `json:"deletes"`
	// Omitted counts the files beyond maxFiles.
	Omitted int `json:"omitted,omitempty"`
}

// fileData is a data file, a delete file, or one vector in a Puffin file.
type fileData struct {
	Number int    `json:"number"`
	Kind   string `json:"kind,omitempty"`
	Rows   int64  `json:"rows"`
	// For is a vector's data file.
	For int `json:"for,omitempty"`
}

// fileNumbers gives each path a number, from 1.
type fileNumbers map[string]int

func (f fileNumbers) of(path string) int {
	if f[path] == 0 {
		f[path] = len(f) + 1
	}
	return f[path]
}

func (f fileNumbers) event(e *history.Event) eventData {
	data := eventData{Table: e.Table, Require: e.Require, Rows: map[string]int64{}}
	count := func(name string, witness *history.Witness) {
		if witness != nil {
			data.Rows[name] = witness.Count
		}
	}
	if w := e.Write; w != nil {
		data.Statement, data.Columns, data.Files = report.Sent(w.Call), w.Columns, f.layout(w.Layout)
		count("files", w.Files)
		// A race allows several models; the one that the files match is the one that was judged.
		for i := range w.Model {
			if i == 0 || (w.Files != nil && w.Model[i] == *w.Files) {
				count("model", &w.Model[i])
			}
		}
		for _, finding := range w.Findings {
			if (finding.Severity == history.Harm || finding.Severity == history.Violation) &&
				len(data.Findings) < maxFindings {
				shown := findingData{AuditFinding: finding}
				if finding.File != "" {
					shown.Number, shown.File = f.of(finding.File), path.Base(finding.File)
				}
				data.Findings = append(data.Findings, shown)
			}
		}
	}
	if r := e.Read; r != nil {
		data.Statement, data.Columns = report.Sent(r.Rows.Call), r.Columns
		if r.Rows.Failure == nil && r.Count.Failure != nil {
			data.Statement += "\n" + report.Sent(r.Count.Call)
		}
		count("model", r.Model)
		count("files", r.Files)
		count("engine", r.Rows.Witness)
		count("count", r.Count.Witness)
	}
	if runes := []rune(data.Statement); len(runes) > maxStatement {
		data.Statement = fmt.Sprintf(
			"%s\n… (%d more characters are in %s)",
			string(runes[:maxStatement]), len(runes)-maxStatement, history.FileName,
		)
	}
	return data
}

func (f fileNumbers) layout(l *vocab.Layout) *layoutData {
	if l == nil {
		return nil
	}
	data, deletes := []fileData{}, []fileData{}
	for _, file := range l.DataFiles {
		data = append(data, fileData{Number: f.of(file.Path), Rows: file.Rows})
	}
	for _, v := range l.Vectors {
		deletes = append(
			deletes,
			fileData{Number: f.of(v.Puffin), Kind: "puffin", Rows: v.Cardinality, For: f.of(v.DataFile)},
		)
	}
	for _, file := range l.PositionDeletes {
		deletes = append(deletes, fileData{Number: f.of(file.Path), Kind: "position", Rows: file.Rows})
	}
	for _, file := range l.EqualityDeletes {
		deletes = append(deletes, fileData{Number: f.of(file.Path), Kind: "equality", Rows: file.Rows})
	}
	out := &layoutData{}
	for _, files := range []*[]fileData{&data, &deletes} {
		slices.SortFunc(
			*files,
			func(a, b fileData) int { return slices.Compare([]int{a.Number, a.For}, []int{b.Number, b.For}) },
		)
		kept := min(len(*files), maxFiles)
		out.Omitted, *files = out.Omitted+len(*files)-kept, (*files)[:kept]
	}
	out.Data, out.Deletes = data, deletes
	return out
}
