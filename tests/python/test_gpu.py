"""Sharing a GPU with PyTorch."""

import random

import framelane
import numpy as np
import pytest
from conftest import need_gpu, run_script


@pytest.fixture
def torch():
    need_gpu()
    return pytest.importorskip("torch")


def test_a_tensor_is_the_images_own_memory(torch, pattern):
    frame = next(framelane.open(pattern, backend="cuda"))
    tensor = torch.from_dlpack(frame.image)
    assert tensor.is_cuda and tensor.is_contiguous() and tensor.dtype == torch.uint8
    assert np.array_equal(tensor.cpu(), next(framelane.open(pattern, backend="cpu")).image)
    assert torch.from_dlpack(frame.image).data_ptr() == tensor.data_ptr()
    assert np.array_equal(np.from_dlpack(frame.image, device="cpu"), tensor.cpu())
    assert not np.asarray(frame.image).flags.writeable and np.array(frame.image).flags.writeable


@pytest.mark.parametrize("batch", [None, 5])
def test_no_tensor_changes_under_a_slow_consumer(batch, torch, pattern):
    """The consumer's streams are not the one that takes the tensors, and are never told to us."""
    expected = torch.stack([torch.from_numpy(frame.image) for frame in framelane.open(pattern, backend="cpu")]).cuda()
    torch.cuda.synchronize()
    streams, choice, held, differences = [torch.cuda.Stream(), torch.cuda.Stream()], random.Random(1), [], []

    def consume(number, tensor):
        with torch.cuda.stream(choice.choice(streams)):
            torch.cuda._sleep(2_000_000)
            differences.append((tensor != expected[number : number + (batch or 1)]).sum())

    for _ in range(4):
        for item in framelane.open(pattern, backend="cuda", decoders=4, batch=batch):
            held.append(((item[0] if batch else item).number, torch.from_dlpack(item.image)))
            while held and choice.random() < 0.5:
                consume(*held.pop(choice.randrange(len(held))))
    while held:
        consume(*held.pop())
    torch.cuda.synchronize()
    assert len(differences) == 4 * 240 // (batch or 1)
    assert torch.stack(differences).sum() == 0


def test_a_chain_waits_for_the_stream_that_writes_its_tensor(torch, backend):
    chain = framelane.Chain("", backend=backend)
    with torch.cuda.stream(torch.cuda.Stream()):
        planes = torch.zeros((3, 90, 70), dtype=torch.uint8, device="cuda")
        for level in range(1, 6):
            torch.cuda._sleep(50_000_000)
            planes[1] = level
            assert (np.asarray(chain(planes.permute(1, 2, 0)).image) == [0, level, 0]).all()


def test_what_a_slow_stream_draws_on_a_frame_is_written(torch, pattern, tmp_path):
    with framelane.Writer(tmp_path / "out.mkv", codec="ffv1") as writer, torch.cuda.stream(torch.cuda.Stream()):
        for frame in framelane.open(pattern, frames=5, backend="cuda"):
            tensor = torch.from_dlpack(frame.image)
            torch.cuda._sleep(50_000_000)
            tensor.fill_(frame.number)
            writer.write(frame)
    assert [np.unique(np.asarray(frame.image)).tolist() for frame in framelane.open(tmp_path / "out.mkv")] == [
        [0],
        [1],
        [2],
        [3],
        [4],
    ]


def test_the_devices_flags_stay(torch):
    run_script("""
import ctypes, framelane, torch
def flags():
    value, active = ctypes.c_uint(), ctypes.c_int()
    assert ctypes.CDLL('libcuda.so.1').cuDevicePrimaryCtxGetState(0, ctypes.byref(value), ctypes.byref(active)) == 0
    return value.value
torch.zeros(1, device='cuda')
before = flags()
next(framelane.open(sample, backend='cuda')).image
assert flags() == before
""")


@pytest.mark.parametrize("use", ["torch.zeros(1, device='cuda')", "list(framelane.open(sample, frames=1))"])
def test_a_process_that_is_forked_too_late_is_told_so(use, torch):
    said = run_script(f"""
import framelane, os, torch
{use}
if os.fork() == 0:
    print(type(next(framelane.open(sample)).image).__name__, flush=True)
    os._exit(0)
os.wait()
""")
    assert said.stdout == "ndarray\n" and "running on the CPU" in said.stderr and "spawn" in said.stderr
