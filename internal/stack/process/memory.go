package process

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Resident returns the bytes of memory that the groups' scripts and all their descendants hold. It goes by parents,
// since a sandbox starts a session of its own. Where there is no /proc, it returns 0.
func Resident(groups ...*Group) (held int64) {
	const parentField, pagesField = 1, 21 // of stat, after the command's name
	children, pages := map[string][]string{}, map[string]int64{}
	files, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, file := range files {
		data, _ := os.ReadFile(file) // the process may have ended
		if fields := strings.Fields(string(data[bytes.LastIndexByte(data, ')')+1:])); len(fields) > pagesField {
			pid, parent := filepath.Base(filepath.Dir(file)), fields[parentField]
			children[parent] = append(children[parent], pid)
			pages[pid], _ = strconv.ParseInt(fields[pagesField], 10, 64)
		}
	}
	var family []string
	for _, g := range groups {
		family = append(family, strconv.Itoa(g.pid))
	}
	for i := 0; i < len(family); i++ {
		held, family = held+pages[family[i]]*int64(os.Getpagesize()), append(family, children[family[i]]...)
	}
	return held
}
