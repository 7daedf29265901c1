use serde::{Deserialize, Deserializer, Serialize, de};

/// The Big Five personality traits, each from 0 to 1.
///
/// A file gives each as a number, or as "low", "medium" or "high".
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct BigFive {
    /// Curious and inventive, against conventional.
    #[serde(deserialize_with = "level")]
    pub openness: f32,
    /// Careful and orderly, against careless.
    #[serde(deserialize_with = "level")]
    pub conscientiousness: f32,
    /// Outgoing, against reserved.
    #[serde(deserialize_with = "level")]
    pub extraversion: f32,
    /// Warm and yielding, against blunt.
    #[serde(deserialize_with = "level")]
    pub agreeableness: f32,
    /// Anxious, against calm.
    #[serde(deserialize_with = "level")]
    pub neuroticism: f32,
}

const LOW: f32 = 0.2;
const MEDIUM: f32 = 0.5;
const HIGH: f32 = 0.8;

impl BigFive {
    /// An adjective for each trait that is clearly high or low.
    pub fn adjectives(&self) -> Vec<&'static str> {
        const CLEAR: f32 = 0.15;
        [
            (self.openness, "conventional", "curious"),
            (self.conscientiousness, "careless", "careful"),
            (self.extraversion, "reserved", "outgoing"),
            (self.agreeableness, "blunt", "warm"),
            (self.neuroticism, "calm", "anxious"),
        ]
        .into_iter()
        .filter(|(level, ..)| (level - MEDIUM).abs() >= CLEAR)
        .map(|(level, low, high)| if level < MEDIUM { low } else { high })
        .collect()
    }
}

impl Default for BigFive {
    fn default() -> Self {
        Self {
            openness: MEDIUM,
            conscientiousness: MEDIUM,
            extraversion: MEDIUM,
            agreeableness: MEDIUM,
            neuroticism: MEDIUM,
        }
    }
}

fn level<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f32, D::Error> {
    struct Level;

    impl de::Visitor<'_> for Level {
        type Value = f32;

        fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            f.write_str(r#"a trait from 0 to 1, or "low", "medium" or "high""#)
        }

        fn visit_f64<E: de::Error>(self, number: f64) -> Result<f32, E> {
            if (0.0..=1.0).contains(&number) {
                Ok(number as f32)
            } else {
                Err(E::invalid_value(de::Unexpected::Float(number), &self))
            }
        }

        fn visit_u64<E: de::Error>(self, number: u64) -> Result<f32, E> {
            self.visit_f64(number as f64)
        }

        fn visit_i64<E: de::Error>(self, number: i64) -> Result<f32, E> {
            self.visit_f64(number as f64)
        }

        fn visit_str<E: de::Error>(self, word: &str) -> Result<f32, E> {
            match word.trim().to_lowercase().as_str() {
                "low" => Ok(LOW),
                "medium" => Ok(MEDIUM),
                "high" => Ok(HIGH),
                other => match other.parse() {
                    Ok(number) => self.visit_f64(number),
                    Err(_) => Err(E::invalid_value(de::Unexpected::Str(word), &self)),
                },
            }
        }
    }

    deserializer.deserialize_any(Level)
}
