"""A place for the tests' files where fsync does not wait for a disk."""

import os
import shutil

_FOLDER = "/dev/shm"
_ROOM = 2 * 2**30


def find_memory_folder():
    """A container's is usually too small, and lets no program run from it."""
    if not os.access(_FOLDER, os.W_OK):
        return None
    if shutil.disk_usage(_FOLDER).free < _ROOM or os.statvfs(_FOLDER).f_flag & os.ST_NOEXEC:
        return None
    return _FOLDER
