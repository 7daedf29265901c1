use crate::visemes::TimedSymbol;

/// A sentence's sound, and symbols whose lengths add up to it. A voice that gives no timings has none.
pub(crate) struct Said {
    pub samples: Vec<f32>,
    pub sample_rate: u32,
    pub symbols: Vec<TimedSymbol>,
}

impl Said {
    /// Cuts the end off, or adds a pause.
    pub fn resize(&mut self, length: usize) {
        self.samples.resize(length, 0.);
        if self.symbols.is_empty() {
            return;
        }
        let mut left = length;
        for (_, samples) in &mut self.symbols {
            *samples = left.min(*samples);
            left -= *samples;
        }
        self.symbols.push(('.', left));
    }
}
