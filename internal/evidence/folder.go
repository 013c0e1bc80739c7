package evidence

import (
	"bytes"
	"errors"
	"fmt"

	"golang.org/x/crypto/ssh"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/verdict"
)

// The pages of an evidence folder.
const (
	SummaryFile    = "summary.md"
	RunbookFile    = "runbook.md"
	StatementsFile = "statements.txt"
	ReportFile     = "report.html"
)

// Pages renders the pages of a decided rehearsal, by name. The same input must give the same bytes.
type Pages func(*verdict.Verdict, *history.History) (map[string][]byte, error)

// Write decides a rehearsal and seals its folder. columns are those of all its tables, and signer may be nil.
// It decides from the stored bytes, exactly as Verify will.
func Write(
	dir string, rec *record.Record, h *history.History, columns []table.Column, pages Pages, signer ssh.Signer,
) (*verdict.Verdict, error) {
	if err := withhold(rec, h, columns); err != nil {
		return nil, err
	}
	var recorded buffer
	facts, err := rec.Encode()
	if err = errors.Join(err, h.Encode(&recorded)); err != nil {
		return nil, err
	}
	if rec, err = record.Decode(facts); err != nil {
		return nil, err
	}
	v, files, err := derive(rec, recorded.Bytes(), pages)
	if err != nil {
		return nil, err
	}
	files[record.FileName], files[history.FileName] = facts, recorded.Bytes()
	if err := Seal(dir, files, signer); err != nil {
		return nil, err
	}
	return v, nil
}

type buffer struct{ bytes.Buffer }

func (*buffer) Close() error { return nil }

// derive is the one way from the two recorded files to all the others.
func derive(rec *record.Record, recorded []byte, pages Pages) (*verdict.Verdict, map[string][]byte, error) {
	h, err := history.Decode(bytes.NewReader(recorded))
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", history.FileName, err)
	}
	v, r := Decide(rec, h)
	files, err := pages(v, h)
	if err != nil {
		return nil, nil, err
	}
	var judged bytes.Buffer
	files[verdict.FileName], err = encodeVerdict(v)
	err = errors.Join(err, r.Encode(&judged))
	files[results.FileName] = judged.Bytes()
	return v, files, err
}
