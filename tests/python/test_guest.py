"""Living in somebody else's process."""

import importlib.util
import itertools
import os
import signal
import subprocess
import sys
import threading
import time

import framelane
import pytest
from conftest import SAMPLE, ffmpeg, run_script

USES = {
    "av": "next(av.open(sample).decode(video=0))",
    "cv2": "assert cv2.VideoCapture(sample).read()[0]",
    "framelane": "assert next(framelane.open(sample, 'hog')).image.shape[2] == 3",
    "torch": "assert torch.from_dlpack(next(framelane.open(sample)).image).any()",
}


def open_files():
    return {os.path.realpath(entry) for entry in os.scandir("/proc/self/fd")}


@pytest.mark.parametrize(
    "order",
    [*itertools.permutations(["av", "cv2", "framelane"]), ("torch", "cv2", "framelane"), ("framelane", "cv2", "torch")],
    ids="-".join,
)
def test_any_order_of_import_works(order):
    if absent := [name for name in order if importlib.util.find_spec(name) is None]:
        pytest.skip(f"{absent[0]} is not installed")
    assert run_script("\n".join([f"import {', '.join(order)}", *(USES[name] for name in order * 2)])).returncode == 0


def test_the_hosts_signals_and_libav_log_stay_its_own():
    said = run_script("""
import ctypes, framelane
status = lambda: [line for line in open('/proc/self/status') if line.startswith(('SigBlk', 'SigIgn'))]
libav = ctypes.CDLL(next(line.split()[-1] for line in open('/proc/self/maps') if '/libavutil.so' in line))
before = status()
list(framelane.open(sample, frames=2))
assert status() == before
libav.av_log(None, 16, b'the host speaks')
""")
    assert said.stderr == "the host speaks"


@pytest.mark.parametrize("first", ["", "ctypes.CDLL(ctypes.util.find_library('avformat'))"], ids=["ours", "the host's"])
def test_no_token_of_a_playlist_is_printed_whoever_has_loaded_libav(first, tmp_path):
    ffmpeg("-i", SAMPLE, "-t", 2, "-c:v", "mpeg2video", "-g", 10, "-hls_time", 1, tmp_path / "a.m3u8")
    playlist = tmp_path / "a.m3u8"
    playlist.write_text(playlist.read_text().replace(".ts\n", ".ts?token=Hunter2\n"))
    (tmp_path / "empty.ts").write_bytes(b"no video")
    (tmp_path / "b.m3u8").write_text(playlist.read_text().replace("a0.ts", "empty.ts").replace("a1.ts", "empty.ts"))
    said = run_script(f"""
import contextlib, ctypes, ctypes.util, functools, http.server, threading
{first}
import framelane
http.server.SimpleHTTPRequestHandler.log_message = lambda *arguments: None
serve = functools.partial(http.server.SimpleHTTPRequestHandler, directory={str(tmp_path)!r})
server = http.server.ThreadingHTTPServer(('127.0.0.1', 0), serve)
threading.Thread(target=server.serve_forever, daemon=True).start()
print(len(list(framelane.open(f'http://127.0.0.1:{{server.server_port}}/a.m3u8'))))
with contextlib.suppress(framelane.Error):
    list(framelane.open(f'http://127.0.0.1:{{server.server_port}}/b.m3u8'))
""")
    assert said.stdout == "20\n"
    assert "Hunter2" not in said.stderr


def test_a_damaged_file_prints_nothing(tmp_path):
    ffmpeg("-i", SAMPLE, "-c:v", "mpeg4", tmp_path / "whole.mkv")
    (tmp_path / "cut.mkv").write_bytes((tmp_path / "whole.mkv").read_bytes()[:200_000])
    said = run_script(f"""
import framelane, logging
logging.disable()
assert list(framelane.open({str(tmp_path / "cut.mkv")!r}))
""")
    assert said.stderr == ""


def test_leaving_a_loop_frees_the_input(pattern):
    list(framelane.open(pattern, frames=1))
    threads = len(os.listdir("/proc/self/task"))
    video = framelane.open(pattern, decoders=3)
    for frame in video:
        if frame.number == 100:
            assert str(pattern) in open_files()
            break
    assert str(pattern) not in open_files()
    deadline = time.monotonic() + 10  # A joined thread is still listed for a moment.
    while len(os.listdir("/proc/self/task")) > threads + os.cpu_count() and time.monotonic() < deadline:
        time.sleep(0.01)
    assert len(os.listdir("/proc/self/task")) <= threads + os.cpu_count()
    assert frame.image.shape == (180, 322, 3)


def test_other_threads_run_while_it_waits(tmp_path):
    os.mkfifo(tmp_path / "pipe")

    def feed():
        time.sleep(0.2)
        (tmp_path / "pipe").write_bytes(b"YUV4MPEG2 W2 H2 F1:1 Cmono\nFRAME\nabcd")

    threading.Thread(target=feed).start()
    assert len(list(framelane.open(tmp_path / "pipe"))) == 1


@pytest.mark.parametrize(
    "wait",
    [
        "framelane.open(pipe)",
        "list(framelane.open('color=rate=0.01:size=32x32', input_format='lavfi', live=True))",
        "with framelane.Writer(pipe, overwrite=True) as writer:\n  for frame in framelane.open(sample): writer.write(frame)",
    ],
    ids=["opening", "reading", "writing"],
)
def test_ctrl_c_interrupts(wait, tmp_path):
    os.mkfifo(tmp_path / "pipe.mkv")
    script = f"import framelane, signal\nsignal.signal(signal.SIGINT, signal.default_int_handler)\nsample, pipe = {str(SAMPLE)!r}, 'pipe.mkv'\nprint(flush=True)\n{wait}"
    with subprocess.Popen(
        [sys.executable, "-c", script], cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as child:
        try:
            child.stdout.readline()
            time.sleep(0.5)
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=20)[1].splitlines()[-1] == "KeyboardInterrupt"
        finally:
            child.kill()


def test_the_interpreter_may_exit_with_all_still_open(tmp_path):
    said = run_script(
        """
import framelane, sys, threading
video, chain, writer = framelane.open(sample, preset='people'), framelane.Chain('gray'), framelane.Writer(sys.argv[1])
frame = chain(next(video))
writer.write(frame)
image = frame.image
threading.Thread(target=lambda: [frame.image for frame in framelane.open(sample, live=True)], daemon=True).start()
next(video)
""",
        tmp_path / "out.mp4",
    )
    assert said.stderr == ""
    assert len(list(framelane.open(tmp_path / "out.mp4"))) == 1


def test_a_daemon_thread_that_reads_on_after_the_exit_ends_in_silence():
    said = run_script("""
import atexit, threading
has_exited = threading.Event()
atexit.register(lambda: (has_exited.set(), thread.join()))  # It runs after Framelane's own.
import framelane
video = framelane.open(sample)
thread = threading.Thread(target=lambda: (has_exited.wait(), next(video)), daemon=True)
thread.start()
""")
    assert said.stderr == ""


def test_forks_in_the_midst_of_work_do_not_hang():
    run_script("""
import framelane, os, signal, threading
image = next(framelane.open(sample, backend='cpu')).image
work = lambda: framelane.Chain('gaussian', backend='cpu')(image)
chain, is_done = framelane.Chain('gaussian', backend='cpu'), threading.Event()
chain(image)
def keep_busy():
    while not is_done.is_set():
        chain(image)
thread = threading.Thread(target=keep_busy, daemon=True)
thread.start()
for _ in range(200):
    if os.fork() == 0:
        signal.alarm(20)
        work()
        os._exit(0)
    assert os.wait()[1] == 0
is_done.set()
thread.join()
""")


def test_a_forked_process_works_or_says_why_not():
    said = run_script("""
import framelane, os, sys
chain, video = framelane.Chain('hog', backend='cpu'), framelane.open(sample, backend='cpu')
chain.set('hog.threshold', 0.2)
expected = chain(next(video)).results
if os.fork() == 0:
    assert chain(next(framelane.open(sample, backend='cpu'))).results == expected
    try:
        next(video)
    except framelane.Error as error:
        print(error)
    sys.exit()
assert os.wait()[1] == 0 and next(video).number == 1
""")
    assert "open it in the worker" in said.stdout


def test_a_forked_process_runs_a_network_that_its_parent_has_run():
    try:
        framelane.Chain("detect", backend="cpu", offline=True)
    except framelane.Error as error:
        (pytest.fail if os.environ.get("FRAMELANE_REQUIRE_NETWORKS") else pytest.skip)(str(error))
    run_script("""
import framelane, os, signal, sys
chain, image = framelane.Chain('detect', backend='cpu'), next(framelane.open(sample, backend='cpu')).image
expected = chain(image).detections
if os.fork() == 0:
    signal.alarm(30)
    sys.exit(chain(image).detections != expected)
assert expected and os.wait()[1] == 0
""")


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_a_data_loader_may_have_workers(start, tmp_path):
    pytest.importorskip("torch")
    (tmp_path / "load.py").write_text(f"""
import framelane, torch

class Clips(torch.utils.data.IterableDataset):
    def __init__(self):
        self.chain = framelane.Chain('resize=width=64', backend='cpu')

    def __iter__(self):
        for frame in framelane.open({str(SAMPLE)!r}, frames=6, backend='cpu'):
            yield torch.from_dlpack(self.chain(frame).image)

if __name__ == '__main__':
    clips = Clips()
    here = torch.stack(list(clips))
    batches = list(torch.utils.data.DataLoader(clips, batch_size=6, num_workers=2, multiprocessing_context={start!r}))
    print([torch.equal(batch, here) for batch in batches])
""")
    assert subprocess.check_output([sys.executable, tmp_path / "load.py"], text=True, timeout=120) == "[True, True]\n"


def test_a_missing_library_names_its_package():
    said = run_script(
        """
import importlib.machinery
def fail(loader, spec):
    raise ImportError('libavformat.so.59: cannot open shared object file: No such file or directory')
import numpy
importlib.machinery.ExtensionFileLoader.create_module = fail
import framelane
""",
        check=False,
    )
    assert "install the package libavformat59" in said.stderr
