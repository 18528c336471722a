import hashlib
import json

import pytest

FIELDS = {"title": "Café", "amount": 300, "targets": {"a": 1, "b": [1, 2]}}
FILES = {"post.md": "Hello"}


@pytest.fixture
def original(read):
    return read(FIELDS, FILES).content.fingerprint


def test_it_is_the_hash_of_the_documented_text(read):
    file_hash = hashlib.sha256(b"Hello").hexdigest()
    text = f'{{"files":{{"post.md":"{file_hash}"}},"manifest":{{"amount":3e2,"title":"Caf\\u00e9"}}}}'
    fingerprint = read({"title": "Café", "amount": 300}, FILES).content.fingerprint
    assert fingerprint == "sha256:" + hashlib.sha256(text.encode()).hexdigest()


@pytest.mark.parametrize(
    "manifest",
    [
        json.dumps(FIELDS, indent=4, ensure_ascii=False).replace("\n", "\r\n").encode("utf-8-sig"),
        b'{"targets": {"b": [1.0, 2], "a": 1}, "AMOUNT": 300.00, "Title": "Caf\\u00e9"}',
        FIELDS | {"summary": None},
        FIELDS | {"Status": "done", "packet_id": "p", "ID": "p"},
        FIELDS | {"generated_at": "2027-01-04 09:00", "requestedAt": "4 Jan 2027", "submitted": "20270104"},
        FIELDS | {"created_at": "2027-01-04T09:00:00Z", "updatedUtc": 1799000000, "last_modified": "4/1/27"},
    ],
)
def test_reformatting_and_bookkeeping_change_nothing(read, original, manifest):
    assert read(manifest).content.fingerprint == original


@pytest.mark.parametrize(
    ("fields", "files"),
    [
        ({"title": "café"}, {}),
        ({"amount": 3000}, {}),
        ({"amount": 300.01}, {}),
        ({"targets": {"a": 1, "b": [2, 1]}}, {}),
        ({"targets": {"a": True, "b": [1, 2]}}, {}),
        ({"targets": {"a": 1, "b": [1, 2], "status": "x"}}, {}),
        ({"updated": "doubled the budget"}, {}),
        ({"updated": 5000}, {}),
        ({"id": "customer-17"}, {}),
        ({"packet_id": 7}, {}),
        *(({name: "2027-01-04T09:00:00Z"}, {}) for name in ("timestamp", "send_at", "requested_date")),
        ({"note": ""}, {}),
        ({}, {"post.md": "Hello "}),
        ({}, {"more/empty.txt": ""}),
    ],
)
def test_any_other_change_is_a_new_fingerprint(read, original, fields, files):
    assert read(FIELDS | fields, files).content.fingerprint != original


def test_a_file_is_bound_by_its_name_too(read, original, tmp_path):
    (tmp_path / "packets/p/post.md").rename(tmp_path / "packets/p/other.md")
    assert read(FIELDS).content.fingerprint != original


def test_hidden_and_unlisted_files_are_not_covered(read, original):
    assert read(FIELDS, {".DS_Store": "x", ".git/HEAD": "x"}).content.fingerprint == original
    listed = FIELDS | {"files": ["post.md"]}
    assert read(listed).content.fingerprint == read(listed, {"scratch.txt": "x"}).content.fingerprint


@pytest.mark.parametrize(
    "name",
    [
        "post.md~",
        "#post.md#",
        "Thumbs.db",
        "manifest.json.bak",
        "~$post.docx",
        "__pycache__/a.pyc",
        "post.sync-conflict-20270104-A.md",
    ],
)
def test_what_editors_and_systems_leave_is_covered_only_if_listed(read, original, name):
    assert read(FIELDS, {name: "x"}).content.fingerprint == original
    assert [file.path for file in read(FIELDS | {"files": [name]}).content.files] == [name]
