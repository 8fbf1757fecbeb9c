"""Running a site, its cameras and its broker on loopback. The benchmark of sites uses it too."""

import http.client
import json
import os
import signal
import socket
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("FRAMELANE_PROGRAM", ROOT / "build/framelane")).resolve()
TOKEN = "a-token-for-tests"


def eventually(condition, seconds=60):
    """Returns the first result that is true."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not come to pass"
        time.sleep(0.05)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def accepts(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


class Process:
    """It logs to a file in the folder, and is killed at the end of a `with`."""

    def __init__(self, folder, name, words, env=None):
        self.log_file = Path(folder) / f"{name}.log"
        with self.log_file.open("w") as log:
            self.process = subprocess.Popen(
                list(map(str, words)), cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.stop(signal.SIGKILL)

    def log(self):
        return self.log_file.read_text()

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        return self.process.wait(60)


class Answer:
    def __init__(self, response):
        self.status, self.headers, self.body = response.status, response.headers, response.read()

    def json(self):
        return json.loads(self.body)


class Server(Process):
    """`framelane serve` on the folder's site.toml."""

    def __init__(self, folder, *words, token=TOKEN, port=None, env=None):
        self.folder, self.port, self.token = Path(folder), port or free_port(), token
        own = {"XDG_STATE_HOME": str(self.folder / "state"), "FRAMELANE_TOKEN": token or "", **(env or {})}
        command = [PROGRAM, "serve", "site.toml", "--listen", f"127.0.0.1:{self.port}", *words]
        super().__init__(folder, "serve", command, {**os.environ, **own})
        eventually(lambda: "Serving" in self.log() or self.process.poll() is not None)
        assert self.process.poll() is None, self.log()
        self.url = f"http://127.0.0.1:{self.port}"

    def send(self, path, method="GET", body=None, headers=None):
        """Returns the response, whose body is still to be read. A header of None is left out."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        headers = {"Authorization": f"Bearer {self.token}", "Connection": "close", **(headers or {})}
        connection.request(method, path, body, {key: value for key, value in headers.items() if value is not None})
        return connection.getresponse()

    def ask(self, *arguments, **keywords):
        with self.send(*arguments, **keywords) as response:
            return Answer(response)

    def get(self, path):
        answer = self.ask(path)
        assert answer.status == 200, answer.body
        return answer.json()

    def patch(self, camera, values):
        return self.ask(f"/api/cameras/{camera}", "PATCH", json.dumps({"set": values}))

    def cameras(self):
        return {camera["name"]: camera for camera in self.get("/api/cameras")}

    def await_state(self, state, *names):
        def have_it():
            cameras = self.cameras()
            return all(cameras.get(name, {}).get("state") == state for name in names or cameras)

        eventually(have_it)

    def stage(self, camera, stage):
        return next(each for each in self.get(f"/api/cameras/{camera}")["chain"]["stage"] if each["id"] == stage)

    def text(self):
        return (self.folder / "site.toml").read_text()

    def save(self, text):
        """As an editor does, and waits until the server has said what it makes of it."""
        before = len(self.log())
        (self.folder / "draft").write_text(text)
        (self.folder / "draft").replace(self.folder / "site.toml")
        eventually(lambda: any(word in self.log()[before:] for word in ("applied", "go on as they were")))


def rtsp_server(folder, port):
    settings = f"rtspAddress: 127.0.0.1:{port}\nrtspTransports: [tcp]\npaths:\n  all_others:\n"
    (folder / "mediamtx.yml").write_text(
        settings + "".join(f"{each}: false\n" for each in ("rtmp", "hls", "webrtc", "srt"))
    )
    server = Process(folder, "mediamtx", ["mediamtx", "mediamtx.yml"])
    eventually(lambda: accepts(port))
    return server


def camera(folder, clip, port, name):
    words = ["ffmpeg", "-v", "error", "-re", "-stream_loop", -1, "-i", clip, "-c", "copy", "-rtsp_transport", "tcp"]
    return Process(folder, f"camera-{name}", [*words, "-f", "rtsp", f"rtsp://127.0.0.1:{port}/{name}"])


def broker(folder, port):
    (folder / "mosquitto.conf").write_text(f"listener {port} 127.0.0.1\nallow_anonymous true\n")
    server = Process(folder, "mosquitto", ["mosquitto", "-c", "mosquitto.conf"])
    eventually(lambda: accepts(port))
    return server


class Subscriber(Process):
    def __init__(self, folder, port):
        super().__init__(
            folder, "subscriber", ["mosquitto_sub", "-h", "127.0.0.1", "-p", port, "-q", 1, "-v", "-t", "#"]
        )

    def messages(self, topic):
        pairs = (line.split(" ", 1) for line in self.log().splitlines(keepends=True) if line.endswith("\n"))
        return [pair[1].strip() for pair in pairs if pair[0] == topic]

    def topics(self):
        return {line.split(" ", 1)[0] for line in self.log().splitlines()}
