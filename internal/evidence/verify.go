package evidence

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/crypto/ssh"

	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/verdict"
)

// ErrNotEvidence means that a folder never held a rehearsal's evidence.
var ErrNotEvidence = errors.New("is not a folder of evidence; name the one that `icetrial rehearse --out` wrote")

// Verified is evidence that holds.
type Verified struct {
	Record *record.Record
	// Verdict was reached again, unless it is Outdated.
	Verdict *verdict.Verdict
	// Outdated is set if older rules decided it. The verdict is then the stored one, and approves nothing today.
	Outdated bool
	// Signer is the fingerprint of the key that signed the folder, if any.
	Signer string
	// Trusted is set if that key is one of those that were demanded, and SameVersion if this icetrial made the folder.
	Trusted, SameVersion bool
}

// Verify checks a folder's seal, and that its verdict is what its record and history give. If trusted has keys, one
// must have signed. Another version may word things otherwise, so only the given version's pages must match exactly.
// Evidence under older rules is opened as it was stored.
func Verify(dir string, trusted []ssh.PublicKey, version string, pages Pages) (*Verified, error) {
	signer, err := CheckSeal(dir, trusted)
	if err != nil {
		return nil, err
	}
	if rules := rulesOf(dir); rules > verdict.Rules {
		const format = "%s was decided under rules %d, and this icetrial has rules %d; use a newer icetrial"
		return nil, fmt.Errorf(format, dir, rules, verdict.Rules)
	}
	v := &Verified{Signer: signer, Trusted: len(trusted) > 0}
	stored, err := ReadVerdict(dir)
	switch {
	case err != nil:
	case stored.Rules < verdict.Rules:
		v.Verdict, v.Outdated = stored, true
		v.Record, err = storedRecord(dir, stored)
	default:
		err = v.decideAgain(dir, stored, version, pages)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrBroken, err)
	}
	return v, nil
}

// rulesOf reads only the number of the rules, since the rest of a newer verdict may not decode.
func rulesOf(dir string) int {
	var stored struct {
		Rules int `json:"rules"`
	}
	data, _ := os.ReadFile(filepath.Join(dir, verdict.FileName))
	_ = json.Unmarshal(data, &stored) // ReadVerdict reports a file that is missing or broken
	return stored.Rules
}

// CheckSeal is CheckSigner for a folder that may never have held evidence.
func CheckSeal(dir string, trusted []ssh.PublicKey) (fingerprint string, err error) {
	has := func(name string) bool { return exists(dir, name) }
	if !slices.ContainsFunc([]string{Manifest, record.FileName, verdict.FileName}, has) {
		return "", fmt.Errorf("%s %w", dir, ErrNotEvidence)
	}
	return CheckSigner(dir, trusted)
}

// CheckSigner is Check with a demand: if trusted has keys, one of them must have signed.
func CheckSigner(dir string, trusted []ssh.PublicKey) (fingerprint string, err error) {
	signer, err := Check(dir)
	if signer != nil {
		fingerprint = ssh.FingerprintSHA256(signer)
	}
	switch signed := func(key ssh.PublicKey) bool { return ssh.FingerprintSHA256(key) == fingerprint }; {
	case err != nil || len(trusted) == 0:
	case signer == nil:
		err = fmt.Errorf("%w: it is not signed", ErrBroken)
	case !slices.ContainsFunc(trusted, signed):
		err = fmt.Errorf("%w: it is signed by %s, which is not among the trusted keys", ErrBroken, fingerprint)
	}
	return fingerprint, err
}

// derive decides the folder again, and returns the files that follow from its record.
func (v *Verified) derive(dir string, stored *verdict.Verdict, pages Pages) (files map[string][]byte, err error) {
	if exists(dir, partsFolder) && !exists(dir, record.FileName) {
		v.Record, v.Verdict, files, err = deriveJoined(Parts(dir), stored.Folder, pages)
		return files, err
	}
	if v.Record, err = readRecord(dir); err != nil {
		return nil, err
	}
	recorded, err := os.ReadFile(filepath.Join(dir, history.FileName))
	if err != nil {
		return nil, err
	}
	v.Verdict, files, err = derive(v.Record, recorded, pages)
	return files, err
}

func (v *Verified) decideAgain(dir string, stored *verdict.Verdict, version string, pages Pages) error {
	files, err := v.derive(dir, stored, pages)
	if err != nil {
		return err
	}
	differs := func(name string) error {
		return fmt.Errorf("%s is not what the history gives, whose verdict is %s", name, v.Verdict.Verdict.Label())
	}
	if !slices.Equal(answers(stored), answers(v.Verdict)) {
		return differs(verdict.FileName)
	}
	summary, _ := os.ReadFile(filepath.Join(dir, SummaryFile))
	title, _, _ := bytes.Cut(summary, []byte("\n"))
	if !bytes.HasSuffix(title, []byte(": "+v.Verdict.Verdict.Label())) {
		return differs(SummaryFile)
	}
	v.SameVersion = v.Verdict.Icetrial == version
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if data, _ := os.ReadFile(filepath.Join(dir, name)); v.SameVersion && !bytes.Equal(data, files[name]) {
			return differs(name)
		}
	}
	return nil
}

// answers lists what a verdict decides, apart from how it is worded.
func answers(v *verdict.Verdict) []string {
	all := []string{fmt.Sprint(v.Verdict, v.Run, v.Icetrial, v.Needs, v.Engines, v.Waivers)}
	for _, c := range v.Conditions {
		all = append(all, fmt.Sprintln(c.ID, c.Consumer))
	}
	for _, t := range v.Tables {
		all = append(all, fmt.Sprintln(t.Name, t.UUID, t.Snapshot, t.Verdict))
		for _, c := range t.Consumers {
			all = append(all, fmt.Sprintln(c.Name, c.Engine, c.Does, c.Verdict))
		}
		for _, c := range t.Claims {
			all = append(all, fmt.Sprintln(c.ID, c.Status))
		}
	}
	return all
}
