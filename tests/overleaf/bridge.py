"""A stand-in for Overleaf: git's HTTP backend on loopback, behind a token, with its refusals."""

import base64
import io
import os
import shutil
import subprocess
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

ID = "0123456789abcdef01234567"
TOKEN = "olp_standInToken0123456789"


def git(folder, *words, feed=None):
    done = subprocess.run(["git", *words], cwd=folder, input=feed, capture_output=True, check=True)
    return done.stdout


class Bridge(HTTPServer):
    def __init__(self, folder, branch):
        super().__init__(("127.0.0.1", 0), Handler)
        self.repo, self.branch = folder / "git" / ID, branch
        self.site = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.site}/project/{ID}"  # as the browser shows it
        self.replies = []  # (status, text) for the next requests
        self.before_push = []  # called one at a time, after a push has learnt the tip
        self.drop_reply = False  # accept the next push, but break off
        (self.repo / "hooks").mkdir(parents=True)
        git(self.repo, "init", "--bare", "--template=", f"--initial-branch={branch}")
        hook = shutil.copy(Path(__file__).with_name("pre-receive"), self.repo / "hooks")
        os.chmod(hook, 0o755)
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def edit(self, changes, mode="100644"):
        """Commit as a co-author in the browser does. None deletes."""
        script = f"commit refs/heads/{self.branch}\ncommitter A <a@example.org> 0 +0000\ndata 0\n"
        stream = script.encode()
        if self._started():
            stream += f"from refs/heads/{self.branch}^0\n".encode()
        for name, content in changes.items():
            if content is None:
                stream += f"D {name}\n".encode()
            else:
                data = content.encode() if isinstance(content, str) else content
                stream += f"M {mode} inline {name}\ndata {len(data)}\n".encode() + data + b"\n"
        git(self.repo, "fast-import", "--quiet", feed=stream)

    def files(self):
        if not self._started():
            return {}
        with tarfile.open(fileobj=io.BytesIO(git(self.repo, "archive", "HEAD"))) as archive:
            return {m.name: archive.extractfile(m).read() for m in archive if m.isfile()}

    def text(self, name):
        return self.files()[name].decode()

    def commits(self):
        return int(git(self.repo, "rev-list", "--count", "--all"))

    def _started(self):
        return (self.repo / "refs" / "heads" / self.branch).exists()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        bridge = self.server
        path, _, query = self.path.partition("?")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        expected = "Basic " + base64.b64encode(f"git:{TOKEN}".encode()).decode()
        if self.headers.get("Authorization") != expected:
            return self.refuse(401, "Log in with a Git authentication token.")
        if bridge.replies:
            return self.refuse(*bridge.replies.pop(0))
        if not path.startswith(f"/git/{ID}/"):
            return self.refuse(404, "This Overleaf project does not exist")
        pushing = path.endswith("/git-receive-pack")
        if pushing and bridge.before_push:
            bridge.before_push.pop(0)()
        head, _, content = self.backend(path, query, body).partition(b"\r\n\r\n")
        if pushing and bridge.drop_reply:
            bridge.drop_reply = False
            return None
        return self.reply(200, dict(x.split(": ") for x in head.decode().splitlines()), content)

    do_POST = do_GET

    def backend(self, path, query, body):
        env = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.server.repo.parents[1]),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "REMOTE_USER": "git",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        command = ["git", "http-backend"]
        return subprocess.run(command, input=body, env=env, capture_output=True).stdout

    def refuse(self, status, text):
        headers = {"Content-Type": "text/plain", "WWW-Authenticate": 'Basic realm="Git Bridge"'}
        self.reply(status, headers, text.encode())

    def reply(self, status, headers, content):
        self.send_response(status)
        for key, value in {**headers, "Content-Length": len(content)}.items():
            self.send_header(key, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *args):
        pass
