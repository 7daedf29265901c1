"""The worker over HTTP, around stand-ins for the models."""

import base64
import contextlib
import http.client
import json
import subprocess
import sys
import tempfile
import threading
import unittest
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
sys.path[:0] = [str(HERE.parent), str(HERE / "upstream")]

from worker import Worker
from worker_models import DiceTalk, HumanOmni, IndexTts

TOKEN = "a-token-for-the-tests"


class WorkerTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.enterContext(contextlib.chdir(self.folder))
        self.sound = self.make("sine=d=2", "mara.wav")
        self.picture = self.make("testsrc=s=64x64:d=1:r=1", "face.jpg")

    def make(self, source, name):
        subprocess.run(["ffmpeg", "-v", "error", "-f", "lavfi", "-i", source, name], check=True)
        return base64.b64encode(Path(name).read_bytes()).decode()

    def ask(self, model, route, message, **headers):
        with Worker(("127.0.0.1", 0), model, TOKEN) as worker:
            threading.Thread(target=worker.handle_request).start()
            connection = http.client.HTTPConnection("127.0.0.1", worker.server_port)
            headers = {"Authorization": f"Bearer {TOKEN}"} | headers
            with contextlib.closing(connection):
                connection.request("POST", f"/v1/{route}", json.dumps(message), headers)
                response = connection.getresponse()
                return response.status, json.load(response)

    def test_indextts_gets_our_weights_in_its_order_and_the_text_as_it_is(self):
        model, text = IndexTts(self.folder, self.folder), "$(echo hi); -i"
        weights = [2, 3, 4, 5, 6, 7, 8, 65]
        answer = self.ask(model, "speak", {"text": text, "voice": "mara", "emotion": weights})
        self.assertEqual(answer, (200, {"audio": self.sound}))
        [(said, vector)] = model.tts.calls
        self.assertEqual((said, [round(it * 200) for it in vector]), (text, [4, 7, 3, 8, 8, 0, 5, 65]))
        self.assertFalse(model.tts.loads_qwen)

    def test_dice_talk_gets_a_blend_and_the_papers_settings(self):
        Path("examples/emo").mkdir(parents=True)
        for index, name in enumerate(DiceTalk.EMOTIONS):
            np.save(f"examples/emo/{name}.npy", {"mu": np.full((1, 256), index, np.float32)})
        model = DiceTalk()
        shot = {"portrait": self.picture, "audio": self.sound, "emotion": [0, 1, 0, 0, 1, 0, 0, 0]}
        status, video = self.ask(model, "video", shot)
        self.assertEqual((status, video["fps"], len(video["frames"])), (200, 25, 50))
        [(blend, settings)] = model.pipe.calls
        self.assertEqual((blend.shape, blend.dtype, blend[0, 0]), ((1, 256), np.float32, 2.5))
        self.assertEqual(list(settings.values()), [512, 25, 3, 6])
        model.pipe.finds_a_face = False
        self.assertEqual(self.ask(model, "video", shot)[0], 400)

    def test_humanomni_is_asked_three_questions_about_a_frame_a_second(self):
        media = {"frames": [self.picture] * 8, "audio": self.sound}
        _, seen = self.ask(HumanOmni(self.folder), "perceive", media)
        self.assertEqual(len(set(seen.values())), 3)
        self.assertEqual({it.split(":")[0] for it in seen.values()}, {"2 sound video_audio"})
        media["audio"] = self.make("sine=d=31", "long.wav")
        self.assertEqual(self.ask(HumanOmni(self.folder), "perceive", media)[0], 400)

    def test_bad_requests_are_refused(self):
        model, line = IndexTts(self.folder, self.folder), {"text": "Hello.", "voice": "mara"}
        for status, route, message, headers in [
            (401, "speak", line, {"Authorization": "Bearer wrong"}),
            (403, "speak", line, {"Origin": "null"}),
            (404, "video", line, {}),
            (413, "speak", line, {"Content-Length": str(1 << 30)}),
            (400, "speak", line | {"voice": "../mara"}, {}),
            (400, "speak", line | {"emotion": [1]}, {}),
            (400, "speak", [], {}),
        ]:
            self.assertEqual(self.ask(model, route, message, **headers)[0], status)
        self.assertEqual(model.tts.calls, [])
