"""The driver against real clusters. `run`, beside this file, starts it."""

import json
import os
import shlex
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from collections import Counter
from pathlib import Path

FRAMELANE = os.environ["FRAMELANE"]
SAMPLE = Path(__file__).resolve().parents[2] / "assets/sample.mp4"
CHAIN = ["--preset", "count", "--set", "hog.min_height=70", "--backend", "cpu"]
OUTPUTS = ["--results", "out/{name}.jsonl", "--summary", "out/{name}.json", "--report", "report.json"]
NAMES = ["a", "b b", "c", "d"]


class ClusterTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        (self.folder / "in").mkdir()
        for start, name in enumerate(NAMES):
            cut = ["-ss", str(start), "-i", SAMPLE, "-t", "5", "-q:v", "3", f"in/{name}.avi"]
            subprocess.run(["ffmpeg", "-v", "error", *cut], cwd=self.folder, check=True)
        # It notes each real run's worker, node and input.
        program = self.folder / "program"
        note = 'case "$*" in *--dry-run*) ;; *) echo "$PPID ${NODE-} ${*: -1}" >>runs;; esac'
        program.write_text(f'#!/bin/bash\n{note}\nexec {shlex.quote(FRAMELANE)} "$@"\n')
        program.chmod(0o755)

    def start(self, *options, chain=CHAIN):
        command = [sys.executable, "-m", "framelane_ray", "in", *OUTPUTS, "--program", "./program", "--cpus", "1"]
        driver = subprocess.Popen([*command, *options, "--", *chain], cwd=self.folder, stderr=subprocess.PIPE, text=True)
        self.addCleanup(driver.kill)
        return driver

    def finish(self, driver, status):
        said = driver.communicate(timeout=240)[1]
        self.assertEqual(driver.returncode, status, said)
        return said

    def runs(self):
        return [line.split(" ", 2) for line in (self.folder / "runs").read_text().splitlines()]

    def wait_for_work_on(self, node, other_than=None):
        """Gives the worker and the input of a run that has written a part of its results."""
        for _ in range(6000):
            for worker, where, name in self.runs() if (self.folder / "runs").exists() else []:
                results = self.folder / "out" / f"{Path(name).stem}.jsonl"
                is_wanted = where == node and name != other_than and results.exists()
                if is_wanted and 1 <= results.read_text().count("\n") <= 20:
                    return int(worker), name
            time.sleep(0.02)
        self.fail(f"nothing ran on the {node} node")

    def start_cluster(self):
        os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")
        from ray.cluster_utils import Cluster

        cluster = Cluster()
        self.addCleanup(cluster.shutdown)
        nodes = {}
        for name in ("head", "second"):
            options = {"include_dashboard": False} if name == "head" else {}
            nodes[name] = cluster.add_node(num_cpus=1, node_ip_address="127.0.0.1", env_vars={"NODE": name}, **options)
        return cluster, nodes

    def test_work_of_a_killed_worker_and_of_a_lost_node_is_done_again(self):
        cluster, nodes = self.start_cluster()
        driver = self.start("--address", cluster.address)
        worker, first = self.wait_for_work_on("head")
        os.kill(worker, signal.SIGKILL)
        _, second = self.wait_for_work_on("second", other_than=first)
        cluster.remove_node(nodes["second"], allow_graceful=False)
        self.assertIn("4 inputs: 4 done, 0 skipped, 0 failed", self.finish(driver, 0))

        tries = Counter(name for _, _, name in self.runs())
        self.assertEqual(tries, {f"in/{name}.avi": 2 if f"in/{name}.avi" in (first, second) else 1 for name in NAMES})
        written = sorted(path.name for path in (self.folder / "out").iterdir())
        self.assertEqual(written, sorted(f"{name}.{kind}" for name in NAMES for kind in ("json", "jsonl")))
        plain = []
        for name in NAMES:
            command = [FRAMELANE, "process", f"in/{name}.avi", *CHAIN, "-qy", "--results", "-", "--summary", "plain.json"]
            expected = subprocess.run(command, cwd=self.folder, stdout=subprocess.PIPE, check=True).stdout
            self.assertEqual((self.folder / "out" / f"{name}.jsonl").read_bytes(), expected)
            plain.append(json.loads((self.folder / "plain.json").read_text()))

        report = json.loads((self.folder / "report.json").read_text())
        self.assertEqual((report["inputs"], report["frames"], report["failed"]), (4, 200, []))
        self.assertEqual(report["detections"], sum(summary["detections"] for summary in plain))
        self.assertGreater(report["detections"], 200)
        self.assertEqual(report["totals"]["track"]["tracks"], sum(summary["track"]["tracks"] for summary in plain))

    def test_starts_ray_by_itself_goes_on_after_a_bad_input_and_resumes(self):
        (self.folder / "in/bad.mp4").write_text("no video")
        chain = ["-p", "stats"]
        self.assertIn("error: in/bad.mp4: ", self.finish(self.start(chain=chain), 1))
        report = json.loads((self.folder / "report.json").read_text())
        self.assertEqual((report["frames"], [failure["input"] for failure in report["failed"]]), (200, ["in/bad.mp4"]))

        for name in ("in/bad.mp4", "out/c.jsonl", "runs"):
            (self.folder / name).unlink()
        self.assertIn("1 done, 3 skipped, 0 failed; 200 frames", self.finish(self.start(chain=chain), 0))
        self.assertEqual([name for _, _, name in self.runs()], ["in/c.avi"])

    def test_mistakes_are_refused_before_ray_starts(self):
        self.assertIn("did you mean 'hog'?", self.finish(self.start(chain=["-p", "hgo"]), 2))
        self.assertIn("is no report", self.finish(self.start("--report", "in/a.avi"), 2))
        (self.folder / "in/a.mp4").symlink_to(SAMPLE)
        self.assertIn("would both write", self.finish(self.start(), 2))
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["in", "program"])
