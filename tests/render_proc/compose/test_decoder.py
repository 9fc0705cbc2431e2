"""Decoding files for several clients."""

import threading
import weakref

import numpy as np

from render_proc.compose import decoder
from render_proc.compose.decoded_files import DecodedFiles
from tests.support import processes


def test_clients_that_ask_for_a_file_at_once_share_one_decoding_and_keep_nothing(monkeypatch):
    all_have_asked, decodings = threading.Event(), []

    def decode(name, _):
        decodings.append(name)
        all_have_asked.wait()
        return np.zeros((2, 3), np.uint32)

    monkeypatch.setattr(decoder, "_decode", decode)
    files = DecodedFiles(1 << 20)
    decoders = [decoder.Decoder(files) for _ in range(8)]
    for each in decoders:
        each.request(None, "black.png", b"a file", (3, 2))
    all_have_asked.set()
    pixels = [weakref.ref(each.result(wait=True)[1]) for each in decoders]
    assert len(decodings) == 1
    files.get(b"a file that fills the budget", lambda _: np.zeros(1 << 18, np.uint32))
    assert processes.eventually(lambda: not any(each() is not None for each in pixels))
    for each in decoders:
        each.close()
