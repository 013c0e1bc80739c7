// Package fileformat holds what the files that icetrial stores have in common: a format number, and a write that
// is never torn.
package fileformat

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Check says whether a stored file can be used, given the format number and the error that decoding it gave. The
// number comes first, since a newer format may not decode at all. kind is a noun such as "a results file".
func Check(name, kind string, found, newest int, decodeErr error) error {
	switch {
	case found > newest:
		return fmt.Errorf("%s has format %d, and this icetrial reads up to %d; use a newer icetrial",
			name, found, newest)
	case decodeErr != nil:
		return fmt.Errorf("%s is not %s: %w", name, kind, decodeErr)
	case found < 1:
		return fmt.Errorf("%s is not %s: it has no format", name, kind)
	}
	return nil
}

// Write makes a file, and its folder, from what encode writes. A failure leaves any earlier file whole.
func Write(path string, mode fs.FileMode, encode func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	// Two programs may write one file at once.
	partial := fmt.Sprintf("%s.%.8s.partial", path, rand.Text())
	file, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	if err := errors.Join(encode(out), out.Flush(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(partial))
	}
	return os.Rename(partial, path)
}

// Content returns the encoder, for Write, of content that is at hand.
func Content[T string | []byte](content T) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write([]byte(content))
		return err
	}
}
