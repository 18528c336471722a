"""No secret reaches the chat, by any way."""

import gzip
import io
import json
import sys
import threading
import zipfile
from pathlib import Path

import pytest

from gatebot.store import scanning
from tests.secrets.fakes import API_KEY, BODY, KEY_LINES, leaks, pem
from tests.support.world import TOKEN, labels


def sent(world):
    texts = list(world.tg.html_sent)
    for message in world.messages:
        texts += labels(message)
        if message.attachment:
            texts += [message.attachment.name, message.attachment.data.decode("latin-1")]
    return "\n".join(texts)


def attached(world):
    return [message.attachment.name for message in world.messages if message.attachment]


def zipped(name, text):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, text)
    return data.getvalue()


async def offer(world, code="pass", **env):
    variables = ", ".join(f"{name} = {json.dumps(value)}" for name, value in env.items())
    command = json.dumps([sys.executable, "-c", code])
    (world.home / "actions.toml").write_text(f"[actions.go]\ncommand = {command}\nenv = {{ {variables} }}\n")
    await world.start()


FILES = {
    "id_rsa": "anything",
    "conf/Prod.ENV": "A=b",
    "credentials.json": "{}",
    "notes.md": f"use {API_KEY}",
    "deploy.txt": pem(),
    "large.log": "line\n" * 52426 + API_KEY,
    "photo.png": b"\x89PNG\x00\xff" * 99 + API_KEY.encode(),
    "windows.txt": API_KEY.encode("utf-16"),
    "report.docx": zipped("word/document.xml", API_KEY),
    "site.zip": zipped("site/.env", "A=b"),
    "dump.gz": gzip.compress(pem().encode()),
    f"{API_KEY}.csv": "a,b",
}


async def test_secret_files_are_withheld_and_the_claimed_copy_is_whole(world):
    card = await world.drop("p", files=FILES | {"plain.html": "a,b,c"})
    assert attached(world) == ["plain.html"]
    assert "7 files withheld as secret" in card.text
    assert "preview of deploy.txt, large.log, notes.md, [secret].csv, windows.txt. The originals" in card.text
    assert "1 file above" in card.text
    assert "anything" not in sent(world)
    assert not leaks(sent(world))

    await world.tap("p", "Approve")
    await world.wait(60)
    await world.claim("p")
    [copy] = (world.workspace / ".gatebot").rglob("deploy.txt")
    assert Path(copy).read_text() == pem()


@pytest.mark.parametrize(
    "fields",
    [
        {"title": "t" * 180 + " " + API_KEY},
        {"summary": "word " * 695 + API_KEY + " word" * 100},
        {"summary": "word " * 4000 + API_KEY},
        {"options": ["a" * 15 + " " + API_KEY, "other"]},
        {"not_authorized": [API_KEY]},
        {"config": {"deep": [API_KEY]}},
        {API_KEY: "as a name"},
        {"password": BODY[:10]},
        {"login": {"clientSecret": BODY[:20]}},
        {"agent": API_KEY, "topic": API_KEY},
    ],
    ids=range(10),
)
async def test_a_field_is_masked_and_the_card_says_so(world, fields):
    card = await world.drop("p", **fields)
    assert "covers the text masked" in card.text
    await world.say("/pending")
    await world.say("hmm", reply_to=card)
    await world.say("hmm")
    await world.tap("p", "Shelve")
    await world.say("/history")
    assert not leaks(sent(world))


async def test_a_change_to_only_the_secret_voids_the_approval(world):
    await world.drop("p", files={"prod.env": "A=first-value"}, key=API_KEY)
    for files, key in (({"prod.env": "A=second-value"}, API_KEY), (None, API_KEY + "2")):
        await world.tap("p", "Approve")
        await world.drop("p", files=files, key=key)
        assert world.state("p") == "waiting"
    assert "-value" not in sent(world)
    assert not leaks(sent(world))


@pytest.mark.parametrize("new", [BODY[24:36], BODY], ids=["short", "long"])
async def test_a_changed_password_is_not_shown(world, new):
    await world.drop("p", password=BODY[:12], login={"api_key": BODY[12:24]})
    await world.modify("p", "rotate it")
    card = await world.drop("p", password=new, login={"api_key": BODY[36:]})
    assert "revision 2" in card.text
    assert not leaks(sent(world))


async def test_a_revision_shows_no_line_of_a_private_key(world):
    await world.drop("p", files={"a.txt": pem()}, key=pem())
    await world.modify("p", "rotate it")
    other = pem(lines=[*KEY_LINES[:3], KEY_LINES[3][::-1], *KEY_LINES[4:]])
    card = await world.drop("p", files={"a.txt": other}, key=other)
    assert "revision 2" in card.text
    assert not leaks(sent(world), KEY_LINES[3] + KEY_LINES[3][::-1])


async def test_the_bots_own_secrets_are_kept_and_its_settings_are_not(world):
    await offer(world, DB_PASSWORD="correct-horse-battery", SITE="blog", DRY="true", REGION="us-east-1")
    own = [TOKEN, (world.home / "signing.key").read_text().strip(), "correct-horse-battery"]
    files = {f"{number}.csv": secret for number, secret in enumerate(own)}
    files |= {"plain.csv": "blog,true,us-east-1", "env.example": "KEY=sk-your-key-here"}
    card = await world.drop("p", files=files, summary="blog in us-east-1: " + " ".join(own))
    assert attached(world) == []
    assert "us-east-1" in sent(world).partition("plain.csv")[2]
    assert "KEY=sk-your-key-here" in sent(world)
    assert "blog in us-east-1: [secret] [secret] [secret]" in card.text


async def test_a_note_an_error_and_a_status_are_masked(world):
    await world.drop("p")
    await world.tap("p", "Approve")
    await world.wait(60)
    await world.claim("p")
    await world.done("p", note=f"used {API_KEY}")
    assert "used [secret]" in world.card("p").text
    await world.drop("q")
    await world.drop("q", status=f"cancelled {API_KEY}")
    await world.drop("broken", amount="a" * 20 + " " + API_KEY)
    await world.live_through(2 * 3600, every=1800)
    assert "broken" in sent(world)
    assert not leaks(sent(world))


async def test_the_plan_is_masked(world):
    await world.drop(
        "plan", files={"plan.md": f"Post daily with {API_KEY}", "a.env": "A=value"}, topic="plan"
    )
    await world.tap("plan", "Approve")
    await world.wait(60)
    await world.say("/plan")
    assert "Post daily with [secret]" in world.last.text
    assert "A=value" not in sent(world)


async def test_an_actions_output_is_masked_before_it_is_cut(world, tmp_path):
    (tmp_path / "out").write_text(f"{pem()}\nand {API_KEY}")
    await offer(world, f"print(open({str(tmp_path / 'out')!r}).read())")
    await world.drop("p", action="go")
    await world.tap("p", "Approve")
    await world.wait(10)
    assert "[secret]\nand [secret]" in world.card("p").text


async def test_a_card_sent_again_after_a_restart_is_scanned_in_a_thread(world, monkeypatch):
    await world.drop("p", files={"a.html": BODY, "b.csv": API_KEY})
    assert attached(world) == ["a.html"]
    threads, scan = [], scanning.file_holds_secret

    def watched(*arguments):
        threads.append(threading.current_thread())
        return scan(*arguments)

    monkeypatch.setattr(scanning, "file_holds_secret", watched)
    await offer(world, SHOP_KEY=BODY)
    await world.say("/pending")
    await world.tap(world.last, "1")
    assert "preview of a.html, b.csv. The originals are withheld" in world.card("p").text
    assert threads
    assert threading.main_thread() not in threads


@pytest.mark.parametrize("filler", ["", "More words. " * 400], ids=["on the card", "ahead of it"])
async def test_a_false_alarm_costs_one_word(world, filler):
    files = {
        "post.md": f"Our secret: 100%natural soy wax. {filler}",
        "guide.txt": "Set api_key: secret456 first",
    }
    card = await world.drop("p", files=files)
    assert "Our secret: [secret] soy wax" in sent(world)
    assert "Set api_key: [secret] first" in sent(world)
    assert "masked or left out in the preview of guide.txt, post.md" in card.text
    assert "withheld as secret" not in card.text
    assert attached(world) == []


@pytest.mark.parametrize("name", ["a.html", "a.md", "a.py"])
async def test_a_key_that_markup_divides_is_neither_attached_nor_compared(world, name):
    for revision in "12":
        await world.drop("p", files={name: f"{API_KEY[:20]}<b>{API_KEY[20:]}</b> {revision}"})
    assert "🔒" in world.card("p").text
    assert not leaks(sent(world))


async def test_a_parameter_that_is_secret_by_its_name_is_masked_in_the_command(world):
    (world.home / "actions.toml").write_text(
        '[actions.go]\ncommand = ["/bin/echo", "{password}"]\nparams.password = { pattern = ".+" }\n'
    )
    await world.start()
    card = await world.drop("p", action="go", params={"password": BODY})
    assert "covers the text masked" in card.text
    assert not leaks(sent(world))
