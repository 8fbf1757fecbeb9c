"""Every row of the table of options, through each of its forms. A new option needs nothing here."""

import json
import re
import shlex
from pathlib import Path

import framelane
import pytest
from conftest import PROGRAM, ROOT, run
from framelane._load import native
from framelane._options import arguments_of

OPTIONS = json.loads(run(PROGRAM, "options", "--json").stdout)
BY_TYPE = {
    "flag": True,
    "integer": 3,
    "number": 2.5,
    "time": 7,
    "clock": "2026-03-01T08:00:00Z",
    "size": "640x480",
    "text": "gray",
    "file": "/some where/it's.mp4",
    "table": {"hog.scale": 1.5},
}
# These take only some values of their type.
BY_NAME = {
    "preset": "edges",
    "bitrate": 4_000_000,
    "input_option": {"rtsp_transport": "udp"},
    "keep": "14d",
    "keep_size": "500G",
    "clip_on": "crossing enter",
}
ONLY_FOR_THE_COMMAND = {"quiet", "jobs", "resume", "refresh", "dry_run"}
ARGUMENTS = {"input", "pipeline"}


def printed_job(*words):
    return run(PROGRAM, "process", "--print-job", *words).stdout


def flag_of(name):
    return "--" + name.replace("_", "-")


def words_of(name, value):
    if name == "input":
        return [value]
    if isinstance(value, list):
        return [word for each in value for word in words_of(name, each)]
    if isinstance(value, dict):
        return [f"{flag_of(name)}={key}={each}" for key, each in value.items()]
    return [flag_of(name)] if value is True else [flag_of(name), str(value)]


def toml_of(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{json.dumps(key)} = {toml_of(each)}" for key, each in value.items()) + " }"
    return json.dumps(value)


@pytest.mark.parametrize("option", OPTIONS, ids=lambda option: option["name"])
def test_an_option_goes_through_the_command_a_job_and_python_and_comes_back(option, tmp_path):
    name = option["name"]
    value = option["choices"][-1] if option["choices"] else BY_NAME.get(name, BY_TYPE[option["type"]])
    # Some options need one of these beside them.
    wanted = {"output": ["/v{segment}.mp4", "-"], "totals": "/t.csv", "clips": "/{time}.mp4", "preset": "people"}
    wanted[name] = value
    if name == "pipeline":
        del wanted["preset"]

    printed = printed_job(*(word for each in wanted.items() for word in words_of(*each)))
    assert (f"\n{name} = {toml_of(value)}\n" in printed) == (name != "allow_code")

    job = tmp_path / "job.toml"
    for text in ("".join(f"{key} = {toml_of(each)}\n" for key, each in wanted.items()), printed):
        job.write_text(text)
        assert printed_job("--job", job) == printed

    given = {key: wanted.pop(key) for key in ARGUMENTS & set(wanted)}
    if name in ONLY_FOR_THE_COMMAND:
        with pytest.raises(TypeError, match=name):
            arguments_of("Reader", wanted)
    else:
        assert native.job_text(arguments_of("Reader", wanted, **given)) == printed


def test_the_help_has_every_option():
    listed = re.findall(r"^ {2,10}(?:-\w, *)?(--[\w-]+)", run(PROGRAM, "process", "--help").stdout, re.MULTILINE)
    others = ["--help", "--job", "--print-job", "--with-secrets"]
    assert sorted(listed) == sorted([*others, *(flag_of(each["name"]) for each in OPTIONS if each["name"] != "input")])


def test_the_keywords_types_are_those_of_the_table():
    mend = shlex.join([str(PROGRAM), "options", "--python"]) + f" >{ROOT}/python/framelane/_keywords.py"
    assert Path(framelane.__file__).with_name("_keywords.py").read_text() == run(PROGRAM, "options", "--python").stdout, mend


def test_false_leaves_an_option_out_but_turns_live_off():
    text = native.job_text(arguments_of("Reader", {"results": False, "overwrite": False, "live": False, "end": None}))
    assert text == 'version = 1\nlive = "off"\n'
