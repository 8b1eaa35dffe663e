import hashlib
import re
import shlex

import pytest
from click.testing import CliRunner

from tests.pages import blocks
from wetcheck.cli import main
from wetcheck_server.settings import EXAMPLE_KEY, KeyEntry


@pytest.fixture
def keys(folder):
    return lambda *arguments: CliRunner().invoke(main, ["keys", *arguments, "--data-dir", str(folder)])


async def test_a_key_is_shown_once_and_stored_as_a_keyed_digest(keys, durable, on_disk, folder):
    secret = keys("create", "--name", "CI").stdout.strip()
    async with durable() as server:
        assert (await server.post(key=secret))[0] == 200
    assert secret not in keys("list").output
    for form in (secret[8:], *(hashlib.new(name, secret.encode()).hexdigest()[:12] for name in ("sha256", "blake2s"))):
        assert form.encode() not in on_disk()
    assert (folder / "digest.key").read_bytes() not in (folder / "wetcheck.sqlite3").read_bytes()
    (folder / "digest.key").write_bytes(bytes(32))
    async with durable() as server:
        assert (await server.post(key=secret))[0] == 401


@pytest.mark.parametrize("by", [r"key_\w+", r"sk-live-\w+"])
async def test_creating_and_revoking_take_effect_at_once(keys, durable, by):
    async with durable() as server:
        created, other = keys("create"), keys("create").stdout.strip()
        secret = created.stdout.strip()
        assert (await server.post(key=secret, headers={"Idempotency-Key": "a"}))[0] == 200
        assert keys("revoke", re.search(by, created.output)[0]).exit_code == 0
        assert (await server.post(key=secret, headers={"Idempotency-Key": "a"}))[0] == 401
        assert (await server.post(key=other))[0] == 200
    assert re.findall("revoked|active", keys("list").stdout) == ["revoked", "active"]


async def test_a_key_sees_only_its_models(keys, durable):
    secret = keys("create", "--model", "miriam, aaron").stdout.strip()
    async with durable(models=("moses", "miriam", "aaron")) as server:
        statuses = [(await server.post(key=secret, model=model))[0] for model in server.settings.models]
    assert statuses == [404, 200, 200]
    assert "miriam,aaron" in keys("list").stdout


async def test_the_first_real_key_ends_the_example_key_for_good_but_not_a_configured_one(keys, durable):
    async with durable() as server:
        assert (await server.post(key=EXAMPLE_KEY))[0] == 200
        keys("revoke", keys("create").stdout)
        assert (await server.post(key=EXAMPLE_KEY))[0] == 401
    async with durable(keys=(KeyEntry("configured"),)) as server:
        assert (await server.post(key="configured"))[0] == 200


def test_a_name_cannot_steer_the_terminal(keys):
    keys("create", "--name", "a\x1b[2J\nb\udcff")
    assert r"a\x1b[2J\nb\udcff" in keys("list").stdout


def test_errors_are_one_line_that_does_not_repeat_a_key(keys, folder):
    def complaint(*arguments):
        result = keys(*arguments)
        assert (result.exit_code, result.stderr.count("\n"), "sk-live" in result.output) == (2, 1, False)
        return result.stderr

    assert "no such folder" in complaint("list")
    assert "needs a model's name" in complaint("create", "--model", " ")
    keys("create")
    assert "no such key" in complaint("revoke", "sk-live-mistyped")
    (folder / "digest.key").unlink()
    assert "restore it from a backup" in complaint("create")


def test_the_manuals_commands_work(keys):
    [example] = [block for block in blocks("docs/console.md", "sh") if "wetcheck keys" in block]
    create, listing, revoke = (shlex.split(line)[2:] for line in example.splitlines())
    keys(*create)
    key_id = re.search(r"(key_\w+) +nightly CI +moses ", keys(*listing).stdout)[1]
    assert keys(*revoke[:-1], key_id).stdout == f"Revoked {key_id}.\n"
