package cluster

import (
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

const isolatedVar = "OLMLABEL_E2E_ISOLATED"

// Isolate runs this program again in namespaces of its own, and calls main there. OLM and opm listen on
// every interface, so the network has loopback only. The program is process 1 there, so however it
// ends, the kernel ends all that it started.
func Isolate(main func() int) (exitCode int, err error) {
	if os.Getenv(isolatedVar) != "" {
		if err := loopbackUp(); err != nil {
			return 1, fmt.Errorf("bringing up loopback: %w", err)
		}
		if err := mountToken(); err != nil {
			return 1, fmt.Errorf("mounting an account token: %w", err)
		}
		return main(), nil
	}
	self, err := os.Executable()
	if err != nil {
		return 1, err
	}
	runtime.LockOSThread() // Pdeathsig follows the thread
	cmd := exec.Command(self, os.Args[1:]...)
	cmd.Env = append(os.Environ(), isolatedVar+"=1")
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: unix.CLONE_NEWNET | unix.CLONE_NEWPID | unix.CLONE_NEWNS,
		Pdeathsig:  syscall.SIGKILL,
	}
	if os.Geteuid() != 0 {
		cmd.SysProcAttr.Cloneflags |= unix.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	if err := cmd.Start(); err != nil {
		return 1, fmt.Errorf("making a network namespace, which needs root or unprivileged user namespaces: %w", err)
	}
	// Outliving the child on a signal lets the caller clean up.
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		_ = cmd.Process.Kill() // it may have ended already
	}()
	var exit *exec.ExitError
	if err := cmd.Wait(); errors.As(err, &exit) {
		return max(exit.ExitCode(), 1), nil
	} else if err != nil {
		return 1, err
	}
	return 0, nil
}

// mountToken gives operator-controller the file that it reads its own account's name from, unverified. The file is
// on a tmpfs that only this mount namespace has.
func mountToken() error {
	const dir = "/var/run/secrets/kubernetes.io/serviceaccount"
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return err
	}
	if err := unix.Mount("tmpfs", "/var/run", "tmpfs", 0, ""); err != nil {
		return err
	}
	encode := func(s string) string { return base64.RawURLEncoding.EncodeToString([]byte(s)) }
	token := encode(`{"alg":"HS256"}`) + "." +
		encode(`{"sub":"system:serviceaccount:`+systemNamespace+`:operator-controller"}`) + "." + encode("unsigned")
	return errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(dir+"/token", []byte(token), 0o600))
}

func loopbackUp() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	req, err := unix.NewIfreq("lo")
	if err == nil {
		req.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
		err = unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, req)
	}
	return errors.Join(err, unix.Close(fd))
}
