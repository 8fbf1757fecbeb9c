"""Print the memory of a `framelane process` run as it passes some frame counts.

    memory.py 2000,20000 build/framelane process long.mp4 -p hog

With --serve CLIP.ts, the input is a live stream on loopback that drops the connection after each pass through
the clip, and the counts are of connections.
"""

import argparse
import http.server
import re
import shutil
import subprocess
import threading
from pathlib import Path


def memory(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    now, peak = (int(re.search(rf"{name}:\s+(\d+)", status)[1]) / 1024 for name in ("VmRSS", "VmHWM"))
    text = f"host {now:.1f} MB (peak {peak:.1f})"
    if shutil.which("nvidia-smi"):
        query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader"]
        text += ", GPU " + subprocess.check_output(query, text=True).strip()
    return text


def serve(clip):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.connections += 1
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + clip.read_bytes())

    server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
    server.connections = 0
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--serve", type=Path)
    parser.add_argument("counts")
    parser.add_argument("command", nargs=argparse.REMAINDER)
    arguments = parser.parse_args()
    counts = [int(count) for count in arguments.counts.split(",")]
    server = serve(arguments.serve) if arguments.serve else None
    url = [f"http://127.0.0.1:{server.server_port}/"] if server else []

    with subprocess.Popen([*arguments.command, *url, "-q", "--results", "-"], stdout=subprocess.PIPE) as run:
        for frames, _ in enumerate(run.stdout, 1):
            if counts and (server.connections if server else frames) >= counts[0]:
                print(f"{counts.pop(0)} {'connections' if server else 'frames'}: {memory(run.pid)}", flush=True)
                if not counts:
                    run.terminate()
    if counts:
        raise SystemExit(f"error: the run ended before {counts[0]}")


if __name__ == "__main__":
    main()
