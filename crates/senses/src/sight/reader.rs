//! From a face's measures to emotion weights.

use std::array;

use resonant_mind::{Emotion, EmotionWeights};

use super::Measures;

const EMOTIONS: usize = Emotion::ALL.len();

/// Names the emotion in a face, from how it differs from a face at rest.
#[derive(Clone, Debug, PartialEq)]
pub struct Reader {
    /// What stands in for an unknown person's face at rest.
    pub average: Measures,
    /// Reads the change from the person's own face at rest.
    pub familiar: Network,
    /// Reads the change from the average face, and so has learnt to ignore people's looks.
    pub stranger: Network,
}

/// A perceptron with one hidden layer of rectified units.
#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    /// For each hidden unit, a weight for each measure and then a bias.
    pub hidden: Vec<[f32; Measures::LENGTH + 1]>,
    /// For each emotion, a weight for each hidden unit and then a bias.
    pub output: Vec<[f32; Self::UNITS + 1]>,
}

impl Reader {
    /// The reader that ships with this crate.
    pub fn trained() -> Self {
        let bytes = include_bytes!("../../assets/expression.bin").as_chunks().0;
        let mut numbers = bytes.iter().copied().map(f32::from_le_bytes);
        let mut next = || numbers.next().unwrap_or_default();
        let average = Measures(array::from_fn(|_| next()));
        let [familiar, stranger] = array::from_fn(|_| Network::from_fn(&mut next));
        Self {
            average,
            familiar,
            stranger,
        }
    }

    /// The contents of `assets/expression.bin`.
    pub fn to_bytes(&self) -> Vec<u8> {
        let networks = [&self.familiar, &self.stranger].map(Network::numbers);
        let numbers = self.average.0.iter().chain(networks.into_iter().flatten());
        numbers.flat_map(|number| number.to_le_bytes()).collect()
    }

    /// The emotion in `face`. `rest` is the same person at rest, if known.
    pub fn read(&self, face: &Measures, rest: Option<&Measures>) -> EmotionWeights {
        let (network, change) = match rest {
            Some(rest) => (&self.familiar, face.change_from(rest)),
            None => (&self.stranger, face.change_from(&self.average)),
        };
        let [direct, mirrored] = [&change, &change.mirrored()].map(|c| network.run(c).1);
        direct.mix(mirrored, 0.5)
    }
}

impl Network {
    /// How many hidden units there are.
    pub const UNITS: usize = 32;

    /// A network whose weights `next` gives, in the order of [`Self::numbers`].
    pub fn from_fn(mut next: impl FnMut() -> f32) -> Self {
        let hidden = (0..Self::UNITS).map(|_| array::from_fn(|_| next()));
        let hidden = hidden.collect();
        let output = (0..EMOTIONS).map(|_| array::from_fn(|_| next())).collect();
        Self { hidden, output }
    }

    /// Every weight, hidden layer first.
    pub fn numbers(&self) -> impl Iterator<Item = &f32> {
        let hidden = self.hidden.as_flattened().iter();
        hidden.chain(self.output.as_flattened())
    }

    /// The hidden units' values, and the emotion.
    pub fn run(&self, change: &Measures) -> ([f32; Self::UNITS], EmotionWeights) {
        let units = array::from_fn(|unit| weigh(&self.hidden[unit], &change.0).max(0.));
        let logits: [f32; EMOTIONS] = array::from_fn(|i| weigh(&self.output[i], &units));
        let top = logits.into_iter().fold(f32::MIN, f32::max);
        (units, logits.map(|logit| (logit - top).exp()).into())
    }
}

/// The last weight is the bias. Summing in eight lanes lets the compiler vectorise.
fn weigh(weights: &[f32], inputs: &[f32]) -> f32 {
    let mut lanes = [0.; 8];
    for (weights, inputs) in weights
        .as_chunks::<8>()
        .0
        .iter()
        .zip(inputs.as_chunks::<8>().0)
    {
        lanes = array::from_fn(|i| lanes[i] + weights[i] * inputs[i]);
    }
    lanes.iter().sum::<f32>() + weights[inputs.len()]
}

const _: () = assert!(Measures::LENGTH.is_multiple_of(8) && Network::UNITS.is_multiple_of(8));

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shipped_weights_fit_the_networks() {
        let shipped = include_bytes!("../../assets/expression.bin");
        assert!(Reader::trained().to_bytes() == shipped, "run the trainer");
    }

    #[test]
    fn a_face_and_its_mirror_image_read_alike() {
        let (reader, mut random) = (Reader::trained(), fastrand::Rng::with_seed(1));
        for _ in 0..100 {
            let face = Measures(reader.average.0.map(|m| m + (random.f32() - 0.5) * 0.05));
            let [direct, mirrored] = [face.mirrored(), face].map(|f| reader.read(&f, None));
            assert!(direct.iter().all(|(e, w)| (w - mirrored[e]).abs() < 1e-3));
        }
    }
}
