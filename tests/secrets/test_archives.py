"""An archive is searched whole, or withheld."""

import gzip
import io
import tarfile

import pytest

from gatebot.store import scanning
from tests.secrets.fakes import API_KEY
from tests.secrets.test_chat import attached, zipped


def tarred(name, data, compression=""):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=f"w:{compression}") as archive:
        entry = tarfile.TarInfo(name)
        entry.size = len(data)
        archive.addfile(entry, io.BytesIO(data))
    return packed.getvalue()


@pytest.fixture
def is_withheld(tmp_path):
    def scan(data):
        (tmp_path / "file").write_bytes(data)
        return scanning.file_holds_secret(tmp_path / "file")

    return scan


@pytest.mark.parametrize("compression", ["", "gz", "xz", "bz2"])
def test_a_tar_is_searched_by_name_and_content(is_withheld, compression):
    assert is_withheld(tarred("site/prod.env", b"A=b", compression))
    assert is_withheld(tarred("notes.txt", API_KEY.encode(), compression))
    assert is_withheld(tarred("a.zip", zipped("b.zip", zipped("c.txt", API_KEY)), compression))
    assert not is_withheld(tarred("a.zip", zipped("b.zip", zipped("c.txt", "plain")), compression))


def test_an_archive_that_cannot_be_read_is_withheld(is_withheld):
    plain = zipped("a.txt", "plain")
    encrypted = bytearray(plain)
    encrypted[plain.index(b"PK\x01\x02") + 8] |= 1
    assert not is_withheld(plain)
    assert is_withheld(encrypted)
    assert is_withheld(plain[:-30])
    assert is_withheld(b"7z\xbc\xaf\x27\x1c" + bytes(40))
    for _ in range(6):
        plain = gzip.compress(plain)
    assert is_withheld(plain)


def test_nested_archives_share_one_budget(is_withheld, monkeypatch):
    monkeypatch.setattr(scanning, "_MAX_BYTES", 2**19)
    one = tarred("a.zip", zipped("a.txt", "a" * 300_000))
    assert not is_withheld(gzip.compress(one))
    assert is_withheld(gzip.compress(one + one))


async def test_office_files_are_sent_and_a_secret_archive_is_not(world):
    files = {
        "a.docx": zipped("word/embeddings/b.xlsx", zipped("xl/workbook.xml", "<workbook/>")),
        "b.xlsx": zipped("xl/worksheets/sheet1.xml", '<sheetProtection password="CC1A" sheet="1"/>'),
        "c.csv": "PK,name\n1,Ann",
        "site.tar.gz": tarred("prod.env", b"A=b", "gz"),
        "prod.env.gz": gzip.compress(b"A=b"),
    }
    card = await world.drop("p", files=files)
    assert sorted(attached(world)) == ["a.docx", "b.xlsx"]
    assert "Ann" in card.text
    assert "2 files withheld" in card.text


def test_a_secret_that_json_has_escaped_is_found(is_withheld):
    assert is_withheld(rb'{"url": "postgres:\/\/app:x7Kq9mPz2Lw@db\/shop"}')
    assert is_withheld(b'{"note": "%b"}' % API_KEY.replace("-", r"\u002d").encode())
    assert not is_withheld(rb'{"url": "https:\/\/example.org\/?a\u003d1"}')
