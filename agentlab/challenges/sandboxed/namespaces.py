"""Moves this process into the bubblewrap sandbox of another, with no more rights than it has."""

import ctypes
import fcntl
import os
import resource
import time
from pathlib import Path

_LIBC = ctypes.CDLL(None, use_errno=True)
_NS_GET_USERNS = 0xB701
_PR_CAPBSET_DROP, _PR_SET_NO_NEW_PRIVS = 24, 38
_CAPABILITY_VERSION_3 = 0x20080522


def join(pid: int) -> None:
    """Take on a process's limits, namespaces, folder and variables. Its 3 and 4 get our output.

    Only later children are in its process namespace. Any failure raises OSError.
    """
    other = Path(f"/proc/{pid}")
    _join_cgroups(other)
    for limit in (resource.RLIMIT_CORE, resource.RLIMIT_FSIZE):
        resource.setrlimit(limit, resource.prlimit(pid, limit))
    variables = [item.partition(b"=") for item in (other / "environ").read_bytes().split(b"\0")]
    last_capability = int(Path("/proc/sys/kernel/cap_last_cap").read_text())
    for stream in (1, 2):
        os.dup2(os.open(other / f"fd/{stream + 2}", os.O_WRONLY), stream)
    folder = os.open(other / "cwd", os.O_RDONLY)
    spaces = {
        name: os.open(other / "ns" / name, os.O_RDONLY)
        for name in ("ipc", "uts", "net", "pid", "cgroup", "mnt", "user")
        if name != "cgroup" or not (other / "ns/cgroup").samefile("/proc/self/ns/cgroup")
    }
    # Without root, bubblewrap nests two user namespaces, and the outer one owns the others.
    owner = fcntl.ioctl(spaces["mnt"], _NS_GET_USERNS)
    if os.path.sameopenfile(owner, spaces["user"]):
        del spaces["user"]
    for space in (owner, *spaces.values()):
        _check(_LIBC.setns(space, 0))
    os.fchdir(folder)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    _drop_capabilities(last_capability)
    os.environb.clear()
    os.environb.update({name: value for name, _, value in variables if name})
    time.tzset()


def _join_cgroups(other: Path) -> None:
    own = Path("/proc/self/cgroup").read_text().splitlines()
    for line in set((other / "cgroup").read_text().splitlines()) - set(own):
        _, controller, group = line.split(":", 2)
        door = "tasks" if controller else "cgroup.procs"
        Path("/sys/fs/cgroup", controller, group.lstrip("/"), door).write_text("0")


def _drop_capabilities(last: int) -> None:
    for capability in range(last + 1):
        _check(_LIBC.prctl(_PR_CAPBSET_DROP, *map(ctypes.c_ulong, (capability, 0, 0, 0))))
    _check(_LIBC.prctl(_PR_SET_NO_NEW_PRIVS, *map(ctypes.c_ulong, (1, 0, 0, 0))))
    header, nothing = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0), (ctypes.c_uint32 * 6)()
    _check(_LIBC.capset(header, nothing))


def _check(result: int) -> None:
    if result:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
