use crate::Text;

/// A short piece of text for a model to write.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Field {
    /// Its key in a JSON answer.
    pub name: String,
    /// What belongs in it, for a back end that takes instructions.
    pub description: Text,
    /// Words that lead into it, for a back end that can continue a text. They are not in the value.
    pub stem: Text,
    /// The value's own first words, which such a back end writes for the model. Others ignore them.
    pub start: Text,
    /// Characters that end such a continuation. They are not in the value either.
    pub ends_at: &'static str,
    /// A name that such a back end drops as a form of address. A small model puts one in every line.
    pub worn_name: Option<String>,
    /// Its greatest length.
    pub max_tokens: usize,
    /// Past this length, the end of a sentence may end it. It is half of the greatest by default.
    pub enough_tokens: usize,
    /// Whether its first sentence ends it, and when it is long enough, a clause.
    pub brief: bool,
    /// The values that it may have.
    pub shape: Shape,
}

impl Field {
    /// A field that ends with its line.
    pub fn new(name: impl Into<String>, description: Text, stem: Text, max_tokens: usize) -> Self {
        Self {
            name: name.into(),
            description,
            stem,
            start: Text::default(),
            ends_at: "\n",
            worn_name: None,
            max_tokens,
            enough_tokens: max_tokens.div_ceil(2),
            brief: false,
            shape: Shape::Words,
        }
    }

    /// Sets the characters that end a continuation.
    #[must_use]
    pub fn ending_at(mut self, characters: &'static str) -> Self {
        self.ends_at = characters;
        self
    }

    /// Makes it [`brief`](Field::brief).
    #[must_use]
    pub fn brief(mut self) -> Self {
        self.brief = true;
        self
    }

    /// Limits the values that it may have.
    #[must_use]
    pub fn shaped(mut self, shape: Shape) -> Self {
        self.shape = shape;
        self
    }

    /// Its values, if it is [`Shape::OneOf`].
    pub fn options(&self) -> &[String] {
        match &self.shape {
            Shape::OneOf(options) => options,
            _ => &[],
        }
    }
}

/// The values that a [`Field`] may have. A back end holds the model to it where it can, and whoever
/// asked still checks.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// Any words.
    #[default]
    Words,
    /// A whole number, in digits.
    Integer,
    /// A number in digits, which may have a fraction.
    Number,
    /// Exactly one of these.
    OneOf(Vec<String>),
}

impl Shape {
    pub(crate) fn one_of(options: impl IntoIterator<Item = impl ToString>) -> Self {
        Self::OneOf(options.into_iter().map(|it| it.to_string()).collect())
    }

    /// The safe answer is always the first, which is what a model that is lost tends to give.
    pub(crate) fn no_or_yes() -> Self {
        Self::one_of(["no", "yes"])
    }
}
