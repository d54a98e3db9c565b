"""Frames from a camera, raw or compressed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rclpy.node import Node
from rclpy.subscription import Subscription
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from saliency_nav.arrays import Picture
from saliency_nav.images import (
    JPEG_FORMAT,
    compressed_size,
    compressed_to_rgb,
    encode_jpeg,
    raw_to_rgb,
)
from saliency_nav.nodes.messages import NEWEST, stamp_s

if TYPE_CHECKING:
    from saliency_nav.steering.retina import Retina

SUFFIX = "/compressed"


@dataclass(frozen=True)
class Frame:
    """A camera's message, not yet decoded. A bad one raises InputError when it is."""

    message: Image | CompressedImage

    @property
    def stamp_s(self) -> float:
        return stamp_s(self.message.header)

    def size(self) -> tuple[int, int]:
        if isinstance(self.message, Image):
            return self.message.width, self.message.height
        return compressed_size(self.message)

    def rgb(self, size: tuple[int, int] | None = None, unneeded_rows: int = 0) -> Picture:
        if isinstance(self.message, Image):
            return raw_to_rgb(self.message, size, unneeded_rows)
        return compressed_to_rgb(self.message, size)

    def thumbnail(self, retina: "Retina") -> Picture:
        """All that the retina needs of the frame."""
        return self.rgb(retina.thumbnail_size, retina.crop_rows)


class Camera:
    """Listens to `image` and `image/compressed`, and to the first alone while it has frames.

    As with image_transport, remapping `image` moves both. Remapping it to a name that ends in
    `/compressed` chooses that topic alone.
    """

    def __init__(self, node: Node, on_frame: Callable[[Frame], None]) -> None:
        self._node = node
        self._on_frame = on_frame
        self._compressed: Subscription | None = None
        self.topic: str = node.resolve_topic_name("image")
        if self.topic.endswith(SUFFIX):
            self._compressed_topic = self.topic
        else:
            node.create_subscription(Image, "image", self._on_raw, NEWEST)
            name = "image" + SUFFIX
            remapped = node.resolve_topic_name(name) != node.resolve_topic_name(
                name, only_expand=True
            )
            self._compressed_topic = name if remapped else self.topic + SUFFIX
        self.listen_to_both()

    def listen_to_both(self) -> None:
        """Call this when frames have stopped, in case the camera comes back compressed."""
        if self._compressed is None:
            self._compressed = self._node.create_subscription(
                CompressedImage,
                self._compressed_topic,
                lambda message: self._on_frame(Frame(message)),
                NEWEST,
            )

    def _on_raw(self, message: Image) -> None:
        self._on_frame(Frame(message))
        # A driver compresses its frames only while someone subscribes.
        if self._compressed is not None:
            self._node.destroy_subscription(self._compressed)
            self._compressed = None


def image_message(rgb: Picture, header: Header) -> Image:
    height, width = rgb.shape[:2]
    message = Image(header=header, height=height, width=width, encoding="rgb8", step=3 * width)
    # Many times quicker than assigning to `data`.
    message.data.frombytes(rgb.tobytes())
    return message


def jpeg_message(rgb: Picture, header: Header, quality: int) -> CompressedImage:
    message = CompressedImage(header=header, format=JPEG_FORMAT)
    message.data.frombytes(encode_jpeg(rgb, quality))
    return message
