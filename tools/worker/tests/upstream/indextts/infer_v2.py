"""A stand-in with the parameters of IndexTTS2 that the wrapper may use."""

import shutil


class IndexTTS2:
    def __init__(self, cfg_path, model_dir, use_fp16, use_qwen_emo=True):
        self.calls = []
        self.loads_qwen = use_qwen_emo

    def normalize_emo_vec(self, emo_vector, apply_bias=True):
        return [it / 2 for it in emo_vector]

    def infer(self, spk_audio_prompt, text, output_path, emo_alpha=1.0, emo_vector=None):
        self.calls.append((text, emo_vector))
        shutil.copy(spk_audio_prompt, output_path)
