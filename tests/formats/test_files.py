import io
import os
import socket
import stat
from pathlib import Path

import pytest

from gatebot.core.content import ANY_CONTENT
from gatebot.core.packet import Packet
from gatebot.folder import READABLE, Folder
from gatebot.workspace.packets import Packets
from tests.formats.samples import BERLIN, read_packet, write_packet


@pytest.fixture
def outside(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outside")
    (folder / "manifest.json").write_text("{}")
    (folder / "private.txt").write_text("private")
    return folder


@pytest.fixture
def packets(tmp_path):
    return Packets(Folder(tmp_path), BERLIN)


def paths(reading):
    return [file.path for file in reading.content.files]


@pytest.mark.parametrize(
    "written",
    [
        "art/a.txt",
        "./art//a.txt",
        "art\\a.txt",
        "art",
        "art/",
        ".",
        "packets/p/art/a.txt",
        "/w/packets/p/art/a.txt",
    ],
)
def test_a_file_is_found_however_its_path_is_written(read, written):
    assert paths(read({"files": [written, written]}, {"art/a.txt": "a"})) == ["art/a.txt"]


@pytest.mark.parametrize(
    "written",
    ["..", "../q/a.txt", "art/../../q/a.txt", "..\\q\\a.txt", "/q/a.txt", "packets/p/../../../a.txt"],
)
def test_a_path_that_leaves_the_packet_is_refused(read, written):
    assert "outside the packet's folder" in read({"files": [written]}).error


def test_an_empty_list_covers_no_file(read):
    assert paths(read({"files": []}, {"a.txt": "a"})) == []


def test_a_missing_file_may_still_be_on_its_way(read):
    reading = read({"files": ["art/ad.png"]})
    assert reading.unfinished
    assert reading.error.startswith("packets/p/art/ad.png: no such file")


@pytest.mark.parametrize(
    ("link", "target", "listed"),
    [
        ("a.txt", "private.txt", None),
        ("a.txt", "private.txt", "a.txt"),
        ("a.txt", "nowhere", None),
        ("art", "", None),
        ("art", "", "art/private.txt"),
        ("manifest.json", "manifest.json", None),
    ],
)
def test_a_symlink_in_a_packet_is_refused(tmp_path, outside, link, target, listed):
    path = write_packet(tmp_path, {"files": listed}) / link
    path.unlink(missing_ok=True)
    path.symlink_to(outside / target)
    reading = read_packet(tmp_path)
    assert reading.content is None
    assert link in reading.error
    assert "symlink" in reading.error


def test_a_link_or_a_loose_manifest_in_place_of_a_folder_is_reported(tmp_path, outside, packets):
    root = write_packet(tmp_path, {}).parent
    (root / "link").symlink_to(outside)
    for name in ("loose.json", "README.md", ".hidden.json"):
        (root / name).write_text("{}")
    assert sorted(packets.ids()) == ["link", "loose.json", "p"]
    assert all(
        "a packet is a plain folder" in packets.read(Packet(name, "shop")).error
        for name in ("link", "loose.json")
    )


@pytest.mark.parametrize("name", ["odd", "manifest.json"])
@pytest.mark.parametrize("kind", ["pipe", "socket"])
def test_a_pipe_or_socket_is_refused_without_waiting_on_it(tmp_path, monkeypatch, name, kind):
    monkeypatch.chdir(write_packet(tmp_path, {}))
    Path(name).unlink(missing_ok=True)
    if kind == "pipe":
        os.mkfifo(name)
    else:
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(name)
    assert read_packet(tmp_path).error == f"packets/p/{name}: is not a regular file"


@pytest.mark.parametrize("name", [os.fsdecode(b"caf\xe9.txt"), "two\nlines.txt", "gnp.\u202eexe"])
def test_a_file_whose_name_cannot_be_shown_is_refused(read, name):
    error = read({}, {name: "x"}).error
    assert "rename it" in error
    assert error.isprintable()


@pytest.mark.parametrize("name", [os.fsdecode(b"caf\xe9"), "two\nlines", "-rf", "two  spaces", "x" * 201])
def test_a_folder_whose_name_is_no_id_is_reported(tmp_path, packets, name):
    folder = write_packet(tmp_path, {})
    folder.rename(folder.with_name(name))
    (packet_id,) = packets.ids()
    assert packet_id.isprintable()
    assert "rename it" in packets.read(Packet(packet_id, "shop")).error


@pytest.mark.parametrize("name", ["Spring ad 2", "秋のセール", "post-09:30", "va\u030ar"])
def test_an_id_may_be_in_any_script(tmp_path, packets, name):
    folder = write_packet(tmp_path, {})
    folder.rename(folder.with_name(name))
    assert list(packets.ids()) == [name]
    assert packets.read(Packet(name, "shop")).content


@pytest.mark.parametrize("name", ["q", "", "..", "p/..", "../packets/p"])
def test_only_a_folders_own_name_finds_a_packet(tmp_path, packets, name):
    write_packet(tmp_path, {})
    assert not packets.read(Packet(name, "shop")).present


def test_a_file_that_the_bot_may_not_read_is_an_error_whatever_the_agent_sees(tmp_path, monkeypatch):
    tmp_path.chmod(0o755)
    (write_packet(tmp_path, {}, {"a.txt": "a"}) / "a.txt").chmod(0)
    monkeypatch.chdir(tmp_path)
    user = os.geteuid()
    # Root may read anything, so it reads as nobody.
    os.seteuid(user or 65534)
    try:
        reading = read_packet(Path())
    finally:
        os.seteuid(user)
    assert reading.error.startswith("packets/p/a.txt: the bot's user may not read it")
    assert reading.refused == ANY_CONTENT


def test_a_copy_says_whether_the_file_has_changed_since_it_was_read(read, packets, tmp_path):
    (file,) = read({}, {"a.txt": "one"}).content.files
    assert packets.copy("p", file, io.BytesIO())
    (tmp_path / "packets/p/a.txt").write_text("two")
    assert not packets.copy("p", file, io.BytesIO())


def test_nothing_is_written_or_removed_through_a_symlink(tmp_path, outside):
    folder = Folder(tmp_path)
    (tmp_path / "file").symlink_to(outside / "private.txt")
    (tmp_path / "folder").symlink_to(outside)
    folder.write("file", b"new")
    with pytest.raises(NotADirectoryError):
        folder.write("folder/private.txt", b"new")
    folder.remove("folder")
    assert ((tmp_path / "file").read_text(), (outside / "private.txt").read_text()) == ("new", "private")


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path):
    folder = Folder(tmp_path)
    folder.write("file", b"old")
    with pytest.raises(TypeError):
        folder.write("file", "not bytes")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"file": "old"}


def test_new_files_take_the_workspaces_permissions(tmp_path):
    tmp_path.chmod(0o770)
    Folder(tmp_path).write("new/shared", b"")
    Folder(tmp_path).write("new/own", b"", mode=READABLE)
    modes = [stat.S_IMODE((tmp_path / path).stat().st_mode) for path in ("new", "new/shared", "new/own")]
    assert modes == [0o770, 0o660, 0o640]
