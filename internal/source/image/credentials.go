package image

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	podmanauth "go.podman.io/image/v5/pkg/docker/config"
	podmantypes "go.podman.io/image/v5/types"

	"github.com/olmlabel/olmlabel/internal/finding"
)

// keychain has opm's order. Docker's own comes between, because containers/image knows no credsStore.
func keychain() authn.Keychain {
	var chain []authn.Keychain
	if file := os.Getenv("REGISTRY_AUTH_FILE"); file != "" {
		chain = append(chain, podmanKeychain{file, true})
	}
	chain = append(chain, authn.DefaultKeychain, podmanKeychain{})
	if home, err := os.UserHomeDir(); err == nil { // the usual places end at one that cannot be read
		chain = append(chain, podmanKeychain{file: filepath.Join(home, ".config", "containers", "auth.json")})
	}
	return authn.NewMultiKeychain(chain...)
}

// podmanKeychain reads one file, or without one all the usual places.
type podmanKeychain struct {
	file  string
	named bool
}

func (k podmanKeychain) Resolve(target authn.Resource) (authn.Authenticator, error) {
	key := target.String()
	if rest, onHub := strings.CutPrefix(key, name.DefaultRegistry); onHub {
		key = "docker.io" + rest
	}
	found, err := podmanauth.GetCredentials(&podmantypes.SystemContext{AuthFilePath: k.file}, key)
	switch {
	case err != nil && (k.named || !errors.Is(err, fs.ErrPermission)): // after su, the runtime folder is another user's
		return nil, finding.Errorf(finding.Pos{File: cmp.Or(k.file, "credentials")},
			`correct that, or run "podman login" again`, "%v", err)
	case found == podmantypes.DockerAuthConfig{}:
		return authn.Anonymous, nil
	}
	return authn.FromConfig(authn.AuthConfig{
		Username:      found.Username,
		Password:      found.Password,
		IdentityToken: found.IdentityToken,
	}), nil
}
