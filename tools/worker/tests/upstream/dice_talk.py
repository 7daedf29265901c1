"""A stand-in that takes the calls which DICE-Talk's own demo makes."""

import subprocess

import numpy as np


class DICE_Talk:
    def __init__(self, device_id):
        self.calls = []
        self.finds_a_face = True

    def preprocess(self, image_path, expand_ratio):
        if not self.finds_a_face:
            raise UnboundLocalError("bbox")
        return {"face_num": 1}

    def process(self, image_path, audio_path, emotion_path, output_path, **settings):
        self.calls.append((np.load(emotion_path, allow_pickle=True).item()["mu"], settings))
        still = ["-loop", "1", "-framerate", "25", "-i", image_path, "-t", "2"]
        subprocess.run(["ffmpeg", "-v", "error", *still, output_path], check=True)
