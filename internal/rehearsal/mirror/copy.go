package mirror

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"

	"github.com/icetrial/icetrial/internal/fingerprint"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/lake"
)

// Target is the run's private store.
type Target interface {
	lake.Store
	// Write stores a file, and makes its bucket if need be.
	Write(ctx context.Context, uri string, data io.Reader, size int64) error
	// RemoveAll deletes every file whose URI starts with prefix.
	RemoveAll(ctx context.Context, prefix string) error
}

// Proof is what was compared between the source and the copy.
type Proof struct {
	// Objects were each read back, and have the SHA-256 of the source's bytes. Digest covers their names and hashes,
	// with the run's salt.
	Objects int    `json:"objects"`
	Digest  string `json:"digest"`
	// Rows are the live rows of the copied files, with their ids, which the reference reader found equal in both.
	Rows history.Witness `json:"rows"`
}

// Copy is a table in the private store.
type Copy struct {
	Table *lake.Table
	Files []File
	// Large is set when Files holds only an excerpt.
	Large bool

	target Target
	// folder holds a backup of each file. No table names it.
	folder string
	hashes map[string]string
	// checked holds the version of each file that was found to have its hash.
	checked sync.Map
}

// ErrDiffers means that the copy could not be shown to equal the source.
var ErrDiffers = errors.New("the copy differs from the source")

// Copy makes the copy and proves it. It may keep files of its own in folder.
func (p *Plan) Copy(ctx context.Context, target Target, folder, salt string) (*Copy, error) {
	c, err := p.place(ctx, target, folder)
	if err != nil {
		return nil, err
	}
	c.Large = p.Large()
	p.tell("comparing the copy's rows with the source's")
	if p.Proof, err = p.prove(ctx, c, salt); err != nil {
		return nil, err
	}
	return c, c.readFiles(ctx)
}

// place puts the table's files in the target.
func (p *Plan) place(ctx context.Context, target Target, folder string) (*Copy, error) {
	location, made, err := p.derive(ctx, folder+"/metadata")
	if err != nil {
		return nil, err
	}
	// origins gives the source's URI of each file that is copied as it is.
	origins := map[string]string{}
	for uri := range p.files {
		origins[uri] = uri
	}
	if made == nil {
		origins[location] = location
	}
	if p.Relocated {
		if origins, made, err = p.relocate(ctx, location, folder, made); err != nil {
			return nil, err
		}
	}
	uris := slices.AppendSeq(slices.Collect(maps.Keys(origins)), maps.Keys(made))
	c := &Copy{target: target, folder: folder, hashes: map[string]string{}}
	var mu sync.Mutex
	var copied atomic.Int64
	err = each(ctx, uris, func(ctx context.Context, uri string) error {
		var hash string
		var err error
		if data, ours := made[uri]; ours {
			hash = fmt.Sprintf("%x", sha256.Sum256(data))
			err = target.Write(ctx, c.backup(uri), bytes.NewReader(data), int64(len(data)))
		} else {
			hash, err = transfer(ctx, p.store, origins[uri], func(data io.Reader, size int64) error {
				return target.Write(ctx, c.backup(uri), counted{data, &copied, p}, size)
			})
		}
		if needed, listed := p.files[origins[uri]]; errors.Is(err, fs.ErrNotExist) && listed && !needed {
			return nil // the source lacks it too
		} else if errors.Is(err, fs.ErrNotExist) {
			return &lake.FileError{URI: origins[uri], Err: err}
		}
		mu.Lock()
		defer mu.Unlock()
		c.hashes[uri] = hash
		return err
	})
	if err == nil {
		err = c.Restore(ctx)
	}
	if err == nil {
		c.Table, err = lake.Load(ctx, target, location)
	}
	return c, err
}

// counted tells how much has been read.
type counted struct {
	io.Reader
	total *atomic.Int64
	plan  *Plan
}

func (c counted) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	// The metadata is not counted in the plan's bytes.
	all := c.plan.Bytes()
	done := min(c.total.Add(int64(n)), all)
	c.plan.tell(fmt.Sprintf("copying, %s of %s", humanize.Bytes(uint64(done)), humanize.Bytes(uint64(all))))
	return n, err
}

func (p *Plan) tell(text string) {
	if p.Progress != nil {
		p.Progress(text)
	}
}

// Remove takes the table's own files out of the target. Those in the copy's folder are the caller's to remove.
func (c *Copy) Remove(ctx context.Context) error {
	return each(ctx, slices.Collect(maps.Keys(c.hashes)), c.target.RemoveAll)
}

func (c *Copy) backup(uri string) string {
	return fmt.Sprintf("%s/backup/%x", c.folder, sha256.Sum256([]byte(uri)))
}

// Restore puts back each file that is missing or changed, and checks them all. It never goes back to the source.
func (c *Copy) Restore(ctx context.Context) error {
	return each(ctx, slices.Collect(maps.Keys(c.hashes)), func(ctx context.Context, uri string) error {
		err := c.check(ctx, uri)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, ErrDiffers) {
			_, err = transfer(ctx, c.target, c.backup(uri), func(data io.Reader, size int64) error {
				return c.target.Write(ctx, uri, data, size)
			})
			if err == nil {
				err = c.check(ctx, uri)
			}
		}
		return err
	})
}

func (c *Copy) check(ctx context.Context, uri string) error {
	info, err := c.target.Stat(ctx, uri)
	if known, _ := c.checked.Load(uri); err != nil || known == info {
		return err
	}
	hash, err := transfer(ctx, c.target, uri, func(data io.Reader, _ int64) error {
		_, err := io.Copy(io.Discard, data)
		return err
	})
	switch {
	case err != nil:
		return err
	case hash != c.hashes[uri]:
		return fmt.Errorf("%w: %s has other bytes", ErrDiffers, uri)
	}
	c.checked.Store(uri, info)
	return nil
}

// prove reads the chosen files as the source's metadata has them, and then the copy as a whole table.
func (p *Plan) prove(ctx context.Context, c *Copy, salt string) (*Proof, error) {
	// Files that kept their paths are known by now to have the source's bytes, so they need be decoded only once.
	r := p.table.On(c.target).Reader()
	if p.Relocated {
		r = p.table.On(p.store).Reader()
	}
	var want fingerprint.Digest
	view := lake.View{Fields: p.table.CurrentSchema().Fields, Lineage: true}
	for _, task := range p.tasks {
		err := r.Sums(ctx, task, view, fingerprint.Exact, func(record *lake.Record) error {
			if record.Hidden == lake.Visible {
				want.Add(record.Identity())
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	got, err := c.Table.Digest(ctx, lake.ScanOptions{Lineage: true})
	switch {
	case damaged(err):
		return nil, fmt.Errorf("%w: %s", ErrDiffers, err.Error())
	case err != nil:
		return nil, err
	case got != want:
		return nil, fmt.Errorf("%w: it holds %d rows, which are not the source's %d", ErrDiffers, got.Count, want.Count)
	}
	proof := &Proof{Objects: len(c.hashes), Rows: history.Witness{Count: want.Count, Digest: want.Hex(salt)}}
	all := sha256.New()
	for _, uri := range slices.Sorted(maps.Keys(c.hashes)) {
		_, _ = fmt.Fprintln(all, salt, c.hashes[uri], uri)
	}
	proof.Digest = fmt.Sprintf("%x", all.Sum(nil))
	return proof, nil
}

// chunk is how much of a large file one request fetches.
const chunk = 8 << 20

// transfer has consume read a whole file, and returns its SHA-256.
func transfer(
	ctx context.Context, from lake.Store, uri string, consume func(data io.Reader, size int64) error,
) (string, error) {
	f, err := from.Open(ctx, uri)
	if err != nil {
		return "", err
	}
	defer func() { _ = f.Close() }()
	hash, size := sha256.New(), f.Info().Size
	data := io.TeeReader(bufio.NewReaderSize(io.NewSectionReader(f, 0, size), int(min(size, chunk))), hash)
	err = consume(data, size)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}

func each(ctx context.Context, uris []string, do func(context.Context, string) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(6)
	for _, uri := range uris {
		group.Go(func() error { return do(ctx, uri) })
	}
	return group.Wait()
}
