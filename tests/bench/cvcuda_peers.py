"""Time CV-CUDA on the benchmark's image operations, for `bench --peers`: cvcuda_peers.py VIDEO

It needs CV-CUDA and PyTorch, and uses the same frames and method as `bench`.
"""

import itertools
import statistics
import subprocess
import sys

import cvcuda
import torch

WIDTH, HEIGHT = 3840, 2160
MIRROR = cvcuda.Border.REFLECT101


def frames_of(video, channels):
    chosen = f"select='gt(n,0)*not(mod(n,100))',scale={WIDTH}:{HEIGHT}"
    form = [
        "-fps_mode",
        "passthrough",
        "-frames:v",
        "7",
        "-pix_fmt",
        "gray" if channels == 1 else "rgba",
        "-f",
        "rawvideo",
    ]
    raw = subprocess.check_output(["ffmpeg", "-nostdin", "-v", "error", "-i", video, "-vf", chosen, *form, "-"])
    return torch.frombuffer(bytearray(raw), dtype=torch.uint8).reshape(-1, 1, HEIGHT, WIDTH, channels).cuda()


def operations(channels, src):
    def box(side):
        return lambda dst, src: cvcuda.averageblur_into(dst, src, (side, side), border=MIRROR)

    both = {
        "gaussian 5x5": lambda dst, src: cvcuda.gaussian_into(dst, src, (5, 5), (0.7, 0.7), MIRROR),
        "gaussian 15x15": lambda dst, src: cvcuda.gaussian_into(dst, src, (15, 15), (2.3, 2.3), MIRROR),
        "box 15x15": box(15),
        "box 17x17": box(17),
        "median 3x3": lambda dst, src: cvcuda.median_blur_into(dst, src, (3, 3)),
        "median 5x5": lambda dst, src: cvcuda.median_blur_into(dst, src, (5, 5)),
        "bilateral 9": lambda dst, src: cvcuda.bilateral_filter_into(dst, src, 9, 30, 3, MIRROR),
        "dilate 5x5": lambda dst, src: cvcuda.morphology_into(dst, src, cvcuda.MorphologyType.DILATE, (5, 5), (2, 2)),
    }
    if channels == 4:
        nv12 = [
            tensor_of(torch.randint(16, 236, (1, HEIGHT * 3 // 2, WIDTH, 1), dtype=torch.uint8, device="cuda"))
            for _ in range(16)
        ]
        rgb = [tensor_of(torch.empty((1, HEIGHT, WIDTH, 3), dtype=torch.uint8, device="cuda")) for _ in range(8)]
        pairs, code = zip(itertools.cycle(rgb), itertools.cycle(nv12)), cvcuda.ColorConversion.YUV2RGB_NV12
        return both | {"nv12 to rgb": lambda *_: cvcuda.advcvtcolor_into(*next(pairs), code, cvcuda.ColorSpec.BT709)}
    counts, extremes = cvcuda.histogram(src), cvcuda.min_max_loc(src, 1)
    return both | {
        "histogram": lambda _, src: cvcuda.histogram_into(counts, src),
        "equalize": cvcuda.histogrameq_into,
        "clahe": lambda dst, src: cvcuda.clahe_into(dst, src, 2, (8, 8)),
        "min and max at": lambda _, src: cvcuda.min_max_loc_into(*extremes, src),
    }


def tensor_of(pixels):
    return cvcuda.as_tensor(pixels, "NHWC")


def microseconds(call, pairs):
    times, turns = [], itertools.cycle(pairs)
    for _ in range(7):
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        # The GPU is held up until the whole batch is enqueued, so that Python's own time does not count.
        torch.cuda._sleep(20_000_000)
        start.record()
        for pair in itertools.islice(turns, 50):
            call(*pair)
        end.record()
        end.synchronize()
        times.append(1000 * start.elapsed_time(end) / 50)
    return statistics.median(times)


def main(video):
    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream), cvcuda.as_stream(stream):
        for channels, form in (1, "gray"), (4, "colour"):
            frames = frames_of(video, channels)
            count = -(-200_000_000 // (WIDTH * HEIGHT * channels))
            pairs = [
                (tensor_of(torch.empty_like(frames[0])), tensor_of(frames[i % len(frames)].clone()))
                for i in range(count)
            ]
            for name, call in operations(channels, pairs[0][1]).items():
                print(f"{name}, {form}\tCV-CUDA\t{microseconds(call, pairs):.2f}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
