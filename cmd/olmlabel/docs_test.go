package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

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

func TestEveryCommandHasAnExampleAndIsDocumented(t *testing.T) {
	reference := readDocs(t, "commands.md")
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if cmd.Parent() == cmd.Root() && !strings.Contains(reference, "`--"+f.Name) {
				t.Errorf("docs/commands.md lacks --%s of %s", f.Name, cmd.Name())
			}
		})
		for _, child := range cmd.Commands() {
			visit(child)
		}
	}
	visit(rootCommand())
}

func TestEveryRecipeExpandsTheSample(t *testing.T) {
	recipes := regexp.MustCompile("(?s)```yaml\n(formatVersion.*?)```").
		FindAllStringSubmatch(readDocs(t, "recipes.md"), -1)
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
