package sqljob

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

// token is a word, a quoted name, a string, a hint or one other character.
type token struct {
	text string
	// space is what stood before it: nothing, a space or a line break. Comments are dropped.
	space string
	line  int
}

const (
	comment  = `--[^\n\r]*|/\*(?s:.*?)\*/`
	quoted   = `(?:'[^']*')+|(?:"[^"]*")+|` + "(?:`[^`]*`)+"
	variable = `\$\{\s*([\w.:-]+)\s*\}|\{\{\s*([\w.:-]+)\s*\}\}`
)

var (
	variables = regexp.MustCompile(variable)
	passages  = regexp.MustCompile(comment + "|" + quoted + "|" + variable)
	tokens    = regexp.MustCompile(`\s+|` + comment + "|" + quoted + `|[\pL\pN_]+|/\*|(?s:.)`)
	lineBreak = regexp.MustCompile(`\r\n?|\n`)
	plainHint = regexp.MustCompile(`^/\*\+[\w\s(),.]*\*/$`)
	plainName = regexp.MustCompile("^`(?:-?[\\pL\\pN_ .])+`$")
	// escapedQuote finds a quote after an odd number of backslashes.
	escapedQuote = regexp.MustCompile(`(?:^|[^\\])(?:\\\\)*\\['"]`)
)

// substitute fills in ${NAME} and {{ NAME }}. Between quotes a value stays text; elsewhere it is SQL, and is checked as
// such.
func substitute(text string, vars map[string]string) (_ string, err error) {
	return passages.ReplaceAllStringFunc(text, func(passage string) string {
		if isComment(passage) {
			return passage
		}
		return variables.ReplaceAllStringFunc(passage, func(use string) string {
			match := variables.FindStringSubmatch(use)
			name := match[1] + match[2]
			value, given := vars[name]
			switch quote := passage[:1]; {
			case !given:
				err = errors.Join(err, fmt.Errorf("the variable %s has no value in the consumer's vars", name))
			case strings.Contains(value, `\`):
				err = errors.Join(
					err,
					fmt.Errorf("the variable %s holds a backslash, which engines read in different ways", name),
				)
			case use != passage:
				value = strings.ReplaceAll(value, quote, quote+quote)
			}
			return value
		})
	}), err
}

func isComment(text string) bool {
	return strings.HasPrefix(text, "--") || strings.HasPrefix(text, "/*")
}

// split returns the tokens of each statement. It refuses the quoting that engines read in different ways,
// since one of them might find a statement where we see only text.
func split(text string) (statements [][]token, err error) {
	var current []token
	space, line := "", 1
	for _, piece := range append(tokens.FindAllString(text, -1), ";") {
		t := token{text: piece, space: space, line: line}
		line += len(lineBreak.FindAllString(piece, -1))
		switch first := piece[0]; {
		case piece == "/*", strings.Contains("'\"`", piece):
			return nil, t.errorf("%s is never closed", piece)
		case strings.HasPrefix(piece, "/*") && strings.Contains(piece[2:], "/*"):
			return nil, t.errorf("engines differ on a comment inside a comment")
		case strings.TrimSpace(piece) == "", isComment(piece) && !plainHint.MatchString(piece):
			if space != "\n" {
				space = " "
			}
			if line > t.line {
				space = "\n"
			}
			continue
		case !utf8.ValidString(piece), strings.Contains(piece, "\x00"):
			return nil, t.errorf("the file is not UTF-8, nor UTF-16 with a byte order mark; save it as UTF-8")
		case (first == '\'' || first == '"') && escapedQuote.MatchString(piece):
			return nil, t.errorf("engines differ on a backslash before a quote; write the quote twice")
		case first == '`' && !plainName.MatchString(piece):
			return nil, t.errorf(
				"a name in backticks may hold only letters, digits, spaces, dots, hyphens and underscores",
			)
		case piece == "$", piece == "#", piece == `\`:
			return nil, t.errorf("%s is not supported outside quotes; write a variable as ${NAME} or {{ NAME }}", piece)
		case piece != ";":
			current = append(current, t)
		case len(current) > 0:
			statements, current = append(statements, current), nil
		}
		space = ""
	}
	return statements, nil
}

func (t token) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %s", t.line, fmt.Sprintf(format, args...))
}

// is reports whether the token is one of the words or signs, which are in upper case and separated by spaces.
func (t token) is(words string) bool {
	return t.text != "" && strings.Contains(" "+words+" ", " "+strings.ToUpper(t.text)+" ")
}

var word = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)

// name returns the identifier that the token stands for, in lower case, or "".
func (t token) name() string {
	switch {
	case word.MatchString(t.text):
		return strings.ToLower(t.text)
	case strings.HasPrefix(t.text, `"`), strings.HasPrefix(t.text, "`"):
		return strings.ToLower(t.text[1 : len(t.text)-1])
	}
	return ""
}
