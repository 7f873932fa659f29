package repocheck_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	repository = os.DirFS("../../..")

	goBlock     = regexp.MustCompile("(?s)```go\n(.*?)```")
	link        = regexp.MustCompile(`\]\(([^):#]*)(#[^)]*)?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor = regexp.MustCompile(`[^\w -]`)

	// liveName matches a live test, and captures its question, or matches a setting that such a test reads.
	liveName = regexp.MustCompile(`(?m)^func TestLive(\w+)|"(AWSTEADY_LIVE_\w+)"`)
)

// files returns the content of every file with the extension, by path.
func files(t *testing.T, extension string) map[string]string {
	t.Helper()
	found := map[string]string{}
	require.NoError(t, fs.WalkDir(repository, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name()[0] == '.' || entry.Name() == "testdata"):
			return fs.SkipDir // The go command compiles nothing there.
		case path.Ext(name) != extension:
			return nil
		}
		content, err := fs.ReadFile(repository, name)
		found[name] = strings.ReplaceAll(string(content), "\r\n", "\n")
		return err
	}))
	require.NotEmpty(t, found)
	return found
}

// flush returns code without its indentation, alignment and blank lines.
func flush(code string) string {
	var lines strings.Builder
	for line := range strings.Lines(code) {
		if words := strings.Fields(line); len(words) > 0 {
			lines.WriteString("\n" + strings.Join(words, " "))
		}
	}
	return lines.String() + "\n"
}

func TestEverySnippetIsCompiledCode(t *testing.T) {
	var sources []string
	for _, source := range files(t, ".go") {
		sources = append(sources, flush(source))
	}
	snippets := 0
	for page, text := range files(t, ".md") {
		for _, block := range goBlock.FindAllStringSubmatch(text, -1) {
			snippets++
			snippet := flush(block[1])
			compiled := slices.ContainsFunc(sources, func(source string) bool { return strings.Contains(source, snippet) })
			assert.True(t, compiled, "%s: no Go file has these lines:\n%s", page, block[1])
		}
	}
	assert.Positive(t, snippets)
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	pages := files(t, ".md")
	for page, text := range pages {
		for _, match := range link.FindAllStringSubmatch(goBlock.ReplaceAllString(text, ""), -1) {
			target, anchor := page, match[2]
			if match[1] != "" {
				target = path.Join(path.Dir(page), match[1])
			}
			_, err := fs.Stat(repository, target)
			assert.NoError(t, err, page)
			if anchor != "" {
				assert.Contains(t, anchors(pages[target]), anchor, "%s links to %s", page, target)
			}
		}
	}
}

// anchors returns those that GitHub makes of a page's headings.
func anchors(text string) (found []string) {
	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		found = append(found, "#"+strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return found
}

func TestTheManualListsEveryLiveQuestionAndSetting(t *testing.T) {
	page, names := files(t, ".md")["docs/aws-behaviour.md"], 0
	for file, source := range files(t, ".go") {
		for _, match := range liveName.FindAllStringSubmatch(source, -1) {
			names++
			name := match[1] + match[2]
			listed := strings.Contains(page, "`"+name+"`")
			assert.True(t, listed, "docs/aws-behaviour.md lacks %s, of %s", name, file)
		}
	}
	assert.Positive(t, names)
}
