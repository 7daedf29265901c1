use minijinja::{context, value::Serde};

use super::{Reasoner, option_for};
use crate::{Error, Shape, Stage, View};

/// A way out cannot be taken back, and the partner can always say it again.
const SURE: f32 = 0.8;

impl Reasoner {
    /// The name of the way out that the partner's line takes.
    pub(super) async fn way_out(&self, view: &View) -> Result<Option<String>, Error> {
        if view.ways_out.is_empty() || !view.is_answering() {
            return Ok(None);
        }
        let lines = Vec::from_iter(view.ways_out.iter().map(|it| it.line.trim()));
        let options = ["none"].iter().chain(&lines).map(|it| option_for(it));
        let question = vec![("way_out", Shape::one_of(options))];
        let context = context! { lines => Serde(&lines), ..view.reading_context() };
        let place = (Stage::WayOut, view, "way_out");
        let odds = self.weigh_alone(place, &context, question).await?;
        let mut ways = view.ways_out.iter().zip(&odds[0][1..]);
        Ok(ways.find(|it| *it.1 >= SURE).map(|it| it.0.name.clone()))
    }
}
