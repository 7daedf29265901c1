use std::{
    env::consts::{ARCH, DLL_PREFIX, DLL_SUFFIX, OS},
    path::PathBuf,
    sync::{Mutex, PoisonError},
};

use ort::{
    environment::Environment,
    logging::LogLevel,
    session::{Session, builder::SessionBuilder},
};
use resonant_mind::{Error, ErrorKind};

use crate::{Quitting, Store};

/// A process loads the library once. A failure is not remembered, so a later try can work.
static RUNTIME: Mutex<Option<Environment>> = Mutex::new(None);

impl Store {
    /// ONNX Runtime's library for this platform, or the one that `ORT_DYLIB_PATH` names.
    fn fetch_onnx_runtime(&self) -> Result<PathBuf, Error> {
        if let Some(own) = std::env::var_os("ORT_DYLIB_PATH") {
            return Ok(own.into());
        }
        let folder = self.fetch(&format!("onnxruntime-{OS}-{ARCH}"))?;
        Ok(folder.join(format!("{DLL_PREFIX}onnxruntime{DLL_SUFFIX}")))
    }

    /// Starts ONNX Runtime if need be, and begins a session that runs on `threads` threads.
    #[doc(hidden)]
    pub fn onnx_session(&self, threads: usize) -> Result<SessionBuilder, Error> {
        const SUBJECT: &str = "cannot start ONNX Runtime";
        let mut runtime = RUNTIME.lock().unwrap_or_else(PoisonError::into_inner);
        Quitting::check()?;
        let environment = match &mut *runtime {
            Some(environment) => environment,
            unstarted => {
                let environment = ort::init_from(self.fetch_onnx_runtime()?)
                    .map_err(ErrorKind::ModelCorrupt.about(SUBJECT))?
                    .with_telemetry(false)
                    .build()
                    .map_err(ErrorKind::ModelFailed.about(SUBJECT))?;
                environment.set_log_level(LogLevel::Error);
                unstarted.insert(environment)
            }
        };
        let configure = || -> ort::Result<_> {
            Ok(Session::builder(environment)?
                .with_intra_threads(threads)?
                // Idle threads that spin would take cores from the game and the language model.
                .with_intra_op_spinning(false)?
                // It would keep a plan for each length of input that it ever sees.
                .with_memory_pattern(false)?)
        };
        configure().map_err(ErrorKind::ModelFailed.about(SUBJECT))
    }
}
