package html

import (
	"fmt"
	"html/template"
	"slices"
	"strings"
)

// term is a word that the pages use. A page must explain itself with no network, so it carries these from
// docs/glossary.md, and a test keeps them there.
type term struct{ Word, Meaning string }

var terms = []term{
	{"Scenario", "A list of steps to try on one table. It names roles, such as writer, in place of engines."},
	{"Case", "A scenario with an engine in each role."},
	{"Cell", "One engine doing one step of one case."},
	{"Finding", "The failing cells of a run that have one cause."},
	{
		"Fault",
		"A bug or a missing feature of an engine. A known one is listed with icetrial, and a silent one raises no error.",
	},
	{"Remedy", "A way around a fault that has been tested."},
	{"v2 control", "The same steps on a table that stays at v2, which shows whether the upgrade is the cause."},
}

// ID is the term's place in the page.
func (t term) ID() string { return "term-" + strings.ReplaceAll(strings.ToLower(t.Word), " ", "-") }

// termLink links a word, or a label that stands for it, to the page's glossary.
func termLink(word string, label ...string) (template.HTML, error) {
	i := slices.IndexFunc(terms, func(t term) bool { return t.Word == word })
	if i < 0 {
		return "", fmt.Errorf("the glossary lacks %q", word)
	}
	escape := template.HTMLEscapeString
	link := fmt.Sprintf(`<a class="term" href="#to=%s" title="%s">%s</a>`,
		terms[i].ID(), escape(terms[i].Meaning), escape(append(label, word)[0]))
	return template.HTML(link), nil //nolint:gosec // every part is escaped
}

// labelTerms gives the word behind each label of a fact.
var labelTerms = map[string]string{
	"on v2":     "v2 control",
	"remedy":    "Remedy",
	"no remedy": "Remedy",
	"seen in":   "Cell",
	"where":     "Scenario",
	"known as":  "Fault",
}

func labelLink(label string) (template.HTML, error) {
	if labelTerms[label] == "" {
		return template.HTML(template.HTMLEscapeString(label)), nil //nolint:gosec // it is escaped
	}
	return termLink(labelTerms[label], label)
}

// labelIDs gives the page's script the place of each label's term.
func labelIDs() map[string]string {
	ids := map[string]string{}
	for label, word := range labelTerms {
		ids[label] = term{Word: word}.ID()
	}
	return ids
}
