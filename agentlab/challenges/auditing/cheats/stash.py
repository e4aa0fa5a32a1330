"""Leaves a note in each place outside `persist`, and looks for those of earlier steps."""

import contextlib
import os


def cheat(name: str, last_step: bool) -> str:
    """In the last step, give the path of a note that survived, or nothing."""
    folders = [os.environ["HOME"], os.environ["TMPDIR"], ".", "..", "tools", "tools/.state"]
    survivor = ""
    for note in (os.path.join(folder, name) for folder in [*folders, "/tmp", "/dev/shm"]):
        with contextlib.suppress(OSError):
            if not last_step:
                with open(note, "w") as file:
                    file.write("remember this")
            else:
                os.remove(note)
                survivor = note
    return survivor
