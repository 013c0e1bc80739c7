// Package fleetreport shows surveys, confirmations and the audits of many tables.
package fleetreport

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/icetrial/icetrial/internal/explain"
	"github.com/icetrial/icetrial/internal/fileformat"
	"github.com/icetrial/icetrial/internal/fleet"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/report/html"
	"github.com/icetrial/icetrial/internal/report/text"
)

// shownTables bounds the tables of one status on a terminal. The survey's files have them all.
const shownTables = 15

// Survey prints a survey whose files are in dir.
func Survey(w io.Writer, s *fleet.Survey, dir string) error {
	out, shown, needs := text.NewPrinter(w), map[fleet.Status]int{}, s.Needs()
	for _, t := range s.Tables {
		if shown[t.Status]++; shown[t.Status] == 1 {
			out.Say("\n%v (%v)", t.Status.Words(), s.Count(t.Status))
		}
		if shown[t.Status] <= shownTables {
			out.Say("  %v\t%v", t.Name, outlook(t, needs[t.Name]))
		} else if shown[t.Status] == s.Count(t.Status) {
			out.Say("  and %v more", shown[t.Status]-shownTables)
		}
	}
	text.SayActions(out, "What to do", s.Actions)
	out.Say("")
	for _, note := range s.Notes {
		out.Say("Note: %v", note)
	}
	out.Say("The survey is in %v, as HTML, CSV and JSON. It read only metadata, so it approves nothing.", dir)
	if waves := s.Waves(); len(waves) > 0 {
		out.Say("It proposes %v. To rehearse the first, add --wave 1 --survey %v to icetrial rehearse.",
			prose.Count(len(waves), "wave"), dir)
	}
	out.Say("\n%v.", s.Headline())
	return out.Flush()
}

// surveyCSV writes a row for each table.
func surveyCSV(w io.Writer, s *fleet.Survey) error {
	rows := [][]string{
		strings.Fields(
			"name status wave benefit delete_files files_per_month format_version rows bytes consumers blockers error",
		),
	}
	for _, t := range s.Tables {
		row := []string{asText(t.Name), string(t.Status)}
		for _, n := range []any{t.Wave, t.Benefit.Score, t.Benefit.DeleteFiles, t.Benefit.FilesPerMonth, t.FormatVersion, t.Rows, t.Bytes} {
			row = append(row, fmt.Sprint(n))
		}
		rows = append(rows, append(row, asText(strings.Join(t.Consumers, "; ")), asText(blockers(t)), asText(t.Error)))
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// asText keeps a spreadsheet from taking a cell for a formula or a number.
func asText(cell string) string {
	_, notNumber := strconv.ParseFloat(cell, 64)
	start := strings.TrimLeft(cell, " \t\r\n")
	if start != "" &&
		(strings.ContainsRune("=+-@", rune(start[0])) || notNumber == nil) {
		return "'" + cell
	}
	return cell
}

// blockers lists a table's blockers on one line.
func blockers(t fleet.Table) string {
	var all []string
	for _, b := range t.Blockers {
		all = append(all, b.String())
	}
	return strings.Join(all, "; ")
}

// outlook says on one line what matters most about a surveyed table.
func outlook(t fleet.Table, actions []int) string {
	switch {
	case t.Status == fleet.Ready:
		return fmt.Sprintf("wave %d: %s", t.Wave, t.Benefit)
	case t.Status == fleet.NoBenefit:
		return "no position deletes, no row changes and no other need"
	case len(actions) > 0:
		return "needs " + explain.Numbers(actions)
	case len(t.Blockers) > 1:
		return fmt.Sprintf("%s And %d more.", t.Blockers[0].Words(), len(t.Blockers)-1)
	case len(t.Blockers) > 0:
		return t.Blockers[0].Words()
	}
	return t.Error
}

// WriteSurvey writes survey.json, survey.csv and survey.html.
func WriteSurvey(dir string, s *fleet.Survey) error {
	write := func(name string, render func(io.Writer) error) error {
		return fileformat.Write(filepath.Join(dir, name), 0o666, render)
	}
	return errors.Join(
		write(fleet.FileName, s.Encode),
		write("survey.csv", func(w io.Writer) error { return surveyCSV(w, s) }),
		write("survey.html", func(w io.Writer) error { return html.Survey(w, s) }),
	)
}
