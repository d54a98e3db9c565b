"""From a camera's message to steering, on one thread, against DonkeyCar's CNN."""

import argparse
import ctypes
import itertools
import statistics
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias, cast

import av
import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter
from sensor_msgs.msg import CompressedImage, Image

from benchmarks import donkeycar, frame_speed_commands
from benchmarks.data import VIDEO, shared_tub
from benchmarks.donkeycar import FRAME_SIZE, TrainedDonkey
from saliency_nav.arrays import Picture, Size
from saliency_nav.images import JPEG_FORMAT, encode_jpeg
from saliency_nav.nodes.camera import Frame
from saliency_nav.sim import RATE_HZ, SPEED_MPS, Camera, Simulation
from saliency_nav.steering import BUNDLED_MODEL, Pilot

SIZES = (160, 120), (640, 480), (1920, 1080)
ENCODINGS = {"rgb8": "rgb8", "JPEG": "jpeg", "Bayer": "bayer_rggb8", "YUYV": "yuv422_yuy2"}
JPEG_QUALITY = 80
M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4

Message: TypeAlias = Image | CompressedImage
Contender = Callable[[Any], object]


def footage(count: int) -> tuple[list[Picture], str]:
    """Consecutive frames of a drive, and where they are from."""
    if VIDEO.exists():
        with av.open(str(VIDEO)) as video:
            frames = itertools.islice(video.decode(video=0), count)
            pictures = [cast("Picture", frame.to_ndarray(format="rgb24")) for frame in frames]
        return pictures, "a 960x540 highway video from Udacity's CarND-LaneLines-P1"
    simulation, pictures = Simulation(camera=Camera(size=(640, 480))), []
    for _ in range(count):
        pictures.append(simulation.render())
        simulation.advance(simulation.scripted_steering(1 / RATE_HZ), SPEED_MPS, 1 / RATE_HZ)
    return pictures, "the simulator at 640x480"


def camera_message(rgb: Picture, encoding: str) -> Message:
    """The picture as a camera's driver would publish it."""
    height, width = rgb.shape[:2]
    message: Message
    if encoding == "jpeg":
        data, message = encode_jpeg(rgb, JPEG_QUALITY), CompressedImage(format=JPEG_FORMAT)
    else:
        if encoding == "bayer_rggb8":
            mosaic = rgb[..., 1].copy()
            mosaic[::2, ::2], mosaic[1::2, 1::2] = rgb[::2, ::2, 0], rgb[1::2, 1::2, 2]
            data = mosaic.tobytes()
        elif encoding == "yuv422_yuy2":
            data = cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_YUY2).tobytes()
        else:
            data = rgb.tobytes()
        message = Image(height=height, width=width, encoding=encoding, step=len(data) // height)
    message.data.frombytes(data)
    return message


def donkey_frame(message: Message) -> Picture:
    """What a competent user gives DonkeyCar: OpenCV's plain conversion, and its quickest resize."""
    pixels: Any = np.frombuffer(message.data, np.uint8)
    if isinstance(message, CompressedImage):
        pixels = cv2.imdecode(pixels, cv2.IMREAD_COLOR)
    else:
        pixels = pixels.reshape(message.height, message.width, -1)
        if message.encoding == "bayer_rggb8":
            pixels = cv2.cvtColor(pixels, cv2.COLOR_BayerBG2RGB)
        elif message.encoding == "yuv422_yuy2":
            pixels = cv2.cvtColor(pixels, cv2.COLOR_YUV2RGB_YUY2)
    if pixels.shape[1::-1] != FRAME_SIZE:
        pixels = cv2.resize(pixels, FRAME_SIZE)
    if isinstance(message, CompressedImage):
        pixels = cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB)
    return cast("Picture", pixels)


def donkey_runtimes(donkey: TrainedDonkey) -> dict[str, Contender]:
    """DonkeyCar's steering for a message, by runtime, without the overhead of its own classes."""
    scale = np.float32(1 / 255)
    interpreter = Interpreter(str(donkey.tflite), num_threads=1)
    interpreter.allocate_tensors()
    signature = interpreter.get_signature_runner()
    input_at = signature.get_input_details()["img_in"]["index"]
    angle_at = signature.get_output_details()["n_outputs0"]["index"]
    # While a runner lives, the interpreter refuses to be called directly.
    del signature

    def on_onnxruntime(message: Message) -> float:
        inputs = {"img_in": donkey_frame(message)[None] * scale}
        return float(donkey.session.run(None, inputs)[0][0, 0])

    def on_tflite(message: Message) -> float:
        np.multiply(donkey_frame(message), scale, out=interpreter.tensor(input_at)()[0])
        interpreter.invoke()
        return float(interpreter.get_tensor(angle_at)[0, 0])

    return {"onnxruntime": on_onnxruntime, "TFLite": on_tflite}


def our_stages() -> dict[str, Contender]:
    """The steering node's calls from a message to steering, and the first of them alone."""
    pilot = Pilot.load(BUNDLED_MODEL)
    stamps_s = itertools.count(step=1 / pilot.info.rate_hz)

    def decode(message: Message) -> Picture:
        return Frame(message).thumbnail(pilot.info.retina)

    def steer(message: Message) -> float:
        frame = Frame(message)
        thumbnail = frame.thumbnail(pilot.info.retina)
        # The bundled model is for 4:3, but the check and the network cost the same at 16:9.
        pilot.info.camera_problem(frame.size(), None)
        return pilot.step(thumbnail, next(stamps_s)).steering

    return {"floor": decode, "ours": steer}


def race(
    contenders: Mapping[str, Contender], messages: Sequence[Message], rounds: int
) -> dict[str, float]:
    """Each contender's median CPU microseconds per message. They take turns with the whole clip."""
    times_ns: dict[str, list[int]] = {name: [] for name in contenders}
    for _, (name, contender), message in itertools.product(
        range(rounds), contenders.items(), messages
    ):
        start = time.thread_time_ns()
        contender(message)
        times_ns[name].append(time.thread_time_ns() - start)
    return {name: statistics.median(times) / 1e3 for name, times in times_ns.items()}


def rows(pictures: list[Picture], donkey: TrainedDonkey | None, rounds: int) -> Iterator[str]:
    rivals = donkey_runtimes(donkey) if donkey else {}
    contenders = {**our_stages(), **rivals}
    for size in SIZES:
        resized = [_resized(picture, size) for picture in pictures]
        for name, encoding in ENCODINGS.items():
            us = race(contenders, [camera_message(rgb, encoding) for rgb in resized], rounds)
            against = [f"{us[runtime]:,.0f}" for runtime in rivals] or ["not run", "not run"]
            ratio = (
                f"**{min(us[runtime] for runtime in rivals) / us['ours']:.1f}**" if rivals else ""
            )
            cells = [f"{size[0]}x{size[1]}", name, f"{us['floor']:,.0f}", f"{us['ours']:,.0f}"]
            yield f"| {' | '.join([*cells, *against, ratio])} |"


def _resized(rgb: Picture, size: Size) -> Picture:
    method = cv2.INTER_AREA if size[0] < rgb.shape[1] else cv2.INTER_CUBIC
    return cast("Picture", cv2.resize(rgb, size, interpolation=method))


def _keep_freed_memory() -> None:
    """Stop glibc from fetching fresh pages for each large frame, which slows only the rival."""
    if sys.platform == "linux":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_MAX, 0)
        libc.mallopt(M_TRIM_THRESHOLD, 1 << 30)


def section(quick: bool, tub: Path | None = None) -> str:
    """This benchmark's part of docs/benchmarks.md. Quick mode leaves DonkeyCar and training out."""
    count, rounds = (2, 2) if quick else (24, 10)
    donkey = None
    if not quick:
        tub = tub or shared_tub("usi_train")
        donkey = donkeycar.trained(tub) if tub else donkeycar.untrained()
        _keep_freed_memory()
    cv2.setNumThreads(1)
    pictures, source = footage(count)
    frames = "\n".join(rows(pictures, donkey, rounds))
    return f"""\
## Speed

`python -m benchmarks.frame_speed` times the way from a camera's message to steering, on one thread.
Ours is the steering node's calls with the bundled model, and its floor is our decoding alone.
DonkeyCar {donkeycar.VERSION}'s default CNN gets OpenCV's plain conversion and bilinear resize, and
the ratio is against the faster of its two runtimes. Each figure is the median CPU time in
microseconds, over {rounds} rounds in which all take turns with the same {count} frames, resized
from {source} (JPEG at quality {JPEG_QUALITY}).

| Camera | Encoding | Floor | Ours | DonkeyCar, onnxruntime | DonkeyCar, TFLite | Times faster |
|---|---|--:|--:|--:|--:|--:|
{frames}

{frame_speed_commands.table(quick, None if quick else tub)}

DonkeyCar takes no seed and stops early, so its time varies with its epochs.
Ours is slower on a processor without AVX-512 BF16.
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a few frames, and no DonkeyCar")
    parser.add_argument("--tub", type=Path, help="train on this tub instead of usi_train")
    arguments = parser.parse_args()
    print(section(arguments.quick, arguments.tub))


if __name__ == "__main__":
    main()
