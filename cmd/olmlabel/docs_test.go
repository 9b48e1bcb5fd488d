package main

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

func readDocs(t *testing.T, names ...string) (text string) {
	t.Helper()
	for _, name := range names {
		data, err := os.ReadFile(filepath.Join("..", "..", "docs", name))
		testutil.Check(t, err)
		text += string(data)
	}
	return text
}

// anchorOf returns the anchor that GitHub gives a heading.
func anchorOf(heading string) string {
	kept := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading), "")
	return strings.ReplaceAll(kept, " ", "-")
}

// pages returns the README and the manual, by their paths from docs/.
func pages(t *testing.T) testutil.Tree {
	all := testutil.ReadTree(t, filepath.Join("..", "..", "docs"))
	all["../README.md"] = readDocs(t, "../README.md")
	return all
}

func TestEveryLinkOfTheManualLeadsSomewhere(t *testing.T) {
	all := pages(t)
	linked := map[string]bool{"../README.md": true}
	for name, text := range all {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(text, -1) {
			target := name
			if link[1] != "" {
				target = strings.TrimPrefix(path.Join(path.Dir(name), link[1]), "../docs/")
			}
			linked[target] = true
			if _, err := os.Stat(filepath.Join("..", "..", "docs", target)); err != nil {
				t.Errorf("%s: %v", name, err)
			}
			headings := regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(all[target], -1)
			if link[2] != "" && !slices.ContainsFunc(headings, func(h []string) bool { return anchorOf(h[1]) == link[2] }) {
				t.Errorf("%s: %s has no heading #%s", name, target, link[2])
			}
		}
	}
	for name := range all {
		if !linked[name] {
			t.Errorf("no page links to %s", name)
		}
	}
}

func TestEveryRecipeExpandsTheSample(t *testing.T) {
	recipes := regexp.MustCompile("(?s)```yaml\n(formatVersion.*?)```").
		FindAllStringSubmatch(readDocs(t, "author/recipes.md"), -1)
	same(t, "recipes", 4, len(recipes))
	for _, recipe := range recipes {
		dir := testutil.Tree{"c.yaml": recipe[1]}.Write(t, t.TempDir())
		diff := mustRun(t, "expand", "--dry-run", "--config", filepath.Join(dir, "c.yaml"), fixturePath("shop"))
		added := regexp.MustCompile(
			`(?m)^\+ *(eks.amazonaws.com/role-arn|- name: pull-key|operatorframework.io/arch|app.kubernetes.io/name)`)
		if before, _, _ := strings.Cut(diff, "olmlabel.lock.yaml"); !added.MatchString(before) {
			t.Errorf("this recipe adds nothing:\n%s", recipe[1])
		}
	}
}
