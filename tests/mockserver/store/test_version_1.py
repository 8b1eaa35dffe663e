"""A data folder that commit 3f645a0 wrote, and left with its log unmerged when it was killed.

`seen.json` has the keys that it printed, which open nothing else, and the responses that its callers got.
"""

import json
import shutil
from pathlib import Path

from wetcheck_server.store import search

WRITTEN = Path(__file__).with_name("version_1")


async def test_keys_history_and_replays_of_version_1_open_whole(durable, folder):
    shutil.copytree(WRITTEN, folder)
    seen = json.loads((folder / "seen.json").read_text(encoding="utf-8"))
    async with durable() as server:
        keys = [(key.name, key.models, bool(key.revoked_at)) for key in server.store.keys.records()]
        assert keys == [("nightly", ["moses"], False), ("old", None, True)]
        assert (await server.post(key=seen["revoked_key"]))[0] == 401
        assert len(seen["replays"]) == 2
        for replay in seen["replays"]:
            headers = {"Idempotency-Key": replay["idempotency_key"]}
            again = await server.post(key=seen["key"], path=replay["path"], headers=headers, **replay["request"])
            assert again == (200, replay["response"])
        assert (await server.post("New.", key=seen["key"]))[0] == 200

        assert [(row["preview"], row["outcome"]) for row in search.page(folder)[0]] == [
            ("New.", "answered"),
            ("Still waiting.", "interrupted"),
            ("Decline this.", "failed"),
            ("Ping it.", "answered"),
            ("Was steht über dem Bild?", "answered"),
        ]
        [found] = search.page(folder, None, "NICHTS")[0]
        exchange = server.store.history.exchange(found["number"])
    [image] = json.loads(bytes(exchange["request"]))["messages"][0]["images"]
    assert image["data"] in json.dumps(seen["replays"][0]["request"])
    assert (exchange["source"], json.loads(bytes(exchange["reply"]))["text"]) == ("console: Ada", "Nichts.")
