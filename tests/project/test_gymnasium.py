"""The example environment, under the real gymnasium."""

import runpy
from pathlib import Path

import gymnasium
import imageio_ffmpeg
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

EXAMPLE = runpy.run_path(str(Path(__file__).parents[2] / "examples/gymnasium_env.py"))


def test_it_passes_the_checker_in_every_mode(xvfb, monkeypatch):
    monkeypatch.setenv("DISPLAY", xvfb)
    with gymnasium.make("Forage-v0") as env:
        check_env(env.unwrapped)


@pytest.mark.posix
def test_both_vector_environments_see_the_same():
    seen = []
    for mode in ("sync", "async"):
        envs = gymnasium.make_vec("Forage-v0", 2, mode, {"context": "fork"} if mode == "async" else {})
        try:
            envs.reset(seed=1)
            for _ in range(5):
                observations, *_ = envs.step(np.array([1, 2]))
            seen.append(observations)
        finally:
            envs.close()
    assert np.array_equal(*seen)
    assert (seen[0][0, 42, 52] == 255).all()
    assert (seen[0][1, 32, 42] == 255).all()


def test_a_won_episode_is_recorded(tmp_path):
    with gymnasium.wrappers.RecordVideo(gymnasium.make("Forage-v0", render_mode="rgb_array"), tmp_path / "new") as env:
        env.reset(seed=0)
        rewards, is_over = [], False
        while not is_over:
            _, reward, is_won, is_cut_short, _ = env.step(EXAMPLE["toward_food"](env.unwrapped))
            rewards.append(reward)
            is_over = is_won or is_cut_short
    assert sum(rewards) == EXAMPLE["FOOD"]
    (video,) = tmp_path.glob("new/*.mp4")
    assert imageio_ffmpeg.count_frames_and_secs(video)[0] >= len(rewards)
