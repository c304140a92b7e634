"""Loopback servers that stand in for the Hub and for other services, and a browser for ours."""

import base64
import hashlib
import json
import os
import re
import shutil
import threading
from collections import defaultdict
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest


@contextmanager
def serve(respond):
    """`respond(method, path, body, headers)` gives (status, bytes or JSON, headers)."""

    class Handler(BaseHTTPRequestHandler):
        def reply(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            path = unquote(urlsplit(self.path).path)
            status, content, headers = respond(self.command, path, body, self.headers)
            if not isinstance(content, bytes):
                content = json.dumps(content).encode()
                headers = {"Content-Type": "application/json", **headers}
            with suppress(ConnectionError):  # A client that timed out has gone.
                self.send_response(status)
                for name, value in {"Content-Length": len(content), **headers}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                if self.command != "HEAD":
                    self.wfile.write(content)

        do_GET = do_POST = do_HEAD = reply

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class Hub:
    """As much of the Hub's API as pushing and loading a model, and pushing a data set, need."""

    def __init__(self):
        self.repos = defaultdict(dict)
        self.created = []

    def sha(self, repo):
        return hashlib.sha1(b"".join(self.repos[repo].values())).hexdigest()

    def __call__(self, method, path, body, headers):
        host = f"http://{headers['Host']}"
        if path == "/api/repos/create":
            wanted = json.loads(body)
            self.created.append(wanted)
            shelf = "/datasets" if wanted.get("type") == "dataset" else ""
            return 200, {"url": f"{host}{shelf}/{wanted['organization']}/{wanted['name']}"}, {}
        if path == "/api/validate-yaml":
            return 200, {}, {}
        api = r"/api/(?:models|datasets)/([^/]+/[^/]+)(?:/(\w+)/[^/]+(/.+)?)?"
        if match := re.fullmatch(api, path):
            return self.api(host, *match.groups(), body)
        if match := re.fullmatch(r"/([^/]+/[^/]+)/resolve/[^/]+/(.+)", path):
            repo, name = match.groups()
            if (content := self.repos[repo].get(name)) is not None:
                etag = f'"{hashlib.sha1(content).hexdigest()}"'
                return 200, content, {"ETag": etag, "X-Repo-Commit": self.sha(repo)}
        return 404, {}, {"X-Error-Code": "EntryNotFound"}

    def api(self, host, repo, action, folder, body):
        files = self.repos[repo]
        if action == "preupload":
            mode = {"uploadMode": "regular", "shouldIgnore": False}
            return 200, {"files": [file | mode for file in json.loads(body)["files"]]}, {}
        if action == "commit":
            for line in map(json.loads, body.splitlines()):
                if line["key"] == "file":
                    files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
            sha = self.sha(repo)
            return 200, {"commitUrl": f"{host}/{repo}/commit/{sha}", "commitOid": sha}, {}
        if action == "tree":
            if folder:
                return 404, {}, {"X-Error-Code": "EntryNotFound"}
            listing = [
                {
                    "type": "file",
                    "path": name,
                    "size": len(data),
                    "oid": hashlib.sha1(data).hexdigest(),
                }
                for name, data in files.items()
            ]
            return 200, listing, {}
        siblings = [{"rfilename": name} for name in files]
        return 200, {"id": repo, "sha": self.sha(repo), "siblings": siblings}, {}


@contextmanager
def browser_page(width=1200, height=800):
    """A page of headless Chromium. It refuses other hosts, and lists them in `page.elsewhere`."""
    from playwright.sync_api import sync_playwright

    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "chrome"))), None)
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no chromium on PATH")
    flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
    flags += ["--disable-component-update", "--disable-sync", "--no-proxy-server"]
    flags += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=flags)
        page = browser.new_page(viewport={"width": width, "height": height})
        page.set_default_timeout(60_000)
        page.elsewhere = []

        def refuse(route):
            page.elsewhere.append(route.request.url)
            route.abort()

        page.route(re.compile(r"^https?://(?!127\.0\.0\.1[:/])"), refuse)
        try:
            yield page
        finally:
            browser.close()
