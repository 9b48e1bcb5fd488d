package image

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/docker/cli/cli/config"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"

	"github.com/olmlabel/olmlabel/internal/diag"
)

// podmanKeychain reads Podman's credentials, which the library skips as soon as Docker has a config file.
type podmanKeychain struct {
	// defaults picks the usual files, instead of the one that REGISTRY_AUTH_FILE names.
	defaults bool
}

func (k podmanKeychain) files() (out []string) {
	if !k.defaults {
		return []string{os.Getenv("REGISTRY_AUTH_FILE")}
	}
	dirs := []string{os.Getenv("XDG_RUNTIME_DIR"), os.Getenv("XDG_CONFIG_HOME")}
	if home, err := os.UserHomeDir(); err == nil {
		dirs = append(dirs, filepath.Join(home, ".config"))
	}
	for _, dir := range dirs {
		if dir != "" {
			out = append(out, filepath.Join(dir, "containers", "auth.json"))
		}
	}
	return out
}

func (k podmanKeychain) Resolve(target authn.Resource) (authn.Authenticator, error) {
	for _, file := range k.files() {
		data, err := os.ReadFile(file)
		if errors.Is(err, fs.ErrNotExist) || err != nil && k.defaults { // after su, the runtime folder is another user's
			continue
		}
		parsed, parseErr := config.LoadFromReader(bytes.NewReader(data))
		if err := errors.Join(err, parseErr); err != nil {
			return nil, diag.FileError(file, `remove it, and run "podman login" again`, err)
		}
		// Podman keeps credentials for a repository, a part of its path, or the registry.
		for key := target.String(); key != "."; key = path.Dir(key) {
			found, ok := parsed.AuthConfigs[key]
			if rest, onHub := strings.CutPrefix(key, name.DefaultRegistry); onHub && !ok {
				found, ok = parsed.AuthConfigs["docker.io"+rest]
			}
			if ok && found.Username+found.IdentityToken != "" {
				return authn.FromConfig(authn.AuthConfig{Username: found.Username, Password: found.Password, IdentityToken: found.IdentityToken}), nil
			}
		}
	}
	return authn.Anonymous, nil
}
