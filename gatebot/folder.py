"""File access inside one folder, and the one way in which gatebot writes a file.

No symlink is followed. Every path is opened one part at a time from its parent's descriptor, so a link
swapped in midway fails instead of leading somewhere else.
"""

import errno
import fcntl
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, BinaryIO, Self

if TYPE_CHECKING:
    from pathlib import Path

_DIRECTORY = os.O_RDONLY | os.O_DIRECTORY
TEMPORARY = ".gatebot-tmp-"
_IRREGULAR = "is not a regular file"

PRIVATE_MODE = 0o600
# Only the writer may change it.
READABLE = 0o644
SHARED = 0o666
EXECUTABLE = 0o777
_ALL_BITS = 0o2777

Stamp = tuple[int, int, int, int] | tuple[()]


def stamp_of(info: os.stat_result | None) -> Stamp:
    """Differs after any write. The change time is included because no program can set it back."""
    return (info.st_ino, info.st_size, info.st_mtime_ns, info.st_ctime_ns) if info else ()


@contextmanager
def _naming(folder: str) -> Iterator[None]:
    """An error names the folder that cannot be written, and not a name that its reader never chose."""
    try:
        yield
    except OSError as error:
        error.filename = folder
        raise


class Folder:
    """Paths are relative and use "/". What is created takes the root's permissions, whatever the umask."""

    def __init__(self, root: str | os.PathLike[str], *, allowed: int = _ALL_BITS) -> None:
        self.location = os.fspath(root)
        self._allowed = allowed

    def private(self, *, with_group: bool) -> Self:
        """The same folder, in which what is created is only for this user, and perhaps the root's group."""
        return type(self)(self.location, allowed=0o2770 if with_group else 0o2700)

    def is_private(self, path: str) -> bool:
        """Whether a file has fewer readers than the root."""
        info = self.stat(path)
        return info is not None and bool(os.stat(self.location).st_mode & 0o044 & ~info.st_mode)

    @property
    def root(self) -> "Path":
        from pathlib import Path

        return Path(self.location)

    @contextmanager
    def _directory(self, path: str, *, create: bool = False) -> Iterator[int]:
        folder = self._open_directory(path, create, durable=True)
        try:
            yield folder
        finally:
            os.close(folder)

    @contextmanager
    def _parent(self, path: str, *, create: bool = False, durable: bool = True) -> Iterator[tuple[int, str]]:
        above, _, name = path.rpartition("/")
        parent = self._open_directory(above, create, durable)
        try:
            yield parent, name
        finally:
            os.close(parent)

    def _open_directory(self, path: str, create: bool, durable: bool) -> int:
        current = os.open(self.location, _DIRECTORY)
        where = self.location
        for name in filter(None, path.split("/")):
            parent = current
            try:
                current = self._enter(parent, where, name, create, durable)
            finally:
                os.close(parent)
            where = os.path.join(where, name)
        return current

    def _enter(self, parent: int, where: str, name: str, create: bool, durable: bool) -> int:
        if name == "..":
            raise OSError(errno.EINVAL, "leads outside the folder", name)
        try:
            return os.open(name, _DIRECTORY | os.O_NOFOLLOW, dir_fd=parent)
        except FileNotFoundError:
            if not create:
                raise
        except OSError as error:
            if error.errno in (errno.ELOOP, errno.ENOTDIR):
                raise NotADirectoryError(errno.ENOTDIR, "is a symlink or not a folder", name) from None
            raise
        with suppress(FileExistsError), _naming(where):
            os.mkdir(name, dir_fd=parent)
        child = self._enter(parent, where, name, create=False, durable=False)
        # Another user may have won the race to make it, and then sets the mode.
        with suppress(PermissionError):
            self._set_mode(child, _ALL_BITS)
        if durable:
            os.fsync(parent)
        return child

    def _set_mode(self, descriptor: int, wanted: int) -> None:
        root = os.stat(self.location)
        mode = root.st_mode & self._allowed & wanted
        if self._allowed != _ALL_BITS and mode & stat.S_IRWXG and os.fstat(descriptor).st_gid != root.st_gid:
            try:
                os.fchown(descriptor, -1, root.st_gid)
            except PermissionError:
                mode &= ~stat.S_IRWXG
        os.fchmod(descriptor, mode)

    def make(self, path: str, *, durable: bool = True) -> None:
        os.close(self._open_directory(path, create=True, durable=durable))

    def stat(self, path: str) -> os.stat_result | None:
        try:
            with self._parent(path) as (parent, name):
                return os.lstat(name, dir_fd=parent)
        except (FileNotFoundError, NotADirectoryError):
            return None

    def hint(self, path: str) -> Stamp:
        """A cheap stamp that only says when to look. Nothing is read through it."""
        try:
            return stamp_of(os.lstat(f"{self.location}/{path}"))
        except (OSError, ValueError):
            return ()

    @contextmanager
    def scan(self, path: str) -> Iterator[Iterator[os.DirEntry[str]]]:
        with self._directory(path) as folder, os.scandir(folder) as entries:
            yield entries

    def names(self, path: str) -> list[str]:
        try:
            with self._directory(path) as folder:
                return [name for name in os.listdir(folder) if not name.startswith(TEMPORARY)]
        except (FileNotFoundError, NotADirectoryError):
            return []

    def open(self, path: str) -> BinaryIO:
        with self._parent(path) as (parent, name):
            try:
                # Non-blocking, or a named pipe would hang here.
                descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=parent)
            except OSError as error:
                if error.errno == errno.ELOOP:
                    raise OSError(errno.ELOOP, "is a symlink, which gatebot never follows", path) from None
                if error.errno == errno.ENXIO:
                    raise OSError(errno.EINVAL, _IRREGULAR, path) from None
                raise
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            os.close(descriptor)
            raise OSError(errno.EINVAL, _IRREGULAR, path)
        return os.fdopen(descriptor, "rb")

    def read(self, path: str, limit: int) -> bytes:
        with self.open(path) as file:
            size = os.fstat(file.fileno()).st_size
            if size > limit:
                raise OSError(errno.EFBIG, f"is over the limit of {limit / 2**20:g} MiB", path)
            return file.read(size)

    @contextmanager
    def replacing(self, path: str, *, durable: bool = True, mode: int = SHARED) -> Iterator[BinaryIO]:
        """Writes a file that appears whole or not at all. It gets the bits of `mode` that the root has."""
        temporary = TEMPORARY + os.urandom(6).hex()
        with self._parent(path, create=True, durable=durable) as (parent, name):
            with _naming(os.path.dirname(os.path.join(self.location, path))):
                descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=parent)
            try:
                with os.fdopen(descriptor, "wb") as file:
                    self._set_mode(descriptor, mode)
                    yield file
                    file.flush()
                    if durable:
                        os.fsync(descriptor)
                os.rename(temporary, name, src_dir_fd=parent, dst_dir_fd=parent)
            except BaseException:
                with suppress(OSError):
                    os.unlink(temporary, dir_fd=parent)
                raise
            if durable:
                os.fsync(parent)

    def write(self, path: str, data: bytes, *, durable: bool = True, mode: int = SHARED) -> None:
        with self.replacing(path, durable=durable, mode=mode) as file:
            file.write(data)

    def copy_in(self, source: BinaryIO, path: str, *, mode: int = SHARED) -> None:
        import shutil

        with self.replacing(path, mode=mode) as copy:
            shutil.copyfileobj(source, copy)

    def rename(self, path: str, new_path: str, *, durable: bool = True) -> None:
        with self._parent(path) as (source, name), self._parent(new_path, create=True) as (target, new_name):
            os.rename(name, new_name, src_dir_fd=source, dst_dir_fd=target)
            if durable:
                os.fsync(target)

    def sync(self, path: str) -> None:
        """Makes a file durable, with the folders that lead to it."""
        with self.open(path) as file:
            os.fsync(file.fileno())
        while path := path.rpartition("/")[0]:
            with self._directory(path) as folder:
                os.fsync(folder)

    def remove(self, path: str) -> None:
        with suppress(FileNotFoundError), self._parent(path) as (parent, name):
            if stat.S_ISDIR(os.lstat(name, dir_fd=parent).st_mode):
                import shutil

                shutil.rmtree(name, dir_fd=parent)
            else:
                os.unlink(name, dir_fd=parent)

    def unlink(self, path: str) -> bool:
        """Removes a file, and says whether it was there. Of two who try at once, one gets True."""
        try:
            with self._parent(path) as (parent, name):
                os.unlink(name, dir_fd=parent)
        except (FileNotFoundError, NotADirectoryError):
            return False
        return True

    def remove_leftovers(self, path: str) -> None:
        """Removes the temporary files of a writer that was killed."""
        with suppress(OSError), self._directory(path) as folder:
            for name in os.listdir(folder):
                if name.startswith(TEMPORARY):
                    os.unlink(name, dir_fd=folder)

    @contextmanager
    def locked(self, path: str, *, wait: bool) -> Iterator[None]:
        """Holds a folder's lock. Without `wait`, raises BlockingIOError if another process has it."""
        with self._directory(path, create=True) as folder:
            fcntl.flock(folder, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
            yield
