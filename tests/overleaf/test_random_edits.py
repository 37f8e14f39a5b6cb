"""Two machines and a co-author in the browser edit, sync, race and crash. No edit is lost."""

import random
import re

import pytest

from overleaf.machine import Machine
from pgfpress import files
from pgfpress.errors import PressError

NAMES = ("a.tex", "b.tex", "part/c.tex")


class World:
    """Each edit adds a word of its own to a line, so a lost edit is a missing word."""

    def __init__(self, seed, bridge, machines):
        self.random, self.bridge, self.machines = random.Random(seed), bridge, machines
        self.words, self.conflicts = set(), 0

    def edited(self, text):
        lines = text.splitlines() or [f"line {n}" for n in range(8)]
        word = f"w{len(self.words)}"
        self.words.add(word)
        lines[self.random.randrange(len(lines))] += f" {word}"
        end = self.random.choice(["\n", "\r\n"])
        return end.join(lines) + end

    def edit_there(self, _machine=None):
        name = self.random.choice(NAMES)
        self.bridge.edit({name: self.edited(self.bridge.files().get(name, b"").decode())})

    def edit_here(self, machine):
        name = self.random.choice(NAMES)
        machine.write(name, self.edited(machine.snapshot().get(name, b"").decode()))

    def rebuild(self, machine):
        machine.figure("fig1", str(self.random.random()))
        machine.push()

    def pull(self, machine):
        try:
            machine.pull()
        except PressError as error:
            assert "both here and on Overleaf" in error.cause
            self.conflicts += 1
            for name in set(NAMES) & machine.snapshot().keys():  # keep both sides
                machine.write(name, re.sub(r"(?m)^[<=>]{7}.*\n", "", machine.text(name)))

    def push(self, machine):
        try:
            machine.push(authored=True)
        except PressError as error:
            assert "merge first" in error.remedy or "broke off" in error.cause

    def race(self, machine):
        self.bridge.before_push.append(self.edit_there)
        self.sync(machine)

    def lose_reply(self, machine):
        self.bridge.drop_reply = True
        self.sync(machine)
        self.bridge.drop_reply = False

    def forget(self, machine):
        files.remove(machine.root / ".pgfpress")
        machine.link(self.bridge.url)

    def sync(self, machine):
        self.pull(machine)
        self.push(machine)


@pytest.mark.parametrize("seed", [1, 2])
def test_no_edit_is_lost(seed, mine, bridge, tmp_path):
    world = World(seed, bridge, [mine, Machine(tmp_path / "other").link(bridge.url)])
    moves = [world.edit_here] * 5 + [world.edit_there] * 3 + [world.pull, world.push, world.sync]
    moves = [*moves, world.rebuild, world.race, world.lose_reply, world.forget] * 3
    for move in world.random.sample(moves, len(moves)):
        move(world.random.choice(world.machines))
    bridge.before_push.clear()
    for machine in (*world.machines, mine):
        world.sync(machine)

    final = {name: bridge.text(name).split() for name in NAMES}
    assert world.words <= {word for words in final.values() for word in words}
    assert world.conflicts > 0
    for machine in world.machines:
        assert {name: machine.text(name).split() for name in NAMES} == final
