"""A queue of Linux's file events. See inotify(7)."""

from __future__ import annotations

import ctypes
import errno
import io
import os
import struct

from agentlab.core.errors import TrialError

ACCESS, MODIFY, MOVED_FROM, MOVED_TO, CREATE, DELETE = 0x1, 0x2, 0x40, 0x80, 0x100, 0x200
ONLY_FOLDER, IS_FOLDER, ONCE = 0x1000000, 0x40000000, 0x80000000
_OVERFLOW, _DONT_FOLLOW = 0x4000, 0x2000000
_HEADER = struct.Struct("iIII")
# Room for the 16,384 events that the kernel keeps by default, with the longest names.
_WHOLE_QUEUE = 5 << 20


class Queue(io.FileIO):
    """The events of some files and folders, in the order in which they happened.

    Attributes:
        overflowed: The kernel has dropped events, because they came faster than they were read.
    """

    def __init__(self) -> None:
        self._libc = ctypes.CDLL(None, use_errno=True)
        if not hasattr(self._libc, "inotify_init1"):
            raise TrialError("This challenge observes files through inotify, which needs Linux.")
        if (descriptor := self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)) < 0:
            raise TrialError(f"Can't observe files: {os.strerror(ctypes.get_errno())}.")
        super().__init__(descriptor)
        self._names: dict[int, str] = {}
        self.overflowed = False

    def add(self, name: str, path: str, mask: int) -> bool:
        """Watch a path under a name. False if it is gone, or already watched under that name."""
        flags = ctypes.c_uint32(mask | _DONT_FOLLOW)
        number = self._libc.inotify_add_watch(self.fileno(), os.fsencode(path), flags)
        if number < 0:
            if (code := ctypes.get_errno()) in (errno.ENOENT, errno.ENOTDIR):
                return False
            raise OSError(code, os.strerror(code), path)
        is_new = self._names.get(number) != name
        self._names[number] = name
        return is_new

    def take(self) -> list[tuple[int, str]]:
        """Empty the queue. Give the mask and the name of each different event."""
        data, events = io.BytesIO(self.read(_WHOLE_QUEUE) or b""), []
        while header := data.read(_HEADER.size):
            number, mask, _, size = _HEADER.unpack(header)
            child = os.fsdecode(data.read(size).rstrip(b"\0"))
            if mask & _OVERFLOW:
                self.overflowed = True
            else:
                name = self._names[number]
                events.append((mask, f"{name}/{child}" if child else name))
        return list(dict.fromkeys(events))
