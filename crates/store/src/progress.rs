use std::{cell::Cell, fmt, sync::Arc};

pub(crate) type Listener = Arc<dyn Fn(&Progress) + Send + Sync>;

/// How far along one model's installation is.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The model's name.
    pub model: String,
    /// What is being done to it.
    pub step: InstallStep,
    /// Bytes of this step that are done.
    pub done: u64,
    /// Bytes of this step in all, or 0 when that is unknown.
    pub total: u64,
}

/// A step in a model's installation.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum InstallStep {
    /// Another thread or process is installing the same model.
    Waiting,
    /// Its files are being downloaded.
    Downloading,
    /// It is being converted to the form that runs.
    Converting,
    /// The installation is over, whether or not it worked.
    Ended,
}

impl Progress {
    /// How much of the step is done, from 0 to 1.
    pub fn fraction(&self) -> f32 {
        (self.done as f32 / self.total.max(1) as f32).min(1.)
    }
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { model, .. } = self;
        match self.step {
            InstallStep::Waiting => return write!(f, "Waiting for {model} to be installed"),
            InstallStep::Ended => return write!(f, "Finished with {model}"),
            InstallStep::Downloading => write!(f, "Downloading {model}")?,
            InstallStep::Converting => write!(f, "Converting {model}")?,
        }
        if self.total > 0 {
            let (percent, megabytes) = (self.fraction() * 100., self.total.div_ceil(1_000_000));
            write!(f, ": {percent:.0}% of {megabytes} MB")?;
        }
        Ok(())
    }
}

/// Passes one installation's progress to the listener and the log, without flooding either.
pub(crate) struct Reporter<'a> {
    listener: Option<&'a Listener>,
    model: &'a str,
    last: Cell<Option<(InstallStep, u64)>>,
}

impl<'a> Reporter<'a> {
    pub fn new(listener: Option<&'a Listener>, model: &'a str) -> Self {
        let last = Cell::new(None);
        Self {
            listener,
            model,
            last,
        }
    }

    pub fn report(&self, step: InstallStep, done: u64, total: u64) {
        let percent = (done * 100).checked_div(total).unwrap_or(0);
        let last = self.last.replace(Some((step, percent)));
        if last == Some((step, percent)) {
            return;
        }
        let progress = Progress {
            model: self.model.into(),
            step,
            done,
            total,
        };
        let log_every = if total > 500_000_000 { 10 } else { 50 };
        let logged =
            last.is_some_and(|last| (last.0, last.1 / log_every) == (step, percent / log_every));
        if !logged && step != InstallStep::Ended {
            tracing::info!("{progress}");
        }
        if let Some(listener) = self.listener {
            listener(&progress);
        }
    }
}

impl Drop for Reporter<'_> {
    fn drop(&mut self) {
        self.report(InstallStep::Ended, 0, 0);
    }
}
