// Package progress shows the state of several things at once: as lines that are
// redrawn on a terminal, and as a plain line for each change anywhere else.
package progress

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"
)

// Board is a set of named lines. Its methods may be called concurrently.
type Board struct {
	out io.Writer
	// size is nil unless out is a terminal.
	size   func() (width, height int)
	colour bool
	began  time.Time

	mu    sync.Mutex
	lines []line
	// drawn counts the lines that the next drawing overwrites.
	drawn  int
	closed bool
	// printed is when the last plain line was, and latest is the line that changed last.
	printed time.Time
	latest  int
}

type line struct {
	name, text string
	// took is zero until the line is done.
	took time.Duration
}

// silence is the longest that a log goes without a line while something is under way.
const silence = 9 * time.Second

// New returns a board on out. Close it before writing anything else there.
func New(out io.Writer) *Board {
	b := &Board{out: out, began: time.Now()}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		b.colour = os.Getenv("NO_COLOR") == ""
		b.size = func() (int, int) {
			if width, height, err := term.GetSize(int(file.Fd())); err == nil && width > 0 && height > 0 {
				return width, height
			}
			return 80, 24
		}
	}
	go func() {
		for open := true; open; open = b.tick() {
			time.Sleep(200 * time.Millisecond)
		}
	}()
	return b
}

// Set changes a line, or adds it.
func (b *Board) Set(name, text string, done bool) { b.change(name, text, done, true) }

// Update is Set for frequent changes. A log gets a line's first and last, and between them one after each silence.
func (b *Board) Update(name, text string, done bool) { b.change(name, text, done, done) }

func (b *Board) change(name, text string, done, logged bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return
	}
	now := line{name: name, text: text}
	if done {
		now.took = time.Since(b.began)
	}
	if b.latest = slices.IndexFunc(b.lines, func(l line) bool { return l.name == name }); b.latest >= 0 {
		b.lines[b.latest] = now
	} else {
		b.latest, b.lines, logged = len(b.lines), append(b.lines, now), true
	}
	if b.size == nil && logged {
		b.print(now)
	}
}

// Note prints a line that stays, above those that are redrawn.
func (b *Board) Note(text string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.drawn > 0 {
		_, _ = fmt.Fprintf(b.out, "\r\x1b[%dA\x1b[J", b.drawn)
	}
	b.drawn = 0
	_, _ = fmt.Fprintf(b.out, "%5s %s\n", seconds(time.Since(b.began)), text)
}

func (b *Board) print(l line) {
	b.printed = time.Now()
	_, _ = fmt.Fprintf(b.out, "%5s %s: %s\n", seconds(time.Since(b.began)), l.name, l.text)
}

// Close draws the board for the last time.
func (b *Board) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.size != nil && !b.closed {
		b.draw()
	}
	b.closed = true
}

func (b *Board) tick() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.closed:
	case b.size != nil:
		b.draw()
	case len(b.lines) > 0 && time.Since(b.printed) > silence:
		shown := b.latest
		open := slices.IndexFunc(b.lines, func(l line) bool { return l.took == 0 })
		if open >= 0 &&
			b.lines[shown].took != 0 {
			shown = open
		}
		b.print(b.lines[shown])
	}
	return !b.closed
}

func (b *Board) draw() {
	var frame strings.Builder
	if b.drawn > 0 {
		fmt.Fprintf(&frame, "\r\x1b[%dA", b.drawn)
	}
	// A line that wrapped or scrolled away could not be overwritten.
	width, height := b.size()
	shown := b.lines[:min(len(b.lines), height-1)]
	nameWidth := 0
	for _, l := range shown {
		nameWidth = max(nameWidth, len(l.name))
	}
	for _, l := range shown {
		mark, took := "✓", l.took
		switch {
		case took == 0:
			took = time.Since(b.began)
			mark = string(`|/-\`[took/(200*time.Millisecond)%4])
		case b.colour:
			mark = "\x1b[32m✓\x1b[0m"
		}
		fmt.Fprintf(&frame, "%s %.*s\x1b[K\n", mark, max(0, width-3),
			fmt.Sprintf("%-*s %5s  %s", nameWidth, l.name, seconds(took), l.text))
	}
	b.drawn = len(shown)
	_, _ = io.WriteString(b.out, frame.String())
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.0fs", d.Seconds()) }
