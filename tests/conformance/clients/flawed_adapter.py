"""A careful Chat client with no dependency. Its one argument may plant a flaw in it."""

import json
import re
import sys
import time
import urllib.error
import urllib.request

FLAW = sys.argv[1]
FINISHES = {"stop": "stop", "tool_calls": "calls", "length": "length", "content_filter": "filtered"}


def post(job, tries=2):
    body = {"model": job["model"], "stream": job["stream"], "messages": [{"role": "user", "content": job["user"]}]}
    if "tools" in job and FLAW != "drops-tools":
        body["tools"] = [{"type": "function", "function": tool} for tool in job["tools"]]
    root = re.match(r"http://[^/]+", job["base_url"])[0] if FLAW == "drops-prefix" else job["base_url"]
    headers = {"Authorization": f"Bearer {job['api_key']}", "Content-Type": "application/json"}
    request = urllib.request.Request(f"{root}/v1/chat/completions", json.dumps(body).encode(), headers)
    try:
        return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
    except urllib.error.HTTPError as error:
        if tries == 1 or not (error.code == 429 or (error.code == 400 and FLAW == "retries-400")):
            raise
        time.sleep(0 if FLAW == "ignores-retry-after" else float(error.headers.get("Retry-After", 0)))
        return post(job, tries - 1)


def events(body):
    text = re.sub(r"\r\n?", "\n", body.decode("utf-8-sig"))
    for event in text.split("\n\n")[:-1]:
        lines = event.splitlines() if FLAW == "splits-at-u2028" else event.split("\n")
        data = "\n".join(line[5:] for line in lines if line.startswith("data:")).strip()
        if data and data != "[DONE]":
            yield json.loads(data)


def reply(job):
    body = post(job).read()
    text, calls, finish = "", {}, None
    for chunk in events(body) if job["stream"] else [json.loads(body)]:
        for choice in chunk["choices"]:
            part, finish = choice.get("delta") or choice.get("message") or {}, choice["finish_reason"] or finish
            text += part.get("content") or ""
            for position, call in enumerate(part.get("tool_calls") or []):
                index = len(calls) - ("id" not in call) if FLAW == "ignores-index" else call.get("index", position)
                total = calls.setdefault(index, {"name": call["function"].get("name"), "arguments": ""})
                total["arguments"] += call["function"].get("arguments", "")
    if FLAW == "hides-cut":
        finish = finish or "stop"
    if FLAW == "hides-length" and finish == "length":
        finish = "stop"
    return {"text": text, "calls": list(calls.values()), "finish": FINISHES[finish]}


for line in sys.stdin.buffer:
    job = json.loads(line)
    try:
        result = reply(job) if (job["kind"], job["api"]) == ("reply", "chat") else {"unsupported": True}
    except Exception as error:
        if FLAW == "crashes":
            raise
        result = {"error": repr(error)}
    print(json.dumps(result), flush=True)
