"""Thin wrappers for the paper's models. Each imports its model only when it is chosen."""

import sys
from pathlib import Path
from typing import ClassVar

import worker_media as media
from worker_media import BadRequest, Message

MOST_FRAMES = 32


class Model:
    route: ClassVar[str]

    def __init__(self) -> None:
        # DICE-Talk and HumanOmni are checkouts, and not packages.
        sys.path.insert(0, str(Path.cwd()))

    def voices(self) -> list[str]:
        return []

    def answer(self, asked: Message, scratch: Path) -> Message:
        raise NotImplementedError


class DiceTalk(Model):
    route = "video"
    # Its names for the protocol's eight emotions, in the same order.
    EMOTIONS = ("contempt", "sad", "happy", "surprised", "angry", "disgusted", "fear", "neutral")

    def __init__(self) -> None:
        super().__init__()
        import numpy as np
        from dice_talk import DICE_Talk

        files = [Path("examples", "emo", f"{name}.npy") for name in self.EMOTIONS]
        self.priors = np.stack([np.load(file, allow_pickle=True).item()["mu"] for file in files])
        self.pipe = DICE_Talk(0)

    def answer(self, asked: Message, scratch: Path) -> Message:
        import numpy as np

        portrait = media.save(asked.get("portrait"), scratch / "portrait.jpg")
        sound = media.save(asked.get("audio"), scratch / "audio.wav")
        media.seconds_of(sound)
        blend = np.tensordot(media.emotion_of(asked), self.priors, axes=1).astype(self.priors.dtype)
        emotion, video = scratch / "emotion.npy", scratch / "video.mp4"
        np.save(emotion, np.array({"mu": blend}, dtype=object))

        try:
            faces = self.pipe.preprocess(str(portrait), expand_ratio=0.5)["face_num"]
        except UnboundLocalError:
            # That is how it fails when it finds none.
            faces = 0
        if faces < 1:
            raise BadRequest("the portrait has no face")
        paths = [str(it) for it in (portrait, sound, emotion, video)]
        self.pipe.process(*paths, min_resolution=512, inference_steps=25, ref_scale=3.0, emo_scale=6.0)
        return media.frames_of(video)


class IndexTts(Model):
    route = "speak"

    def __init__(self, weights: Path, clips: Path) -> None:
        super().__init__()
        from indextts.infer_v2 import IndexTTS2

        self.clips = {clip.stem: clip for clip in sorted(clips.glob("*.wav"))}
        if not self.clips:
            sys.exit(f"{clips} has no reference clip, NAME.wav")
        self.tts = IndexTTS2(
            cfg_path=str(weights / "config.yaml"), model_dir=str(weights), use_fp16=True, use_qwen_emo=False
        )

    def voices(self) -> list[str]:
        return list(self.clips)

    def answer(self, asked: Message, scratch: Path) -> Message:
        clip = self.clips.get(media.text_of(asked, "voice"))
        if clip is None:
            raise BadRequest(f"the voices are {', '.join(self.clips)}")
        contempt, sad, happy, surprised, angry, disgusted, afraid, calm = media.emotion_of(asked)
        # It has no contempt, and we have no melancholy.
        vector = [happy, angry + contempt / 2, sad, afraid, disgusted + contempt / 2, 0.0, surprised, calm]
        sound = scratch / "speech.wav"
        self.tts.infer(
            spk_audio_prompt=str(clip),
            text=media.text_of(asked, "text"),
            output_path=str(sound),
            # Its own interface does this, and `infer` does not. A sum of 1 leaves nothing of the clip's manner.
            emo_vector=self.tts.normalize_emo_vec(vector, apply_bias=True),
            # The paper's 1.5 would be clamped to this.
            emo_alpha=1.0,
        )
        return {"audio": media.load(sound)}


class HumanOmni(Model):
    route = "perceive"
    # Its audio goes through Whisper's extractor, which drops the rest.
    MOST_SECONDS = 30

    def __init__(self, weights: Path) -> None:
        super().__init__()
        from humanomni import mm_infer, model_init
        from transformers import BertTokenizer

        self.infer = mm_infer
        self.bert = BertTokenizer.from_pretrained("bert-base-uncased")
        self.model, self.processor, self.tokenizer = model_init(str(weights))

    def answer(self, asked: Message, scratch: Path) -> Message:
        frames = asked.get("frames")
        if not isinstance(frames, list) or not 0 < len(frames) <= MOST_FRAMES:
            raise BadRequest(f"this model needs 1 to {MOST_FRAMES} frames")
        sound = media.save(asked["audio"], scratch / "audio.wav") if asked.get("audio") else None
        if sound and media.seconds_of(sound) > self.MOST_SECONDS:
            raise BadRequest(f"this model hears {self.MOST_SECONDS} s at most")
        clip = str(media.video_of(frames, sound, scratch))
        video = self.processor["video"](clip)
        audio = self.processor["audio"](clip)[0] if sound else None

        def ask(question: str) -> str:
            answer = self.infer(
                video,
                question,
                model=self.model,
                tokenizer=self.tokenizer,
                modal="video_audio" if sound else "video",
                question=question,
                bert_tokeni=self.bert,
                do_sample=False,
                audio=audio,
            )
            return str(answer).strip()

        words = media.text_of(asked, "words") if asked.get("words") else ""
        return {
            "speech": words or (ask("What did the person say to me?") if sound else ""),
            "emotion": ask("What is the major emotion of the person who faces me?"),
            "expression": ask("Describe the person who faces me, and their major action."),
        }
