// Package confirm checks the real tables after the real upgrade against the evidence that approved it.
// It only reads the source, and leaves the evidence as it is. docs/lake.md describes it.
package confirm

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/sync/errgroup"

	"github.com/icetrial/icetrial/engines"
	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/fileformat"
	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/rehearsal"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/rehearsal/source"
	"github.com/icetrial/icetrial/internal/results"
)

// Format is the version of confirmation.json.
const Format = 1

// FileName is the record in a confirmation's folder.
const FileName = "confirmation.json"

// Answer is the result of one check, of one table, or of all.
type Answer string

// The answers.
const (
	Holds      Answer = "as-rehearsed"
	Fails      Answer = "not-as-rehearsed"
	CannotTell Answer = "cannot-tell"
	// Unseen is for a check that no table's metadata could ever settle. It is shown, and decides nothing.
	Unseen Answer = "not-visible"
)

// Label spells the answer for people.
func (a Answer) Label() string {
	return map[Answer]string{Holds: "AS REHEARSED", Fails: "NOT AS REHEARSED", CannotTell: "CANNOT TELL", Unseen: "NOT VISIBLE"}[a]
}

// Status is the exit status that the answer earns.
func (a Answer) Status() int {
	return map[Answer]int{Fails: results.StatusFindings, CannotTell: results.StatusCannotSay}[a]
}

func worse(a, b Answer) Answer {
	order := []Answer{Unseen, Holds, CannotTell, Fails}
	return order[max(slices.Index(order, a), slices.Index(order, b))]
}

// Confirmation is the sealed record. It holds no value of a table, and no path of a data file.
type Confirmation struct {
	Format   int       `json:"format"`
	Answer   Answer    `json:"answer"`
	Made     time.Time `json:"made"`
	Icetrial string    `json:"icetrial"`
	// Rehearsal is the id of its run, and Evidence the SHA-256 of its manifest.
	Rehearsal string  `json:"rehearsal"`
	Evidence  string  `json:"evidence"`
	Tables    []Table `json:"tables"`
}

// Only leaves the tables that keep accepts, and answers for those.
func (c *Confirmation) Only(keep func(table string) bool) {
	c.Tables = slices.DeleteFunc(c.Tables, func(t Table) bool { return !keep(t.Name) })
	c.Answer = Unseen
	for _, t := range c.Tables {
		c.Answer = worse(c.Answer, t.Answer)
	}
	if c.Answer == Unseen {
		c.Answer = CannotTell
	}
}

// Table holds the checks of one table.
type Table struct {
	Name     string  `json:"name"`
	Answer   Answer  `json:"answer"`
	Metadata string  `json:"metadata,omitempty"`
	Checks   []Check `json:"checks"`
}

// Check is one question and its answer.
type Check struct {
	ID     string `json:"id"`
	Answer Answer `json:"answer"`
	Text   string `json:"text"`
}

// Request is a confirmation as the user asks for it.
type Request struct {
	// Evidence and Out are folders, and Inventory and Sign are files.
	Evidence, Inventory, Out, Sign string
	// Tables, if it has any, limits the check to those of the evidence that it names.
	Tables []string
	// Deep reads the data that the commits since the upgrade touched.
	Deep        bool
	EnginesDirs []string
	Version     string
}

// Do checks the tables of verified evidence, and seals the record in Out, which it names if it is empty.
func (q *Request) Do(ctx context.Context, approved *evidence.Verified) (*Confirmation, error) {
	c := &Confirmation{
		Format:    Format,
		Made:      time.Now().UTC().Truncate(time.Second),
		Icetrial:  q.Version,
		Rehearsal: approved.Verdict.Run,
	}
	checks, signer, err := q.prepare(c, approved)
	if err != nil {
		return nil, pipeline.BadInput(err)
	}
	defer checks[0].source.Close()
	var group errgroup.Group
	group.SetLimit(rehearsal.TablesAtOnce)
	for _, check := range checks {
		group.Go(func() error { check.run(ctx); return ctx.Err() })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for _, check := range checks {
		c.Tables, c.Answer = append(c.Tables, check.Table), worse(c.Answer, check.Answer)
	}
	data, _ := json.MarshalIndent(c, "", " ") // plain data
	if err := os.MkdirAll(q.Out, 0o755); err != nil {
		return nil, err
	}
	return c, evidence.Seal(q.Out, map[string][]byte{FileName: append(data, '\n')}, signer)
}

func (q *Request) prepare(
	c *Confirmation,
	approved *evidence.Verified,
) (checks []*tableCheck, signer ssh.Signer, err error) {
	manifest, manifestErr := os.ReadFile(filepath.Join(q.Evidence, evidence.Manifest))
	registry, registryErr := engines.Load(q.EnginesDirs...)
	inv, err := inventory.LoadSource(q.Inventory)
	if err = errors.Join(manifestErr, registryErr, err, q.chooseFolder(c.Made)); err == nil && q.Sign != "" {
		signer, err = evidence.LoadSigner(q.Sign)
	}
	if err != nil {
		return nil, nil, err
	}
	c.Evidence = fmt.Sprintf("%x", sha256.Sum256(manifest))
	tables, err := approvalsOf(approved)
	if err != nil {
		return nil, nil, err
	}
	for _, entry := range q.Tables {
		if !slices.ContainsFunc(tables, func(a approval) bool { return inventory.Matches(entry, a.name) }) {
			return nil, nil, fmt.Errorf("the evidence has no table %s", entry)
		}
	}
	src, err := source.Open(inv.Source)
	for _, a := range tables {
		if (inventory.Consumer{Tables: q.Tables}).Uses(a.name) {
			checks = append(checks, &tableCheck{
				Table: Table{Name: a.name}, source: src, engines: registry.All(), deep: q.Deep, approved: a,
				beginnings: map[int64]time.Time{},
			})
		}
	}
	return checks, signer, err
}

// chooseFolder keeps the record out of the evidence, whose seal it would break, and off any earlier record.
func (q *Request) chooseFolder(now time.Time) error {
	sealed, err := filepath.Abs(q.Evidence)
	if err != nil {
		return err
	}
	if q.Out == "" {
		beside := filepath.Join(q.Evidence, "..", filepath.Base(sealed)) + now.Format("-confirmed-20060102-150405")
		q.Out = beside
		for n := 2; exists(q.Out); n++ {
			q.Out = fmt.Sprint(beside, "-", n)
		}
	}
	out, err := filepath.Abs(q.Out)
	if inside, relErr := filepath.Rel(sealed, out); relErr == nil && filepath.IsLocal(inside) {
		return errors.New("--out must lie outside the evidence, which stays as it was sealed")
	}
	if entries, _ := os.ReadDir(q.Out); len(entries) > 0 {
		return fmt.Errorf("%s is not empty, and a confirmation needs a folder of its own", q.Out)
	}
	return err
}

func exists(path string) bool { _, err := os.Stat(path); return err == nil }

// IsFolder reports whether a folder holds a confirmation.
func IsFolder(dir string) bool { return exists(filepath.Join(dir, FileName)) }

// Verify checks the seal of a confirmation, and returns it with the fingerprint of the key that signed it, if any.
func Verify(dir string, trusted []ssh.PublicKey) (*Confirmation, string, error) {
	signer, err := evidence.CheckSigner(dir, trusted)
	if err != nil {
		return nil, "", err
	}
	c, path := &Confirmation{}, filepath.Join(dir, FileName)
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, c)
	}
	return c, signer, fileformat.Check(path, "a confirmation", c.Format, Format, err)
}
