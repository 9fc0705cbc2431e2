"""The resources that one reader of the ledger holds. It gets each when first needed, and keeps it while it lives."""

from collections.abc import Callable, Iterable

from logic_proc.store.interfaces import ResourceInterface
from logic_proc.store.ledger import ledger
from logic_proc.store.process import registry
from shm.protocol.wire import COMMAND_FIELDS, Command

_MOST_PATCHES = 256  # past that many unsent ones, their images are sent whole
_RANKS = {name: rank for rank, name in enumerate(COMMAND_FIELDS)}


def _needs(command: Command) -> list[int]:
    match command.name:
        case "region":
            return [command.fields["image"]]
        case "material":
            return [region for _, region in command.fields["textures"]]
        case "group":
            return list(command.fields["materials"])
    return []


class Holdings:
    def __init__(self) -> None:
        self.defined: set[int] = set()
        self.targets: dict[int, int] = {}  # of the images that are painted: the slot of each one's node
        self._known: set[int] = set()  # defined, or in a frame that may yet be sent
        # Each with the ledger's time.
        self._changed: dict[int, int] = {}
        self._released: dict[int, int] = {}
        self._patches: list[tuple[int, Command]] = []
        ledger.readers.add(self)

    def assume(self, ids: Iterable[int]) -> None:
        self.defined = set(ids)
        self._known = set(self.defined)
        for resource in filter(None, map(registry.get, self.defined)):
            if resource.t2d_command == "image" and (slot := resource.t2d_fields()["target"]):
                self.targets[resource.t2d_id] = slot

    @property
    def is_settled(self) -> bool:
        """Whether the reader's copies are all up to date."""
        return not (self._changed or self._released or self._patches)

    def living(self) -> list[int]:
        return list(self._known)

    def note(self, commands: list[Command]) -> None:
        for command in commands:
            if (resource_id := command.resource) not in self._known:
                continue
            if command.name == "patch":
                self._patches.append((ledger.now, command))
            elif command.name == "release":
                self._released[resource_id] = ledger.now
                self._known.remove(resource_id)
                self.targets.pop(resource_id, None)
            else:
                self._changed[resource_id] = ledger.now
        if len(self._patches) > _MOST_PATCHES:
            self._changed |= {patch.resource: ledger.now for _, patch in self._patches}
            self._patches = []

    def collect(self, used: list[int]) -> tuple[list[Command], Callable[[], None]]:
        """The commands that the reader lacks, and what to call once it has them."""
        defined, now = self.defined, ledger.now
        wanted = [each for each in used if each not in defined] + [each for each in self._changed if each in defined]
        if not wanted and self.is_settled:
            return [], _do_nothing
        definitions: dict[int, Command] = {}
        targets: list[ResourceInterface] = []
        while wanted:
            if (resource_id := wanted.pop()) not in definitions and (resource := registry.get(resource_id)) is not None:
                command = definitions[resource_id] = resource.t2d_definition()
                wanted += [each for each in _needs(command) if each not in defined]
                if command.name == "image" and command.fields["target"]:
                    self.targets[resource_id] = command.fields["target"]
                    targets.append(resource)
        self._known.update(definitions)
        releases = [each for each in self._released if each in defined]
        commands = [Command("release", each, {}) for each in releases]
        commands += sorted(definitions.values(), key=lambda command: _RANKS[command.name])
        patchable = (defined & self._known) - definitions.keys() if self._patches else ()
        commands += [patch for _, patch in self._patches if patch.resource in patchable]

        def mark_sent() -> None:
            defined.difference_update(releases)
            defined.update(definitions)
            self._changed = {each: when for each, when in self._changed.items() if when > now}
            self._released = {each: when for each, when in self._released.items() if when > now}
            self._patches = [each for each in self._patches if each[0] > now]
            while targets:
                targets.pop().t2d_sent()  # it lets go of any pixels that it was restored with

        return commands, mark_sent


def _do_nothing() -> None:
    pass
