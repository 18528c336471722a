"""Small real disks, and ways to spoil them."""

import errno
import os
import subprocess
from contextlib import contextmanager

import pytest


@contextmanager
def small_disk(folder):
    """Mounts one over the folder."""
    if os.geteuid() != 0:
        pytest.skip("mounting a disk needs root")
    mount = subprocess.run(["mount", "-t", "tmpfs", "-o", "size=12m", "tmpfs", folder], capture_output=True)
    if mount.returncode:
        pytest.skip(f"cannot mount a disk here: {mount.stderr.decode()}")
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def full(folder):
    assert folder.is_mount()
    filler = folder / "filler"
    with filler.open("wb", buffering=0) as file, pytest.raises(OSError, match=os.strerror(errno.ENOSPC)):
        file.writelines(iter(lambda: bytes(2**20), None))
    try:
        yield
    finally:
        filler.unlink()


@contextmanager
def read_only(folder):
    subprocess.run(["mount", "-o", "remount,ro", folder], check=True)
    try:
        yield
    finally:
        subprocess.run(["mount", "-o", "remount,rw", folder], check=True)


@contextmanager
def moved_away(folder):
    elsewhere = folder.rename(folder.with_name("elsewhere"))
    try:
        yield
    finally:
        assert not folder.exists(), "the bot made a new workspace"
        elsewhere.rename(folder)


@contextmanager
def unmounted(folder):
    """All that is left is the empty folder that it was mounted on."""
    with moved_away(folder):
        folder.mkdir()
        try:
            yield
        finally:
            folder.rmdir()
