"""The time from saving a kernel to the first result of the new code: kernel_latency.py PROGRAM VIDEO [OPTION...]

VIDEO plays as a live input, so it should last 20 seconds.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CODE = """PARAM(gain, 1.5, 0, 4, "How much redder.")
Color pixel(int x, int y) { Color color = input(x, y); color.r *= gain; return color; }
float measure(int x, int y) { return VERSION; }
"""


def main(program, video, *options):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "redder.cu")
        file.write_text(CODE.replace("VERSION", "0"))
        command = [program, "process", video, "-q", "--live", "on", "--watch", "--results", "-", *options]
        command += ["-p", f"kernel=file={file}"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, env={**os.environ, "XDG_CACHE_HOME": folder}) as run:
            versions = (json.loads(line)["kernel"]["max"] for line in run.stdout)
            next(versions)
            for version in range(1, 6):
                saved = time.perf_counter()
                file.write_text(CODE.replace("VERSION", str(version)))
                next(seen for seen in versions if seen == version)
                print(f"save {version}: {time.perf_counter() - saved:.2f} s")
            run.kill()


if __name__ == "__main__":
    main(*sys.argv[1:])
