"""A ROS 1 bag, read from front to back so that one with no index gives all that is whole."""

import io
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

from rosbags.rosbag1.reader import (
    Header,
    RecordType,
    decompressors,
    read_bytes,
    read_uint32,
)
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.msg import normalize_msgtype
from rosbags.typesys.store import Typestore

from saliency_nav.errors import InputError
from saliency_nav.recordings.storage import Message, Topic, loss, survey

_MAGIC = b"#ROSBAG V2.0\n"


class Ros1File:
    """A `Storage`. On damage rosbags raises whatever its decoders do: hence Exception."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.damage = ""
        self._topics: dict[int, Topic] = {}
        self._definitions: dict[str, str] = {}
        with path.open("rb") as file:
            if file.read(len(_MAGIC)) != _MAGIC:
                raise InputError(f"{path} is empty or not a ROS 1 bag. Copy the bag again.")
            try:
                self.counts, self.span_ns = self._read_index(file)
                self._closed = True
            except Exception:
                self._closed = False
                self.counts, self.span_ns = survey(self.messages(None))

    def _read_index(self, file: BinaryIO) -> tuple[dict[Topic, int], tuple[int, int]]:
        bag = Header.read(file, RecordType.BAGHEADER)
        if not file.seek(bag.get_uint64("index_pos")):
            raise EOFError("The recorder did not live to write the index.")
        for _ in range(bag.get_uint32("conn_count")):
            self._learn(Header.read(file, RecordType.CONNECTION), file)
        counts, times = Counter(dict.fromkeys(self._topics.values(), 0)), []
        for _ in range(bag.get_uint32("chunk_count")):
            chunk = Header.read(file, RecordType.CHUNK_INFO)
            for _ in range(read_uint32(file) // 8):
                topic = self._topics[read_uint32(file)]
                counts[topic] += read_uint32(file)
                times += [chunk.get_time("start_time"), chunk.get_time("end_time")]
        return dict(counts), (min(times, default=0), max(times, default=0))

    def _learn(self, record: Header, file: BinaryIO) -> None:
        connection = Header.read(file)
        type_name = normalize_msgtype(connection.get_string("type"))
        self._topics[record.get_uint32("conn")] = Topic(record.get_string("topic"), type_name)
        self._definitions[type_name] = connection["message_definition"].decode(errors="replace")

    def messages(self, topics: Collection[Topic] | None) -> Iterator[Message]:
        """None stands for every topic."""
        size, read, lost = self._path.stat().st_size, len(_MAGIC), 0
        with self._path.open("rb") as file:
            file.seek(read)
            try:
                while read < size:
                    record = Header.read(file)
                    if record.get_uint8("op") != RecordType.CHUNK:
                        yield from self._record(record, file, topics)
                    elif (method := record.get_string("compression")) == "none":
                        read_uint32(file)  # Its records follow, even if it was never finished.
                    else:
                        packed = read_bytes(file, read_uint32(file))
                        try:
                            yield from self._chunk(decompressors[method](packed), topics)
                        except Exception:
                            lost += len(packed)
                    read = file.tell()
            except Exception:
                lost += size - read
        if lost or not self._closed:
            self.damage = loss(self._path, lost, self._closed)

    def _chunk(self, data: bytes, topics: Collection[Topic] | None) -> Iterator[Message]:
        chunk = io.BytesIO(data)
        while chunk.tell() < len(data):
            yield from self._record(Header.read(chunk), chunk, topics)

    def _record(
        self, record: Header, file: BinaryIO, topics: Collection[Topic] | None
    ) -> Iterator[Message]:
        kind = record.get_uint8("op")
        if kind == RecordType.CONNECTION:
            self._learn(record, file)
            return
        length = read_uint32(file)
        topic = self._topics.get(record.get_uint32("conn")) if kind == RecordType.MSGDATA else None
        if topic and (topics is None or topic in topics):
            yield Message(topic, record.get_time("time"), read_bytes(file, length), self._parse)
        else:
            file.seek(length, io.SEEK_CUR)

    def _parse(self, data: bytes, type_name: str) -> Any:
        return _typestore(type_name, self._definitions[type_name]).deserialize_ros1(data, type_name)


@cache
def _typestore(type_name: str, definition: str) -> Typestore:
    """A ROS 1 bag holds the whole definition of each of its types."""
    store = get_typestore(Stores.EMPTY)
    store.register(get_types_from_msg(definition, type_name))
    return store
