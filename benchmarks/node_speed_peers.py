"""The other processes of `node_speed`: the bare node, and a viewer of every debug image."""

import sys

import rclpy
from rclpy.node import Node
from saliency_nav.msg import SteeringCommand
from sensor_msgs.msg import CompressedImage, Image

from saliency_nav.nodes.messages import NEWEST


def bare(node: Node) -> None:
    """Answers each frame without looking at it."""
    publisher = node.create_publisher(SteeringCommand, "steering", 1)

    def answer(frame: Image | CompressedImage) -> None:
        publisher.publish(SteeringCommand(header=frame.header))

    node.create_subscription(Image, "image", answer, NEWEST)
    node.create_subscription(CompressedImage, "image/compressed", answer, NEWEST)


def viewer(node: Node) -> None:
    """Subscribes reliably, as rviz does, to each view both raw and as JPEG."""
    from saliency_nav.nodes.debug_images import VIEWS

    for name in VIEWS:
        for kind, topic in ((Image, "image"), (CompressedImage, "image/compressed")):
            node.create_subscription(kind, f"{name}/{topic}", lambda _: None, 1, raw=True)


if __name__ == "__main__":
    role, namespace = sys.argv[1:]
    rclpy.init(args=[])
    peer = rclpy.create_node(role, namespace=namespace)
    {"bare": bare, "viewer": viewer}[role](peer)
    # A participant that dies without a word delays the discovery of the next by seconds.
    try:
        rclpy.spin(peer)
    except Exception:  # A signal ends the context, and whichever call comes next raises.
        if rclpy.ok():
            raise
    peer.destroy_node()
