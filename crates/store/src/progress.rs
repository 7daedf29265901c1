use std::fmt;

/// How far along one model's installation is.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The model's name.
    pub model: String,
    /// What is being done to it.
    pub step: Step,
    /// Bytes of this step that are done.
    pub done: u64,
    /// Bytes of this step in all, or 0 when that is unknown.
    pub total: u64,
}

/// A step in a model's installation.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Step {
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
            Step::Waiting => return write!(f, "Waiting for {model} to be installed"),
            Step::Ended => return write!(f, "Finished with {model}"),
            Step::Downloading => write!(f, "Downloading {model}")?,
            Step::Converting => write!(f, "Converting {model}")?,
        }
        if self.total > 0 {
            let (percent, megabytes) = (self.fraction() * 100., self.total.div_ceil(1_000_000));
            write!(f, ": {percent:.0}% of {megabytes} MB")?;
        }
        Ok(())
    }
}
