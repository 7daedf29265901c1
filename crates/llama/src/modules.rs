//! ggml's back ends, which the program carries as shared libraries and unpacks into the store.

use std::{
    env::consts::DLL_SUFFIX,
    error::Error as _,
    ffi::c_void,
    mem,
    path::{self, Path, PathBuf},
    ptr,
    sync::{Mutex, Once, PoisonError},
};

use libloading::Library;
use llama_cpp_2::llama_backend::LlamaBackend;
use llama_cpp_sys_2 as sys;
use resonant_mind::{Error, ErrorKind};
use resonant_store::Store;

use crate::complaints;

// `FOLDER`, and `MODULES` with each one's name and bytes.
include!(concat!(env!("OUT_DIR"), "/modules.rs"));

const BASE: &str = "ggml-base";
const VULKAN: &str = "ggml-vulkan";
const CPU: &str = "ggml-cpu-";
const NOTICE: &str = "The back ends of llama.cpp, copyright (c) The ggml authors.\nLicence: MIT\n";

/// A process starts llama.cpp once. A failure is not remembered, so a later try can work.
static STARTED: Mutex<Option<&Llama>> = Mutex::new(None);

/// llama.cpp, ready to load models.
#[derive(Debug)]
pub struct Llama {
    /// For llama-cpp-2's calls.
    pub backend: LlamaBackend,
    folder: Option<PathBuf>,
    /// The generation of processors that the CPU back end is for, where there is a choice.
    pub(crate) cpu: Option<&'static str>,
    vulkan: Once,
}

/// The folder of the back ends, unless this platform's are linked in.
pub fn fetch(store: &Store) -> Result<Option<PathBuf>, Error> {
    let files = Vec::from_iter(MODULES.iter().map(|&(name, bytes)| (file(name), bytes)));
    let folder = (!files.is_empty()).then(|| store.unpack(FOLDER, &files, NOTICE));
    folder.transpose()
}

/// Starts llama.cpp, if nothing has yet.
pub fn start(store: &Store) -> Result<&'static Llama, Error> {
    let failed = || ErrorKind::ModelFailed.about("cannot start llama.cpp");
    let mut started = STARTED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(llama) = *started {
        return Ok(llama);
    }
    // SAFETY: the callback suits, and takes no data.
    unsafe { sys::llama_log_set(Some(complaints::log), ptr::null_mut()) };
    let folder = fetch(store)?;
    let cpu = folder.as_deref().map(load_best_cpu).transpose();
    let llama = Llama {
        cpu: cpu.map_err(failed())?.flatten(),
        backend: LlamaBackend::init().map_err(|cause| failed()(cause.to_string()))?,
        folder,
        vulkan: Once::new(),
    };
    Ok(started.insert(Box::leak(Box::new(llama))))
}

impl Llama {
    /// Whether this build has a back end for Vulkan.
    pub fn has_vulkan(&self) -> bool {
        MODULES.iter().any(|(name, _)| *name == VULKAN)
    }

    /// Lets llama.cpp see Vulkan's devices. It passes over a software one, unless
    /// `GGML_VK_VISIBLE_DEVICES` names it.
    pub(crate) fn look_for_gpus(&self) {
        self.vulkan.call_once(|| {
            let folder = self.folder.as_ref().filter(|_| self.has_vulkan());
            if let Some(Err(cause)) = folder.map(|folder| register(folder, VULKAN)) {
                tracing::debug!("Vulkan is not to be had: {cause}");
            }
        });
    }
}

fn load_best_cpu(folder: &Path) -> Result<Option<&'static str>, String> {
    // The others ask for it by name, and find it loaded.
    let base = open(folder, BASE)?;
    // SAFETY: that is the function's type, and the callback takes no data.
    unsafe {
        type SetLog = unsafe extern "C" fn(sys::ggml_log_callback, *mut c_void);
        let set_log = base.get::<SetLog>("ggml_log_set").map_err(explain)?;
        set_log(Some(complaints::log), ptr::null_mut());
    }
    mem::forget(base);

    let mut outcome = Ok(None);
    for (name, _) in MODULES.iter().filter(|(name, _)| name.starts_with(CPU)) {
        outcome = register(folder, name).map(|()| name.strip_prefix(CPU));
        if outcome.is_ok() {
            break;
        }
    }
    outcome
}

/// ggml's own loader takes a path in the system's code page on Windows, which may not spell it.
fn register(folder: &Path, name: &str) -> Result<(), String> {
    let module = open(folder, name)?;
    // SAFETY: these are the types of a module's entry points. Its score is safe on any processor, and
    // a module that has started stays loaded.
    unsafe {
        let score = module.get::<unsafe extern "C" fn() -> i32>("ggml_backend_score");
        if score.is_ok_and(|score| score() == 0) {
            return Err(format!("this processor is too old for {name}"));
        }
        type Start = unsafe extern "C" fn() -> sys::ggml_backend_reg_t;
        let start = *module.get::<Start>("ggml_backend_init").map_err(explain)?;
        mem::forget(module);
        let backend = complaints::explained(|| Some(start()).filter(|it| !it.is_null()))?;
        sys::ggml_backend_register(backend);
    }
    Ok(())
}

fn open(folder: &Path, name: &str) -> Result<Library, String> {
    // A relative path would be looked for in other folders too.
    let path = path::absolute(folder.join(file(name))).map_err(|cause| cause.to_string())?;
    // SAFETY: it is our own build of ggml, and the store has checked it.
    unsafe { Library::new(&path) }
        .map_err(|cause| format!("{}: {}", path.display(), explain(cause)))
}

fn explain(cause: libloading::Error) -> String {
    cause.source().unwrap_or(&cause).to_string()
}

fn file(module: &str) -> String {
    match module {
        BASE if cfg!(windows) => format!("resonant-ggml{DLL_SUFFIX}"),
        BASE => format!("libresonant-ggml{DLL_SUFFIX}"),
        _ => format!("{module}{DLL_SUFFIX}"),
    }
}
