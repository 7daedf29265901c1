//! Where a model's layers go.

use std::{cmp::Ordering, fmt, path::Path};

use llama_cpp_2::{
    LlamaBackendDeviceType as Kind, list_llama_ggml_backend_devices,
    model::{LlamaModel, params::LlamaModelParams},
};
use resonant_store::Quitting;

use crate::{Llama, complaints::explained};

const GIB: u64 = 1 << 30;
/// For the results between layers, and the logits.
const WORKING_ROOM: u64 = GIB / 2;

/// The CPU, with or without a GPU that takes some or all of the layers.
#[derive(Clone, Debug)]
pub struct Placement {
    pub(crate) llama: &'static Llama,
    gpu: Option<Gpu>,
}

#[derive(Clone, Debug)]
struct Gpu {
    index: usize,
    name: String,
    layers: u32,
    all_layers: u32,
}

impl Placement {
    /// The CPU alone.
    pub fn cpu(llama: &'static Llama) -> Self {
        Self { llama, gpu: None }
    }

    /// As many layers as the best GPU has room for, with a context of `tokens`, up to `most_layers`.
    /// The error says why a GPU that is there gets none.
    pub fn choose(
        llama: &'static Llama,
        path: &Path,
        tokens: u32,
        most_layers: u32,
    ) -> Result<Self, String> {
        let cpu = Self::cpu(llama);
        if most_layers == 0 {
            return Ok(cpu);
        }
        llama.look_for_gpus();
        let devices = list_llama_ggml_backend_devices().into_iter();
        let best = devices
            .filter(|it| matches!(it.device_type, Kind::Gpu | Kind::IntegratedGpu))
            .max_by_key(|it| (it.device_type == Kind::Gpu, it.memory_free));
        let Some(device) = best else { return Ok(cpu) };
        // A file that does not load is no fault of the GPU's, and the real load will say so.
        let Ok(outline) = cpu.load_with(path, |it| it.with_no_alloc(true)) else {
            return Ok(cpu);
        };

        let name = format!("{} through {}", device.description, device.backend);
        // The output layer counts as one more.
        let all_layers = outline.n_layer() + 1;
        let needed = outline.size() + cache_bytes(&outline, tokens);
        let room = room(device.memory_free as u64, device.memory_total as u64);
        let fitting = layers_in(room, needed, all_layers).ok_or_else(|| {
            let [needed, room] = [needed, room].map(|bytes| bytes >> 20);
            format!("{name} can spare {room} MB, and the model needs {needed}")
        })?;
        let gpu = Some(Gpu {
            index: device.index,
            name,
            layers: fitting.min(most_layers),
            all_layers,
        });
        Ok(Self { llama, gpu })
    }

    /// Whether a GPU takes any of the model.
    pub fn has_gpu(&self) -> bool {
        self.gpu.is_some()
    }

    /// Whether it takes all.
    pub fn is_all_on_gpu(&self) -> bool {
        (self.gpu.as_ref()).is_some_and(|it| it.layers == it.all_layers)
    }

    /// The error is llama.cpp's own.
    pub fn load(&self, path: &Path) -> Result<LlamaModel, String> {
        self.load_with(path, |it| it)
    }

    fn load_with(
        &self,
        path: &Path,
        adjust: fn(LlamaModelParams) -> LlamaModelParams,
    ) -> Result<LlamaModel, String> {
        // The weights are repacked for the CPU, so a memory map would hold them twice.
        let parameters = LlamaModelParams::default()
            .with_use_mmap(false)
            .with_progress_callback(|_| Quitting::check().is_ok())
            .with_n_gpu_layers(self.gpu.as_ref().map_or(0, |it| it.layers));
        let devices = Vec::from_iter(self.gpu.as_ref().map(|it| it.index));
        let parameters = adjust(parameters).with_devices(&devices);
        let parameters = parameters.map_err(|cause| cause.to_string())?;
        explained(|| LlamaModel::load_from_file(&self.llama.backend, path, &parameters).ok())
    }
}

impl fmt::Display for Placement {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(gpu) = &self.gpu {
            match gpu.layers.cmp(&gpu.all_layers) {
                Ordering::Less => write!(f, "{} for {} layers, and ", gpu.name, gpu.layers)?,
                _ => return f.write_str(&gpu.name),
            }
        }
        f.write_str("the CPU")?;
        match self.llama.cpu {
            Some("icelake") => f.write_str(" with AVX-512"),
            Some("alderlake") => f.write_str(" with AVX2 and VNNI"),
            Some("haswell") => f.write_str(" with AVX2"),
            Some(_) => f.write_str(" with SSE4.2"),
            None => Ok(()),
        }
    }
}

/// Keys and values at 16 bits.
fn cache_bytes(model: &LlamaModel, tokens: u32) -> u64 {
    let head = u64::from(model.n_embd().unsigned_abs() / model.n_head().max(1));
    4 * head * u64::from(model.n_head_kv()) * u64::from(model.n_layer()) * u64::from(tokens)
}

/// The game keeps what it uses now, and has a quarter of the card to grow into.
fn room(free: u64, total: u64) -> u64 {
    free.saturating_sub((total / 4).max(GIB) + WORKING_ROOM)
}

/// With under a quarter of the layers, a GPU is no quicker than the CPU alone.
fn layers_in(room: u64, needed: u64, all_layers: u32) -> Option<u32> {
    let layers = (room.min(needed) * u64::from(all_layers)).checked_div(needed)? as u32;
    (4 * layers >= all_layers).then_some(layers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_game_keeps_its_share_of_the_card() {
        let layers =
            |free, total, needed| layers_in(room(free * GIB, total * GIB), needed * GIB, 40);
        assert_eq!(layers(7, 8, 2), Some(40));
        assert_eq!(layers(7, 8, 6), Some(30));
        assert_eq!(layers(3, 4, 2), Some(30));
        assert_eq!(layers(3, 8, 6), None);
        assert_eq!(layers(1, 2, 2), None);
        assert_eq!(layers(0, 0, 0), None);
    }
}
