"""The frames that a Director would send, for tests of the renderer's stages that need no process."""

from logic_proc.store import changes
from logic_proc.store.interfaces import DirectorState
from shm.protocol import wire


class FrameSource:
    def __init__(self, root):
        self.director = DirectorState(root.t2d_slot)
        changes.resend_all()

    def next_frame(self):
        frame = wire.decode(wire.EncodedFrame(changes.collect(1, self.director)).to_bytes())
        changes.mark_sent()
        return frame
