package check

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

var dockerfileLabel = regexp.MustCompile(
	`["']?(operators\.operatorframework\.io\.[\w.]+|com\.redhat\.openshift\.versions)["']?=("[^"]*"|'[^']*'|[^\s\\]*)`)

// checkDockerfile compares the image's labels with the annotations. Some tools read the one, and some the other.
func (c *checker) checkDockerfile() {
	if c.Dir == "" || c.Annotations == nil {
		return
	}
	for _, name := range []string{"bundle.Dockerfile", "Dockerfile", "../bundle.Dockerfile"} {
		file := filepath.Join(c.Dir, name)
		data, _ := tree.ReadInputFile(file) // most are not there
		if path.Dir(name) == "." || c.isCopiedBy(data) {
			c.compareDockerfile(file, string(data))
		}
	}
}

// isCopiedBy tells the bundle's own Dockerfile from that of another in the same folder.
func (c *checker) isCopiedBy(dockerfile []byte) bool {
	return len(dockerfile) > 0 &&
		bytes.Contains(dockerfile, []byte(" "+filepath.Base(tree.RealPath(c.Dir))+"/"+tree.Manifests))
}

// compareDockerfile makes one finding of all the labels that differ.
func (c *checker) compareDockerfile(file, text string) {
	var differences []string
	pos := diag.Pos{File: file}
	for i, line := range strings.Split(text, "\n") {
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		for _, match := range dockerfileLabel.FindAllStringSubmatch(line, -1) {
			key := match[1]
			value := strings.Trim(match[2], `"'`)
			annotated, has := c.Annotations[key]
			if has && annotated != value && !strings.Contains(value, "$") && !isReadOnlyFromAnnotations(key) {
				pos.Line = cmp.Or(pos.Line, i+1)
				differences = append(differences,
					fmt.Sprintf("%s is %q here, and %q in the bundle's annotations", key, value, annotated))
			}
		}
	}
	if len(differences) > 0 {
		c.found.Addf(diag.DockerfileDiffers, pos, "make the two agree", "%s", strings.Join(differences, "; "))
	}
}

// isReadOnlyFromAnnotations holds for the labels that neither opm nor OLM takes from an image.
func isReadOnlyFromAnnotations(key string) bool {
	return slices.ContainsFunc([]string{".bundle.channel", ".metrics.", ".test."}, func(part string) bool {
		return strings.Contains(key, part)
	})
}
